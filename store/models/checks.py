"""Checks on beliefs, and their runs."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.domain.checks import Probe
from mind_tui.store.models.fields import CASCADE, Table, enum_field, foreign_key
from mind_tui.store.models.items import ItemRow


class CheckRow(Table):
    """`approval` is a signature under this store's key, empty until a person approves."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    probe = enum_field(Probe)
    target = TextField()
    pattern = TextField()
    folder = TextField()
    timeout = IntegerField(null=True)
    added_by = TextField()
    approval = TextField()

    class Meta:
        table_name = "checks"


class CheckRunRow(Table):
    """`check_id` is no foreign key: undoing a check's removal must find its runs."""

    id = AutoField()
    check_id = IntegerField()
    item_id = foreign_key(ItemRow, CASCADE)
    time = FloatField()
    passed = BooleanField(null=True)
    summary = TextField()
    output = TextField()

    class Meta:
        table_name = "check_runs"
