"""What the person said of what is sent."""

from peewee import AutoField, BooleanField, FloatField, IntegerField, TextField

from mind_tui.store.models.fields import CASCADE, Table, foreign_key
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import EpisodeRow, ProjectRow


class MuteRow(Table):
    """An event whose episode is muted. No foreign key: it must outlast a prune."""

    id = AutoField()
    event = IntegerField()

    class Meta:
        table_name = "mutes"


class UnhelpfulRow(Table):
    """An item or an episode that did not help. `stands` is false once that is taken back."""

    id = AutoField()
    item_id = foreign_key(ItemRow, CASCADE, null=True)
    episode_id = foreign_key(EpisodeRow, CASCADE, null=True)
    project_id = foreign_key(ProjectRow, CASCADE, null=True)
    request = IntegerField()
    action = TextField()
    time = FloatField()
    stands = BooleanField()

    class Meta:
        table_name = "unhelpful"
