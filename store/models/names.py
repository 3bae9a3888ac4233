"""The files, identifiers and branches that beliefs name."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.domain.names import NameKind, Presence
from mind_tui.store.models.fields import CASCADE, Table, enum_field, foreign_key
from mind_tui.store.models.items import ItemRow


class NameRow(Table):
    """Its columns of words have the names by which `forget` finds what to rewrite."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    sort = enum_field(NameKind)
    target = TextField()
    needed = BooleanField()
    sure = BooleanField()
    presence = enum_field(Presence, null=True)
    files = IntegerField()
    summary = TextField()
    line = TextField()
    commit_hash = TextField()
    seen_at = FloatField(null=True)
    stamp = TextField()
    head = TextField()
    alarm = TextField()
    alarm_commit = TextField()

    class Meta:
        table_name = "named_things"
