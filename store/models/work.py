"""Projects, and the sessions, episodes and events recorded in them."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.domain.work import Basis, Outcome, Role
from mind_tui.store.models.fields import SET_NULL, Table, enum_field, foreign_key, json_list_field


class ProjectRow(Table):
    """A merged project keeps its row and its aliases, so that the merge can be undone."""

    id = AutoField()
    uuid = TextField()
    name = TextField()
    root = TextField()
    merged_into = foreign_key("self", null=True)

    class Meta:
        table_name = "projects"


class ProjectAliasRow(Table):
    """A remote, clone or path by which a folder finds its project."""

    id = AutoField()
    project_id = foreign_key(ProjectRow)
    kind = TextField()
    value = TextField()
    stamp = TextField(null=True)
    remote = TextField(null=True)

    class Meta:
        table_name = "project_aliases"


class SessionRow(Table):
    """`due_time` and `due_event` mark the earliest event that its episodes do not reflect."""

    id = AutoField()
    client = TextField()
    name = TextField()
    project_id = foreign_key(ProjectRow)
    due_time = FloatField(null=True)
    due_event = IntegerField(null=True)

    class Meta:
        table_name = "sessions"


class EpisodeRow(Table):
    """`change` rises across the store whenever an episode is written."""

    id = AutoField()
    session_id = foreign_key(SessionRow)
    project_id = foreign_key(ProjectRow)
    merged_from = IntegerField(null=True)
    first_event = IntegerField()
    started_at = FloatField()
    ended_at = FloatField()
    goal = TextField()
    report = TextField()
    commands = TextField()
    files = json_list_field()
    outcome = enum_field(Outcome)
    basis = enum_field(Basis)
    proof = IntegerField(null=True)
    commit_hash = TextField(null=True)
    closed = BooleanField()
    change = IntegerField()
    branch = TextField(null=True)

    class Meta:
        table_name = "episodes"


class EventRow(Table):
    """A session's events are in the order (time, id)."""

    id = AutoField()
    session_id = foreign_key(SessionRow)
    project_id = foreign_key(ProjectRow)
    merged_from = IntegerField(null=True)
    episode_id = foreign_key(EpisodeRow, SET_NULL, null=True)
    source = TextField()
    turn = TextField(null=True)
    time = FloatField()
    role = enum_field(Role)
    tool = TextField(null=True)
    exit_code = IntegerField(null=True)
    commit_hash = TextField(null=True)
    files = json_list_field(null=True)
    command = TextField(null=True)
    text = TextField()
    branch = TextField(null=True)

    class Meta:
        table_name = "events"
