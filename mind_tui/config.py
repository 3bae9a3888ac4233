"""Settings: defaults, then `config.toml`, then its tables that cover a folder, then variables."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from mind_tui.domain.work import Project
from mind_tui.errors import MindError

FILE = "config.toml"
LARGEST_FILE = 1 << 20
SWITCHES = ("semantic", "daemon", "capture", "inject")
PAUSABLE = ("capture", "inject")
EVERYWHERE = "the setting for every project"
_ON = ("on", "true", "yes", "1")
_OFF = ("off", "false", "no", "0")

Value = bool | int | str


class Setting(NamedTuple):
    meaning: str
    per_project: bool = False
    bounds: tuple[int, int] = (1, 100_000)
    choices: tuple[str, ...] = ()


SETTINGS = {
    "semantic": Setting("Use the local models.", per_project=True),
    "daemon": Setting("Start the daemon on demand.", per_project=True),
    "capture": Setting("Record what hooks see.", per_project=True),
    "inject": Setting("Send context to clients.", per_project=True),
    "episodes": Setting("Send episodes too. Off: only what you reviewed.", per_project=True),
    "budget": Setting("Bytes of context for one request.", True, (1, 1_000_000)),
    "model": Setting("The embedding model: a sentence-transformers name or a folder."),
    "nli_model": Setting("The cross-encoder that judges conflicts."),
    "trace_days": Setting("Days for which a request's trace is kept."),
    "idle_minutes": Setting("Minutes without a request after which the daemon exits."),
    "extractor_command": Setting("claude-code, codex, gemini or a command. Empty: off."),
    "extractor_timeout": Setting("Seconds that one call to the extractor may take."),
    "extractor_call_size": Setting("Characters of dialogue in one call.", bounds=(2_000, 400_000)),
    "extractor_skills": Setting(
        "Send it commands, to write skills. Ask: only with `mind extract`.",
        choices=("ask", "on", "off"),
    ),
    "check_timeout": Setting("Seconds that a check's command may take."),
    "stale_after_days": Setting("Days without support after which a fact is stale.", True),
    "weak_expiry_days": Setting("Days after which an unreviewed weak card expires.", True),
    "theme": Setting("The console's colours.", choices=("dark", "light", "terminal")),
}


@dataclass(frozen=True)
class Config:
    home: Path
    semantic: bool = True
    daemon: bool = True
    capture: bool = True
    inject: bool = True
    episodes: bool = True
    budget: int = 4096
    model: str = "paraphrase-multilingual-MiniLM-L12-v2"
    nli_model: str = "cross-encoder/nli-deberta-v3-xsmall"
    trace_days: int = 30
    idle_minutes: int = 30
    extractor_command: str = ""
    extractor_timeout: int = 600
    extractor_call_size: int = 64_000
    extractor_skills: str = "ask"
    check_timeout: int = 120
    stale_after_days: int = 90
    weak_expiry_days: int = 14
    theme: str = "dark"
    keys: Mapping[str, str] = field(default_factory=dict)
    """A binding's id to its keys."""
    projects: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    """Overrides, under a project's folder, remote, name or UUID."""
    environment: Mapping[str, bool] = field(default_factory=dict)
    """The switches that `MIND_*` variables set. They outrank the file."""
    tables: Mapping[str, str] = field(default_factory=dict)
    """For each setting that one of `projects` decided, that table's key."""

    def for_project(self, project: Project | None) -> "Config":
        return self.for_path(project.root, project) if project else self

    def about(self, setting: str) -> "Config":
        """With only the tables that give it. Pauses make many, and each costs disk reads."""
        return replace(self, projects={k: t for k, t in self.projects.items() if setting in t})

    def for_path(
        self, path: str, project: Project | None = None, remote: str | None = None
    ) -> "Config":
        """The settings in a folder. A table under a name or UUID needs the folder's `project`."""
        if not self.projects:
            return self
        from mind_tui.config_tables import Coverage

        decided = Coverage(self.projects, path, project, remote).deciding(self.projects)
        tables = {name: key for name, key in decided.items() if name not in self.environment}
        values: dict[str, Any] = {name: self.projects[key][name] for name, key in tables.items()}
        return replace(self, tables=tables, **values)

    def beside(self, other: "Config") -> "Config":
        """With any pause that a table puts on another folder of the same session."""
        held = {s: other.tables[s] for s in PAUSABLE if s in other.tables and not getattr(other, s)}
        off: dict[str, Any] = dict.fromkeys(held, False)
        return replace(self, tables={**self.tables, **held}, **off)

    def on_request(self) -> "Config":
        """What is asked for outranks a general pause of capture, but not a table's."""
        return replace(self, capture=True, environment={})

    def paused_by(self, switch: str) -> str | None:
        """The table's key, the variable or `EVERYWHERE`. None if the switch is on."""
        if getattr(self, switch):
            return None
        general = f"MIND_{switch.upper()}" if switch in self.environment else EVERYWHERE
        return self.tables.get(switch, general)


def load(home: str | Path, environ: Mapping[str, str] | None = None) -> Config:
    path = Path(home) / FILE
    table = _read(path)
    environment = _switches(os.environ if environ is None else environ)
    try:
        keys = _bindings(table.pop("keys", {}))
        projects = {
            name: {
                key: checked(key, value, project=name)
                for key, value in _table(f"projects.{name}", values).items()
            }
            for name, values in _table("projects", table.pop("projects", {})).items()
        }
        values: dict[str, Any] = {key: checked(key, value) for key, value in table.items()}
    except MindError as error:
        raise MindError(f"{path}: {error}") from None
    values.update(environment)
    return Config(Path(home), keys=keys, projects=projects, environment=environment, **values)


def checked(key: str, value: object, project: str | None = None) -> Value:
    """The value in its setting's type. Text such as `off` or `4096` is read as it is meant."""
    where = f"`{key}`" + (f" of project {project!r}" if project else "")
    if key not in SETTINGS:
        from difflib import get_close_matches

        near = get_close_matches(key, SETTINGS, n=1)
        hint = f"Did you mean `{near[0]}`?" if near else f"The settings: {', '.join(SETTINGS)}."
        raise MindError(f"{where} is not a setting. {hint}")
    setting, default = SETTINGS[key], getattr(Config, key)
    word = str(value).strip().strip("\"'").lower()
    if project and not setting.per_project:
        raise MindError(f"{where} cannot be set for one project.")
    if isinstance(default, bool):
        if word in _ON + _OFF:
            return word in _ON
        expected = "on or off"
    elif isinstance(default, int):
        low, high = setting.bounds
        if word.isascii() and word.isdigit() and len(word) < 10 and low <= int(word) <= high:
            return int(word)
        expected = f"a whole number from {low} to {high:,}"
    elif setting.choices:
        if word in setting.choices:
            return word
        expected = f"one of {', '.join(setting.choices)}"
    elif isinstance(value, str):
        return value.strip() or str(default)
    else:
        expected = "text in quotes"
    raise MindError(f"{where} must be {expected}, not {value!r}.")


def text_of(path: Path) -> str:
    """Empty if there is no file."""
    if not os.path.exists(path):
        return ""
    from mind_tui.files.text import read_text

    return read_text(path, LARGEST_FILE)


def _read(path: Path) -> dict[str, Any]:
    if not (text := text_of(path)):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise invalid(path, text, error) from None


def invalid(path: Path, text: str, error: Exception) -> MindError:
    """TOML has no bare words, so `episodes = off` is the likeliest slip: show how to write it."""
    import re

    bare = r"^[ \t]*(\w+)[ \t]*=[ \t]*(?!(?:true|false)\b)([A-Za-z][\w./-]*)[ \t]*(?:#.*)?\r?$"
    slip = re.search(bare, text, re.MULTILINE)
    hint = f' A word needs quotes: write `{slip[1]} = "{slip[2]}"`.' if slip else ""
    return MindError(f"{path} is not valid TOML: {error}.{hint}")


def _table(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise MindError(f"`{name}` must be a table, as in [{name}].")
    return value


def _bindings(table: object, prefix: str = "") -> dict[str, str]:
    """TOML reads `review.accept = "y"` as nested tables; the ids are wanted flat."""
    flat: dict[str, str] = {}
    for name, value in _table("keys", table).items():
        if isinstance(value, dict):
            flat.update(_bindings(value, f"{prefix}{name}."))
        elif isinstance(value, str) and value.strip():
            flat[prefix + name] = value
        else:
            raise MindError(f'`keys.{prefix}{name}` must name keys, as in "y" or "y,ctrl+y".')
    return flat


def _switches(environ: Mapping[str, str]) -> dict[str, bool]:
    found = {}
    for name in SWITCHES:
        variable = f"MIND_{name.upper()}"
        if word := environ.get(variable, "").strip().lower():
            if word not in _ON + _OFF:
                raise MindError(f"{variable} must be on or off, not {word!r}.")
            found[name] = word in _ON
    return found
