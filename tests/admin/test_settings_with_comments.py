"""People's comments in a client's settings, and a folder that only looks like a client's."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mind_tui.clients import json_text

GEMINI = """\
// mine
{
  /* the look */
  "ui": {"theme": "a // b"}, // dark
  "hooks": {
    // before tools
    "AfterTool": [
      {"hooks": [{"command": "lint"}]} // keep
    ]
  } // no more
  // "old": 1,
}
"""


def put(name, text):
    (path := Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def is_in_order(small, large):
    rest = iter(large)
    return all(letter in rest for letter in small)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_geminis_comments_outlast_connecting_and_disconnecting(cli, newline):
    path = put(".gemini/settings.json", before := GEMINI.replace("\n", newline))
    assert cli("connect", "gemini", "--yes").code == 0
    connected = path.read_bytes().decode()
    assert is_in_order(before, connected)
    assert len(json_text.parse(connected, comments=True)["hooks"]["AfterTool"]) == 2
    assert '"level": "warning"' not in json.dumps(cli("doctor", "--json").json["findings"])
    put(".gemini/settings.json", connected.replace('"mind": {', '"mind": { /* later */'))
    assert cli("disconnect", "gemini", "--yes").code == 0
    after = path.read_bytes().decode()
    assert "/* later */" in after
    assert after.replace("/* later */", "").split() == before.split()


GAPS = st.sampled_from(["", " ", "\n", "/*{}*/", " //{}\n", "\n//{}\n  "])
TOKENS = re.findall(r'"\w"|\S', '{"a":[1,{"b":2},3],"c":{"d":[]},"e":4}')
EDITS = [
    lambda d: d["a"].append({"x": [1]}),
    lambda d: d["a"].pop(1),
    lambda d: d["a"].clear(),
    lambda d: d["a"][1].update(b=5),
    lambda d: d["c"]["d"].append(1),
    lambda d: d.pop("a"),
    lambda d: d.pop("e"),
    lambda d: (d.pop("e"), d.update(f=1, g=2)),
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(GAPS, min_size=len(TOKENS), max_size=len(TOKENS)), st.sampled_from(EDITS))
def test_no_edit_loses_a_comment_wherever_it_stands(gaps, edit):
    pairs = enumerate(zip(gaps, TOKENS, strict=True))
    text = "".join(gap.format(f"note{number},") + token for number, (gap, token) in pairs)
    document = json_text.parse(text, comments=True)
    edit(document)
    edited = json_text.rewrite(text, document)
    assert json_text.parse(edited, comments=True) == document
    assert re.findall(r"note\d+", edited) == re.findall(r"note\d+", text)


@pytest.mark.parametrize("later", ["# off for now\n# [profiles.a]\n", "# about b\n\n[b]\nc = 1\n"])
def test_comments_after_minds_table_in_codexs_config_are_kept(cli, later):
    path = put(".codex/config.toml", 'model = "m"\n')
    cli("connect", "codex", "--yes")
    path.write_text(f"{path.read_text()}\n{later}".replace('"mcp"', '"mcp", "--stale"'))
    cli("connect", "codex", "--yes")
    assert later in path.read_text()
    assert "--stale" not in path.read_text()
    cli("disconnect", "codex", "--yes")
    assert path.read_text() == f'model = "m"\n\n{later}'


def test_antigravity_is_not_taken_for_gemini_cli(cli, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    put(".gemini/antigravity-cli/settings.json", "{}")
    assert "Found none" in cli("connect", "--yes").err
    assert "Antigravity" in cli("connect", "gemini", "--yes").err
    assert not (Path.home() / ".gemini/settings.json").exists()
    (used := Path.home() / ".gemini/tmp").mkdir()
    assert "Gemini CLI is connected" in cli("connect", "--yes").out
    used.rmdir()
    assert "Antigravity" in cli("doctor").out
    assert "disconnected" in cli("disconnect", "--yes").out
