"""The journal: each action, and the rows that it changed."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.store.models.fields import CASCADE, Table, foreign_key


class JournalRow(Table):
    """One action. An undo or a redo is an entry too, and names the one that it reverses."""

    id = AutoField()
    actor = TextField()
    time = FloatField()
    verb = TextField()
    summary = TextField()
    reason = TextField()
    by_person = BooleanField()
    reverses = foreign_key("self", null=True)
    undone = BooleanField()

    class Meta:
        table_name = "journal"


class ChangeRow(Table):
    """`before` and `after` are JSON objects of the changed columns; NULL where there is no row."""

    id = AutoField()
    entry_id = foreign_key(JournalRow, CASCADE)
    table_name = TextField()
    row_id = IntegerField()
    item_id = IntegerField(null=True)
    before = TextField(null=True)
    after = TextField(null=True)

    class Meta:
        table_name = "journal_changes"
