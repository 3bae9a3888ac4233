"""What the store notes about itself."""

from enum import StrEnum

from peewee import AutoField, BareField, IntegerField, TextField

from mind_tui.store.models.fields import Table


class MetaKey(StrEnum):
    """The keys under which parts outside the store keep a bookmark or a note."""

    PROCEDURES = "routines_change"
    PITFALLS = "pitfalls_change"
    REFLECTION = "reflection"
    LIVE_TRIAL_OPEN = "live_trial_open"
    """Kept by triggers, to spare hooks: `tools` if one waits for a tool call, else `prompts`."""
    APPROVALS_IN_DOUBT = "approvals_in_doubt"
    SKILL_NEWS = "skill_news"


class Cursor(StrEnum):
    EPISODES = "episodes"
    PHRASES = "phrases"
    JOURNAL = "journal"
    REMARKS = "remarks"
    CHANGED = "remarks changed"
    GROUPED = "remarks grouped"
    """The value of `CHANGED` when habits were last looked for."""
    NAMES = "names"
    """The journal entry up to which beliefs have been read for what they name."""
    GUARDS = "guards"
    """The latest guard that has been tried on the sessions that had its belief."""
    BREACHES = "breaches"
    """The change up to which episodes have been read for what guards match."""
    STEPS = "steps"
    """How far episodes and the journal had come when the B-brain last looked at how rules fare."""
    UNUSED = "unused"
    """The latest session when it last looked for rules that never apply."""
    SWEEP = "sweep"
    """The time of the latest sweep for stale beliefs."""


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


class CursorRow(Table):
    """How far a pass has read. It moves with the transaction that stores what was found."""

    id = AutoField()
    name = TextField()
    position = IntegerField()

    class Meta:
        table_name = "learning_cursors"


class IndexCursorRow(Table):
    """The same for a pass that fills only derived tables."""

    name = TextField(primary_key=True)
    position = IntegerField()

    class Meta:
        table_name = "index_learning_cursors"
