"""Derived: what each accepted item waits for in a tool call."""

from peewee import FloatField, IntegerField, TextField

from mind_tui.store.models.fields import Table


class TriggerRow(Table):
    """`scope` is the project, or 0 when global. `spec` is a `Trigger` as JSON."""

    keyword = TextField()
    scope = IntegerField()
    item_id = IntegerField()
    memory = TextField()
    revision = IntegerField()
    weight = FloatField()
    spec = TextField()

    class Meta:
        table_name = "index_triggers"
        primary_key = False


class TriggerDueRow(Table):
    """An item whose triggers have yet to be read."""

    item_id = IntegerField(primary_key=True)

    class Meta:
        table_name = "index_triggers_due"
