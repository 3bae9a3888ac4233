"""Keep the demo's store and its export for the current format: `python -m tests.formats.write`."""

from pathlib import Path

from mind_tui.demo.stage import staged
from mind_tui.store import maintenance, migrations
from mind_tui.transfer import export

if __name__ == "__main__":
    folder = Path(__file__).with_name(str(migrations.FORMAT))
    folder.mkdir()  # fails for a format that is already kept, which must never change
    with staged() as mind:
        maintenance.compact(mind.store)
        export.export(mind, folder / "export.jsonl")
        export.back_up(mind, folder / "mind.db")
