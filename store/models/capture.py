"""What capture and import remember, so that nothing is stored twice or brought back."""

from peewee import AutoField, BooleanField, TextField

from mind_tui.store.models.fields import Table, foreign_key
from mind_tui.store.models.work import SessionRow


class EventTombstoneRow(Table):
    """A deleted event, which no import may bring back."""

    id = AutoField()
    session_id = foreign_key(SessionRow)
    source = TextField()

    class Meta:
        table_name = "event_tombstones"


class TurnOwnerRow(Table):
    """The session in which a turn was first seen. A fork's copy goes there too."""

    id = AutoField()
    turn = TextField()
    session_id = foreign_key(SessionRow)

    class Meta:
        table_name = "turn_owners"


class HeadlessRunRow(Table):
    """A session that ran with no terminal and opened with what may be a template."""

    id = AutoField()
    client = TextField()
    session = TextField()
    template = TextField()
    by_program = BooleanField()

    class Meta:
        table_name = "headless_runs"


class ImportedFileRow(Table):
    """A file that was read to its end. `file` is a digest of its path."""

    file = TextField(primary_key=True)
    version = TextField()

    class Meta:
        table_name = "index_imports"
