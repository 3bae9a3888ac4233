"""What the B-brain found, and the episodes that it learns from."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.domain.reflections import Answer, Concern, StepKind
from mind_tui.store.models.fields import CASCADE, Table, enum_field, foreign_key
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import EpisodeRow, ProjectRow


class ReflectionRow(Table):
    """`replaced` is the value that applying the proposal replaced; `line` is a step's detail."""

    id = AutoField()
    project_id = foreign_key(ProjectRow, CASCADE, null=True)
    concern = enum_field(Concern)
    subject = TextField()
    text = TextField()
    cites = TextField()
    proposal = TextField(null=True)
    raised_at = FloatField()
    answer = enum_field(Answer)
    answered_at = FloatField(null=True)
    passed_at = FloatField(null=True)
    replaced = FloatField(null=True)
    item_id = foreign_key(ItemRow, CASCADE, null=True)
    episode_id = foreign_key(EpisodeRow, CASCADE, null=True)
    step = enum_field(StepKind, null=True)
    revision = IntegerField()
    line = TextField()

    class Meta:
        table_name = "reflections"


class LessonRow(Table):
    """An ended episode with a proven outcome. Triggers add these."""

    episode_id = foreign_key(EpisodeRow, CASCADE, primary_key=True)
    outcome = TextField()
    due = BooleanField()

    class Meta:
        table_name = "index_lessons"
