"""What is known about a skill. The skill itself is an `ItemRow`."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.domain.skills import Arm, RunEnding, Use
from mind_tui.store.models.fields import (
    CASCADE,
    SET_NULL,
    Table,
    enum_field,
    foreign_key,
    json_list_field,
)
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import EpisodeRow, ProjectRow


class TrialRow(Table):
    """`spec` is JSON: the folder, tasks, runner, time limit and seed."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    revision = IntegerField()
    content_hash = TextField()
    spec = TextField()
    started_at = FloatField()
    finished_at = FloatField(null=True)

    class Meta:
        table_name = "skill_trials"


class TrialRunRow(Table):
    """One task of a trial, in one arm."""

    id = AutoField()
    trial_id = foreign_key(TrialRow, CASCADE)
    task = TextField()
    arm = enum_field(Arm)
    passed = BooleanField()
    ending = enum_field(RunEnding)
    seconds = FloatField()
    log = TextField()
    base = TextField()
    cost = FloatField(null=True)
    tokens = IntegerField(null=True)

    class Meta:
        table_name = "skill_runs"


class SkillApprovalRow(Table):
    """What exactly the person approved."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    trial_id = foreign_key(TrialRow, CASCADE)
    line = TextField()
    reason = TextField()
    time = FloatField()

    class Meta:
        table_name = "skill_approvals"


class ProcedureRow(Table):
    """It outlives its skill, so that a forgotten one is not mined again."""

    id = AutoField()
    item_id = foreign_key(ItemRow, SET_NULL, null=True)
    project_id = foreign_key(ProjectRow, CASCADE)
    steps = json_list_field(ensure_ascii=True)
    sessions = IntegerField(default=0)
    extracted = IntegerField(default=0)

    class Meta:
        table_name = "skill_procedures"


class SkillUseRow(Table):
    """An episode in which a skill was offered, opened or followed."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    episode_id = foreign_key(EpisodeRow, CASCADE)
    how = enum_field(Use)
    succeeded = BooleanField(null=True)
    time = FloatField()

    class Meta:
        table_name = "skill_uses"


class SkillInstallRow(Table):
    """Where the person asked for a skill's folder. Only that `home` acts on it."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE)
    home = TextField()
    root = TextField()

    class Meta:
        table_name = "skill_installs"


class SkillFileRow(Table):
    """`skill` is no foreign key: a forgotten skill's files must still be found and removed."""

    id = AutoField()
    skill = IntegerField()
    content_hash = TextField()
    home = TextField()
    root = TextField()
    path = TextField()
    digest = TextField()

    class Meta:
        table_name = "skill_files"
