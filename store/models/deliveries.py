"""Which sessions have had which beliefs, and the actions that broke them."""

from peewee import AutoField, BooleanField, CompositeKey, FloatField, IntegerField, TextField

from mind_tui.store.models.fields import CASCADE, SET_NULL, Table, foreign_key
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import EventRow


class RecipientRow(Table):
    """A session, by its client's name for it, and when it first had any belief."""

    id = AutoField()
    client = TextField()
    session = TextField()
    time = FloatField()

    class Meta:
        table_name = "recipients"


class DeliveryRow(Table):
    """When a session first had a belief. `loaded`: from the client's own instruction file."""

    item_id = foreign_key(ItemRow, CASCADE)
    recipient_id = foreign_key(RecipientRow)
    time = FloatField()
    loaded = BooleanField()

    class Meta:
        table_name = "deliveries"
        primary_key = CompositeKey("item_id", "recipient_id")


class BreachRow(Table):
    """An action that a guard's condition matches, in a session that has had its belief."""

    id = AutoField()
    guard = IntegerField()
    item_id = foreign_key(ItemRow, CASCADE)
    event_id = foreign_key(EventRow, SET_NULL, null=True)

    class Meta:
        table_name = "breaches"
