"""Checks on beliefs, their runs, and the files that beliefs cite."""

from peewee import AutoField, BooleanField, CompositeKey, FloatField, IntegerField, TextField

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


class LocalKeyRow(Table):
    """A secret that signs approvals. It is never exported."""

    name = TextField(primary_key=True)
    key = TextField()

    class Meta:
        table_name = "local_keys"


class CitedFileRow(Table):
    """A cited file as it was when its belief was last vouched for."""

    item_id = foreign_key(ItemRow, CASCADE)
    path = TextField()
    digest = TextField()

    class Meta:
        table_name = "index_cited_files"
        primary_key = CompositeKey("item_id", "path")
