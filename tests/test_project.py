"""The project's own promises: packaging, and a manual that names everything."""

import re
import tomllib
from collections import Counter
from pathlib import Path

import typer.main

import mind_tui
from mind_tui import config
from mind_tui.cli.commands import PANELS, build

ROOT = Path(__file__).parent.parent
SOURCE = ("mind_tui", "store", "screens", "styles")


def commands(command, words=("mind",)):
    yield " ".join(words), command
    for name, inner in getattr(command, "commands", {}).items():
        if not inner.hidden:
            yield from commands(inner, (*words, name))


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {
        ".".join(path.parent.relative_to(ROOT).parts)
        for top in SOURCE
        for path in (ROOT / top).rglob("*.py")
    }
    assert {name if name.startswith("mind_tui") else f"mind_tui.{name}" for name in folders} == {
        *listed
    }


def test_every_module_with_commands_is_in_the_program():
    modules = {
        path.stem
        for path in (ROOT / "mind_tui/cli").glob("*.py")
        if re.search(r"^commands = ", path.read_text(), re.MULTILINE)
    }
    assert modules == {name for names in PANELS.values() for name in names}


def test_every_command_and_option_is_documented():
    rows = (ROOT / "docs/commands.md").read_text().splitlines()
    missing = []
    for name, command in commands(typer.main.get_command(build())):
        if getattr(command, "commands", None) and name != "mind":
            continue
        row = " ".join(row for row in rows if re.match(rf"\| `{name}[` ]", row))
        options = [max(p.opts, key=len) for p in command.params if not getattr(p, "hidden", False)]
        common = ("--json", "--project")
        own = [o.removeprefix("--") for o in options if o.startswith("--") and o not in common]
        missing += [name] if not row else [f"{name} --{o}" for o in own if f"-{o}" not in row]
    assert missing == []


def test_every_setting_is_documented():
    manual = (ROOT / "docs/configuration.md").read_text()
    assert [key for key in config.SETTINGS if f"| `{key}` |" not in manual] == []


def test_the_python_api_loads_and_is_documented():
    manual = (ROOT / "docs/api.md").read_text()
    for name in mind_tui.__all__:
        assert getattr(mind_tui, name).__name__ == name
        assert f"`{name}" in manual


def test_links_between_pages_lead_somewhere():
    broken = [
        (page.name, target)
        for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md"))
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_no_two_classes_share_a_name():
    sources = (path for top in SOURCE for path in (ROOT / top).rglob("*.py"))
    names = Counter(
        name for path in sources for name in re.findall(r"(?m)^class (\w+)", path.read_text())
    )
    assert [name for name, times in names.items() if times > 1] == []
