"""Keep the demo's store and its export for the current format: `python -m tests.formats.write`."""

from pathlib import Path

from mind_tui.operations import archive
from mind_tui.operations.demo.stage import staged
from mind_tui.store import erasing, migrations

if __name__ == "__main__":
    folder = Path(__file__).with_name(str(migrations.FORMAT))
    folder.mkdir()  # fails for a format that is already kept, which must never change
    with staged() as mind:
        erasing.shred(mind.store)
        archive.export(mind, folder / "export.jsonl")
        archive.back_up(mind, folder / "mind.db")
