"""Derived: finding beliefs by their subject or their words."""

from peewee import CompositeKey, IntegerField, TextField

from mind_tui.store.models.fields import Table


class SubjectTermRow(Table):
    """`scope` is the project, or 0 when global."""

    term = TextField()
    scope = IntegerField()
    item_id = IntegerField()

    class Meta:
        table_name = "index_subjects"
        primary_key = CompositeKey("term", "scope", "item_id")


class SubjectDueRow(Table):
    """An item whose terms are out of date. Triggers add these."""

    item_id = IntegerField(primary_key=True)

    class Meta:
        table_name = "index_subjects_due"


class FoldedTextRow(Table):
    """A text that is not ASCII, without case and accents."""

    item_id = IntegerField(primary_key=True)
    text = TextField()

    class Meta:
        table_name = "index_folded"
