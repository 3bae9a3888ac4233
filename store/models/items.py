"""Beliefs and skills, with their revisions, evidence and links."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.domain.items import Kind, Source, Status, Tie
from mind_tui.store.models.fields import (
    CASCADE,
    SET_NULL,
    Table,
    enum_field,
    foreign_key,
    json_list_field,
)
from mind_tui.store.models.work import EpisodeRow, EventRow, ProjectRow


class ItemRow(Table):
    """A belief or a skill. Evidence up to the id `weighed` was seen at the last verdict."""

    id = AutoField()
    uuid = TextField()
    kind = enum_field(Kind)
    status = enum_field(Status)
    text = TextField()
    body = TextField()
    project_id = foreign_key(ProjectRow, null=True)
    paths = json_list_field()
    revision = IntegerField()
    proposer = TextField()
    channel = TextField()
    origin = TextField()
    batch = TextField()
    episode_id = foreign_key(EpisodeRow, SET_NULL, null=True)
    created_at = FloatField()
    updated_at = FloatField()
    revalidated_at = FloatField(null=True)
    pinned = BooleanField()
    weak = BooleanField()
    expired = BooleanField()
    stale = TextField()
    snoozed_until = FloatField(null=True)
    weighed = IntegerField()
    confidence = FloatField()
    worth = FloatField()
    worded_by = TextField()
    said_at = FloatField(null=True)
    ends_at = FloatField(null=True)
    undated = BooleanField()

    class Meta:
        table_name = "items"


class RevisionRow(Table):
    """An item's wording and scope at one revision."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    number = IntegerField()
    text = TextField()
    body = TextField()
    kind = enum_field(Kind)
    project_id = IntegerField(null=True)
    paths = json_list_field()
    actor = TextField()
    time = FloatField()
    reason = TextField()

    class Meta:
        table_name = "revisions"


class EvidenceRow(Table):
    """A removed row stays, so that the same occasion cannot bring it back."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    supports = BooleanField()
    source = enum_field(Source)
    quote = TextField()
    actor = TextField()
    time = FloatField()
    revision = IntegerField()
    event_id = foreign_key(EventRow, SET_NULL, null=True)
    span_start = IntegerField(null=True)
    span_end = IntegerField(null=True)
    check_run_id = IntegerField(null=True)
    project_id = IntegerField(null=True)
    occasion = TextField()
    removed = BooleanField()

    class Meta:
        table_name = "evidence"


class LinkRow(Table):
    """How `item_id` stands to `other_id`."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    other_id = foreign_key(ItemRow, CASCADE)
    tie = enum_field(Tie)

    class Meta:
        table_name = "links"


class ItemTombstoneRow(Table):
    """What was forgotten, by a hash of its words or by its UUID."""

    id = AutoField()
    fingerprint = TextField()
    time = FloatField()

    class Meta:
        table_name = "item_tombstones"


class LearnedCardRow(Table):
    """A card that the learner raised. The item's own date is that of its words."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    raised_at = FloatField()
    subject = TextField()
    family = TextField()
    place = TextField()

    class Meta:
        table_name = "learned_cards"


class SkillSourceRow(Table):
    """An episode that a skill was learned from."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    episode_id = foreign_key(EpisodeRow, CASCADE)

    class Meta:
        table_name = "skill_sources"
