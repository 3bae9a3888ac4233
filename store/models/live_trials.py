"""Trials on real sessions, and the sessions in them."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.domain.skills import Arm
from mind_tui.domain.work import Outcome
from mind_tui.store.models.fields import (
    CASCADE,
    SET_NULL,
    Table,
    enum_field,
    foreign_key,
    json_list_field,
)
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.skills import TrialRow
from mind_tui.store.models.work import EventRow


class LiveTrialRow(Table):
    """It runs only while `approval` is this store's signature of it."""

    id = foreign_key(TrialRow, CASCADE, primary_key=True)
    item_id = foreign_key(ItemRow, CASCADE)
    measure = TextField()
    sessions = IntegerField()
    alpha = FloatField()
    approval = TextField()
    on_tools = BooleanField()

    class Meta:
        table_name = "live_trials"


class EnrolmentRow(Table):
    """`programs` and what follows it are written once, when the session is judged."""

    id = AutoField()
    trial_id = foreign_key(LiveTrialRow, CASCADE)
    client = TextField()
    session = TextField()
    time = FloatField()
    arm = enum_field(Arm)
    ticket = TextField()
    ended = BooleanField()
    programs = enum_field(Outcome, null=True)
    any_failed = BooleanField(null=True)
    corrected = BooleanField(null=True)
    work = json_list_field(null=True)
    proof = foreign_key(EventRow, SET_NULL, null=True)
    correction = foreign_key(EventRow, SET_NULL, null=True)

    class Meta:
        table_name = "enrolments"
