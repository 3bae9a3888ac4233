"""Guards on beliefs, and their firings."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.domain.guards import GuardKind
from mind_tui.store.models.fields import CASCADE, Table, enum_field, foreign_key
from mind_tui.store.models.items import ItemRow


class GuardRow(Table):
    """`approval` is a signature under this store's key, and empty once it is disarmed."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    kind = enum_field(GuardKind)
    pattern = TextField()
    always = BooleanField()
    approval = TextField()

    class Meta:
        table_name = "guards"


class FiringRow(Table):
    id = AutoField()
    guard = IntegerField()
    item_id = foreign_key(ItemRow, CASCADE)
    kind = enum_field(GuardKind)
    client = TextField()
    session = TextField()
    turn = TextField(null=True)
    time = FloatField()
    request = IntegerField()

    class Meta:
        table_name = "guard_firings"
