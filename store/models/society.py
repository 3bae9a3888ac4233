"""The society's competitions, tunings and K-lines."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.store.models.fields import CASCADE, Table, foreign_key, json_list_field
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.requests import RequestRow
from mind_tui.store.models.work import EpisodeRow, ProjectRow


class ContestRow(Table):
    """One request's competition. It expires with the request."""

    id = foreign_key(RequestRow, CASCADE, primary_key=True)
    project_id = foreign_key(ProjectRow, CASCADE, null=True)
    time = FloatField()
    space = IntegerField()
    room = TextField()
    record = TextField()
    session = TextField(null=True)
    carry = TextField(null=True)

    class Meta:
        table_name = "contests"


class TuningRow(Table):
    """A change to a society. The latest row for a setting holds."""

    id = AutoField()
    project_id = foreign_key(ProjectRow, CASCADE, null=True)
    setting = TextField()
    subject = TextField()
    value = FloatField()

    class Meta:
        table_name = "tunings"


class KLineRow(Table):
    """`lookup` is empty for a pattern."""

    id = AutoField()
    project_id = foreign_key(ProjectRow, CASCADE, null=True)
    form = TextField()
    symbol = TextField()
    parts = json_list_field()
    lookup = TextField()
    learned = BooleanField()
    agents = json_list_field(ensure_ascii=True)

    class Meta:
        table_name = "klines"


class KLineLinkRow(Table):
    """From a K-line to an item or an episode."""

    id = AutoField()
    kline_id = foreign_key(KLineRow, CASCADE)
    item_id = foreign_key(ItemRow, CASCADE, null=True)
    episode_id = foreign_key(EpisodeRow, CASCADE, null=True)
    weight = FloatField()

    class Meta:
        table_name = "kline_links"
