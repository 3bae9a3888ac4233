"""Peewee models of the core tables. The migrations, not these, define the schema.

What runs inside a hook, or once for each event of an import, is plain SQL on the same connection:
building a query costs more there than running it.
"""

from peewee import AutoField, BooleanField, FloatField, IntegerField, Model, TextField


class Table(Model):
    """Bound to no database, since one process may hold several stores: see `Store.fetch`."""


class JournalRow(Table):
    id = AutoField()
    actor = TextField()
    time = FloatField()
    verb = TextField()
    summary = TextField()
    reason = TextField()
    by_person = BooleanField()
    reverses = IntegerField(null=True)
    undone = BooleanField()

    class Meta:
        table_name = "journal"


class ChangeRow(Table):
    id = AutoField()
    entry_id = IntegerField()
    table_name = TextField()
    row_id = IntegerField()
    item_id = IntegerField(null=True)
    before = TextField(null=True)
    after = TextField(null=True)

    class Meta:
        table_name = "journal_changes"


class RevisionRow(Table):
    id = AutoField()
    item_id = IntegerField()
    number = IntegerField()
    text = TextField()
    body = TextField()
    kind = TextField()
    project_id = IntegerField(null=True)
    paths = TextField()
    actor = TextField()
    time = FloatField()
    reason = TextField()

    class Meta:
        table_name = "revisions"


class EvidenceRow(Table):
    id = AutoField()
    item_id = IntegerField()
    supports = BooleanField()
    source = TextField()
    quote = TextField()
    actor = TextField()
    time = FloatField()
    revision = IntegerField()
    event_id = IntegerField(null=True)
    span_start = IntegerField(null=True)
    span_end = IntegerField(null=True)
    check_run_id = IntegerField(null=True)
    project_id = IntegerField(null=True)
    occasion = TextField()
    removed = BooleanField()

    class Meta:
        table_name = "evidence"


class LinkRow(Table):
    id = AutoField()
    item_id = IntegerField()
    other_id = IntegerField()
    tie = TextField()

    class Meta:
        table_name = "links"


class TombstoneRow(Table):
    id = AutoField()
    fingerprint = TextField()
    time = FloatField()

    class Meta:
        table_name = "item_tombstones"


class SessionRow(Table):
    id = AutoField()
    client = TextField()
    name = TextField()
    project_id = IntegerField()
    due_time = FloatField(null=True)
    due_event = IntegerField(null=True)

    class Meta:
        table_name = "sessions"


class EpisodeRow(Table):
    id = AutoField()
    session_id = IntegerField()
    project_id = IntegerField()
    merged_from = IntegerField(null=True)
    first_event = IntegerField()
    started_at = FloatField()
    ended_at = FloatField()
    goal = TextField()
    report = TextField()
    commands = TextField()
    files = TextField()
    outcome = TextField()
    basis = TextField()
    proof = IntegerField(null=True)
    commit_hash = TextField(null=True)
    branch = TextField(null=True)
    closed = BooleanField()
    change = IntegerField()

    class Meta:
        table_name = "episodes"


class EventRow(Table):
    id = AutoField()
    session_id = IntegerField()
    project_id = IntegerField()
    merged_from = IntegerField(null=True)
    episode_id = IntegerField(null=True)
    source = TextField()
    turn = TextField(null=True)
    time = FloatField()
    role = TextField()
    tool = TextField(null=True)
    exit_code = IntegerField(null=True)
    commit_hash = TextField(null=True)
    branch = TextField(null=True)
    files = TextField(null=True)
    command = TextField(null=True)
    text = TextField()

    class Meta:
        table_name = "events"


class ItemRow(Table):
    id = AutoField()
    uuid = TextField()
    kind = TextField()
    status = TextField()
    text = TextField()
    body = TextField()
    project_id = IntegerField(null=True)
    paths = TextField()
    revision = IntegerField()
    proposer = TextField()
    worded_by = TextField()
    channel = TextField()
    origin = TextField()
    batch = TextField()
    episode_id = IntegerField(null=True)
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
    said_at = FloatField(null=True)
    ends_at = FloatField(null=True)
    undated = BooleanField()

    class Meta:
        table_name = "items"


class LearnedCardRow(Table):
    id = AutoField()
    item_id = IntegerField()
    raised_at = FloatField()
    subject = TextField()
    family = TextField()
    place = TextField()

    class Meta:
        table_name = "learned_cards"
