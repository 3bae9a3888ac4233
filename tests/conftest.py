import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from mind_tui import Mind
from mind_tui.store.database import Store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

CACHE = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
CLIENT_PREFIXES = (
    "MIND_",
    "CLAUDE",
    "CODEX",
    "CURSOR",
    "GEMINI",
    "ANTHROPIC",
    "OPENAI",
    "XDG_",
    "GIT_",
)


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch, request):
    """No test sees the real home or a client's variables.

    Apart from `home`, because a parameter of a fixture's name silently replaces it.
    """
    for name in list(os.environ):
        if name.startswith(CLIENT_PREFIXES) or name in ("NO_COLOR", "FORCE_COLOR", "AI_AGENT"):
            monkeypatch.delenv(name)
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("MIND_HOME", str(tmp_path / "mind"))
    monkeypatch.setenv("MIND_DAEMON", "off")
    if request.node.get_closest_marker("model"):
        monkeypatch.setenv("XDG_CACHE_HOME", CACHE)
    else:
        monkeypatch.setenv("MIND_SEMANTIC", "off")


@pytest.fixture
def home(tmp_path):
    """MIND_HOME."""
    return tmp_path / "mind"


@pytest.fixture
def make_repo(tmp_path):
    """make_repo("shop", remote=None, files={"a.py": "..."}): a git repository with one commit."""

    def make(name, remote=None, files=None):
        root = tmp_path / name
        root.mkdir(parents=True)
        for path, text in (files or {"README.md": name}).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        steps = [["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "Start"]]
        for step in steps + ([["remote", "add", "origin", remote]] if remote else []):
            identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
            subprocess.run(["git", *identity, *step], cwd=root, check=True)
        return root

    return make


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A project's folder, outside git, which is also the working directory."""
    path = tmp_path / "shop-api"
    path.mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture
def store(home):
    store = Store(home)
    yield store
    store.close()


@pytest.fixture
def mind(home, folder):
    with Mind.open() as mind:
        yield mind


@pytest.fixture
def project(mind):
    return mind.own_project()


class Ran:
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err

    @property
    def json(self):
        import json

        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(folder, capsys, monkeypatch):
    """cli("list", "--json") runs `mind` in this process: .code, .out, .err, .json."""
    from mind_tui.cli.app import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["mind", *map(str, arguments)])
        try:
            main()
            code = 0
        except SystemExit as ended:
            code = ended.code or 0
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def on_disk(home):
    """on_disk("text"): the files under MIND_HOME whose bytes hold it."""
    return lambda text: [
        path for path in home.rglob("*") if path.is_file() and text.encode() in path.read_bytes()
    ]


@pytest.fixture
def skill_folder(tmp_path):
    def write(step="touch done", name="finish-up"):
        folder = tmp_path / "source" / name
        (folder / "scripts").mkdir(parents=True, exist_ok=True)
        (folder / "scripts" / "help.sh").write_text("echo help\n")
        head = f"---\nname: {name}\ndescription: Use when finishing a parcel\n---\n"
        (folder / "SKILL.md").write_text(f"{head}1. {step}\n")
        return folder

    return write


@pytest.fixture
def tasks_file(tmp_path):
    """One letter a task, for the skill `touch done`: it wins, loses or ties."""
    shapes = {"w": ("true", "done"), "l": ("touch own", "own"), "t": ("touch done", "done")}

    def write(pattern):
        path = tmp_path / "tasks.toml"
        table = '[[task]]\nname = "{}"\nprompt = "{}"\ncheck = "test -f {}"\n'
        path.write_text("".join(table.format(n, *shapes[c]) for n, c in enumerate(pattern)))
        return path

    return write


@pytest.fixture
def elsewhere(monkeypatch, tmp_path):
    """elsewhere("b"): the following commands run in another home."""
    return lambda name: monkeypatch.setenv("MIND_HOME", str(tmp_path / name))


@pytest.fixture
def sessions(mind):
    """Sessions a day apart, from a Monday on."""
    from datetime import UTC, datetime

    import time_machine

    from tests.reflection.sessions import Sessions

    with time_machine.travel(datetime(2026, 1, 5, 12, tzinfo=UTC), tick=True) as clock:
        yield Sessions(mind, clock)
