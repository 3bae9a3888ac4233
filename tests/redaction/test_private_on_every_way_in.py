import json

import pytest

PRIVATE = (
    "<private>Always bill zebrafish twice.\n\nNever tell zebrafish.\n\n- Use zebrafish.</private>"
)
LONG = f"Look. <private>{'zebrafish ' * 30_000}</private> Always sign commits."


@pytest.mark.parametrize("text", [f"Always sign commits. {PRIVATE}", LONG], ids=["short", "long"])
@pytest.mark.parametrize("role", ["human", "agent"])
def test_an_import_writes_nothing_private(cli, folder, tmp_path, on_disk, role, text):
    event = {"id": "1", "session": "s", "time": "2026-01-05T10:00:00Z", "role": role, "text": text}
    (log := tmp_path / "log.jsonl").write_text(json.dumps(event))
    cli("import", log, "--project", folder)
    cli("context", text)
    assert on_disk("sign commits")
    assert not on_disk("zebrafish")


def test_a_private_part_of_an_instruction_file_may_span_paragraphs(cli, folder, on_disk):
    (rules := folder / "AGENTS.md").write_text(f"- Always sign commits.\n\n{PRIVATE}\n")
    assert cli("import", rules, "--json").json["candidates"] == 1
    assert not on_disk("zebrafish")
