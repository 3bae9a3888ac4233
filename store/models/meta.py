"""What the store notes about itself."""

from enum import StrEnum

from peewee import BareField, TextField

from mind_tui.store.models.fields import Table


class MetaKey(StrEnum):
    """The keys under which parts outside the store note how far they have read."""

    PROCEDURES = "procedures_change"
    PITFALLS = "pitfalls_change"
    REFLECTION = "reflection"


class MetaRow(Table):
    """A setting or a bookmark that is exported with the store."""

    key = TextField(primary_key=True)
    value = TextField()

    class Meta:
        table_name = "meta"


class IndexMarkRow(Table):
    """The same for what is derived, and so never exported."""

    name = TextField(primary_key=True)
    value = BareField()

    class Meta:
        table_name = "index_marks"
