"""Requests for context, and what became of each memory in them."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.domain.fates import Fate
from mind_tui.store.models.fields import CASCADE, Table, enum_field, foreign_key
from mind_tui.store.models.work import ProjectRow


class RequestRow(Table):
    """Its text is `opening`, each line that was sent, and `closing`."""

    id = AutoField()
    time = FloatField()
    project_id = foreign_key(ProjectRow, CASCADE, null=True)
    client = TextField()
    session = TextField(null=True)
    action = TextField()
    budget = IntegerField()
    used = IntegerField()
    sent = IntegerField()
    overflow = IntegerField()
    mode = TextField()
    opening = TextField()
    closing = TextField()
    held = BooleanField()
    turn = IntegerField(null=True)

    class Meta:
        table_name = "requests"


class DecisionRow(Table):
    """What became of one memory, or of several that stayed out for one reason."""

    id = AutoField()
    request_id = foreign_key(RequestRow, CASCADE)
    memory = TextField()
    fate = enum_field(Fate)
    reason = TextField()
    line = TextField()
    size = IntegerField()
    revision = IntegerField()
    parts = TextField()
    others = TextField()

    class Meta:
        table_name = "request_decisions"
