"""What the learner has read, and what it keeps from its reading."""

from peewee import (
    AutoField,
    BlobField,
    BooleanField,
    CompositeKey,
    FloatField,
    IntegerField,
    TextField,
)

from mind_tui.domain.pitfalls import IncidentKind
from mind_tui.domain.remarks import Follows, Mood
from mind_tui.store.models.fields import CASCADE, Table, enum_field, foreign_key
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import EventRow


class LearnedMessageRow(Table):
    """A message that has been read for claims."""

    id = foreign_key(EventRow, CASCADE, primary_key=True)
    awaits_extractor = BooleanField()

    class Meta:
        table_name = "learned_messages"


class ExtractedMessageRow(Table):
    """A message that the extractor has read."""

    id = foreign_key(EventRow, CASCADE, primary_key=True)

    class Meta:
        table_name = "extracted_messages"


class IncidentRow(Table):
    """What a client got wrong, and what then worked."""

    id = AutoField()
    sort = enum_field(IncidentKind)
    subject = TextField()
    event_id = foreign_key(EventRow, CASCADE)
    time = FloatField()
    target = TextField()
    command = TextField()
    line = TextField()
    summary = TextField()
    quote = TextField()
    premise = TextField()
    disproved = BooleanField()

    class Meta:
        table_name = "learned_slips"


class PhraseRow(Table):
    """A session in which a sentence was seen, until it counts as boilerplate."""

    fingerprint = IntegerField()
    session_id = IntegerField()

    class Meta:
        table_name = "index_phrases"
        primary_key = CompositeKey("fingerprint", "session_id")


class CommandMentionRow(Table):
    """A command that a live belief speaks of."""

    key = TextField()
    item_id = foreign_key(ItemRow, CASCADE)

    class Meta:
        table_name = "index_mentions"
        primary_key = CompositeKey("key", "item_id")


class JudgedRow(Table):
    """A live belief, and whether the models have compared this wording with its neighbours."""

    item_id = foreign_key(ItemRow, CASCADE, primary_key=True)
    revision = IntegerField()
    judged = BooleanField()

    class Meta:
        table_name = "index_judged"


class RemarkRow(Table):
    """`vector` is NULL while it waits for the model, and empty where models are off."""

    id = AutoField()
    event_id = foreign_key(EventRow, CASCADE)
    span_start = IntegerField()
    span_end = IntegerField()
    wording = TextField()
    mood = enum_field(Mood)
    follows = enum_field(Follows)
    complains = BooleanField()
    practice = FloatField()
    vector = BlobField(null=True)

    class Meta:
        table_name = "index_remarks"
