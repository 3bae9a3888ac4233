"""Derived: the search index, less its FTS5 table of postings."""

from peewee import AutoField, BlobField, BooleanField, CompositeKey, IntegerField, TextField

from mind_tui.store.models.fields import Table


class DocumentRow(Table):
    """`key` is a row's id * 4, plus 0 for an item, 1 for an episode or 2 for an event."""

    key = IntegerField(primary_key=True)
    shelf = IntegerField()
    length = IntegerField()
    terms = TextField()
    gist = TextField()
    session_id = IntegerField(null=True)
    position = IntegerField()
    asks = IntegerField()
    embeddable = BooleanField()

    class Meta:
        table_name = "index_documents"


class TermRow(Table):
    """How many documents of a partition hold a term."""

    shelf = IntegerField()
    term = TextField()
    documents = IntegerField()

    class Meta:
        table_name = "index_terms"
        primary_key = CompositeKey("shelf", "term")


class PartitionRow(Table):
    """The size of one partition of the index."""

    shelf = IntegerField(primary_key=True)
    documents = IntegerField()
    length = IntegerField()

    class Meta:
        table_name = "index_shelves"


class VectorRow(Table):
    """A changed vector gets a new id and a removed one leaves NULL, so caches read the tail."""

    id = AutoField()
    key = IntegerField()
    shelf = IntegerField()
    vector = BlobField(null=True)

    class Meta:
        table_name = "index_vectors"


class UnembeddedRow(Table):
    """A document that waits for its vector."""

    sort = IntegerField()
    key = IntegerField()

    class Meta:
        table_name = "index_unembedded"
        primary_key = CompositeKey("sort", "key")


class IndexChangeRow(Table):
    """A row that the index has yet to catch up with. Triggers add these."""

    source = IntegerField()
    number = IntegerField()

    class Meta:
        table_name = "index_changes"
        primary_key = CompositeKey("source", "number")
