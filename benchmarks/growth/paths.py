"""The whole ways that text takes through Mind, since a loop can be quadratic as well."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from benchmarks.growth.texts import RUNS, Text
from mind_tui import Mind, background
from mind_tui.domain.items import HUMAN
from mind_tui.domain.review import Proposal
from mind_tui.errors import MindError
from mind_tui.hook.handler import HookCall, HookHandler
from mind_tui.language.globs import covers
from mind_tui.redaction import redact
from mind_tui.shell import commands
from mind_tui.society import symbols
from mind_tui.transfer.importing.importer import import_paths

_TOKENS = ["always use pnpm ", "Never push. ", "ok, ", "please ", "no, and ", "A.", "src/a.py "]
_TOKENS += ["- Use tabs\n", "> ", "# a\n", "```\n", "`a` ", "<a>", "<a>x</a>\n", "{a,b}", "**/"]
_TOKENS += ["error: a\n", "FAILED a::b\n", "a && ", "a | ", "$(", "<<A\n", "sudo ", "password "]
_TOKENS += [" timeout", "; cd a", "; export A=1", "; pytest"]
_TOKENS += ["- Never use tool¤ in `m¤.py`.\n", "name_¤ ", "<t¤>"]
TEXTS = [Text("Always run ", run, " before a commit.") for run in (*RUNS, *_TOKENS)]


class Paths:
    """Each on a store of its own, which holds one rule."""

    def __init__(self, folder: Path) -> None:
        self._repo = folder / "shop"
        self._repo.mkdir()
        self._mind = Mind.open(folder / "mind", project=self._repo, environ={"MIND_DAEMON": "off"})
        self._numbers = count()
        self.remember("Always use pnpm.")

    def prompt(self, text: str) -> None:
        self._hook("UserPromptSubmit", prompt=text)

    def tool_result(self, text: str) -> None:
        tool = {"tool_name": "Bash", "tool_use_id": "1", "tool_input": {"command": text}}
        self._hook("PostToolUseFailure", error=f"Exit code 1\n{text}", **tool)

    def history(self, text: str) -> None:
        common = {"session": str(next(self._numbers)), "time": "2026-01-05T10:00:00Z"}
        events = [
            {"role": "human", "text": text},
            {"role": "tool", "text": text, "command": "make test", "exit_code": 1},
            {"role": "tool", "text": "", "command": text, "exit_code": 0},
            {"role": "agent", "text": text},
        ]
        lines = (json.dumps({"id": str(n), **common, **one}) for n, one in enumerate(events))
        self._import(f"{common['session']}.jsonl", "\n".join(lines))
        background.finish(self._mind)

    def instructions(self, text: str) -> None:
        self._import("AGENTS.md", f"# Rules\n\n- {text}\n\n{text}\n")

    def remember(self, text: str) -> None:
        with suppress(MindError):
            self._mind.beliefs.verdicts.remember(Proposal(text, self._mind.own_project().id), HUMAN)
        background.finish(self._mind)

    def search(self, text: str) -> None:
        with suppress(MindError):
            self._mind.search(text)

    def context(self, text: str) -> None:
        with suppress(MindError):
            self._mind.context(text)

    def redaction(self, text: str) -> None:
        redact(text)

    def shell(self, text: str) -> None:
        text = text.removeprefix("Always run ")
        commands.normal_form(text)
        commands.results(text, 1, text)
        commands.is_destructive(text)

    def globs(self, text: str) -> None:
        covers([text[:300]], ["src/a.py"])  # the longest that a belief takes
        covers(["*a*a*a*/**/*b"], [text])
        symbols.matches(symbols.parse_symbol("*a*a*[a]*b"), symbols.parse_action("", [text]))

    def _hook(self, name: str, **fields: object) -> None:
        session = {"session_id": str(next(self._numbers)), "cwd": str(self._repo)}
        payload = json.dumps({"hook_event_name": name, **session, **fields}).encode()
        visit = HookHandler(
            self._mind.config, HookCall("claude-code", payload, time.time(), None, None)
        )
        assert not visit.needs_store or "pnpm" in visit.answer(self._mind)

    def _import(self, name: str, content: str) -> None:
        (self._repo / name).write_text(content, encoding="utf-8")
        import_paths(self._mind, [self._repo / name], project=self._mind.own_project())


SIZES: list[tuple[str, Callable[[Paths, str], None], int]] = [
    ("Redaction", Paths.redaction, 5_000),
    ("A hook's prompt", Paths.prompt, 1_500),
    ("A hook's prompt, past what is kept", Paths.prompt, 20_000),
    ("A hook's tool result", Paths.tool_result, 20_000),
    ("Import and consolidate", Paths.history, 1_500),
    ("Import and consolidate, short messages", Paths.history, 190),
    ("An instruction file", Paths.instructions, 1_500),
    ("Remember and consolidate", Paths.remember, 390),
    ("Search", Paths.search, 5_000),
    ("Context", Paths.context, 5_000),
    ("Shell parsing", Paths.shell, 1_900),
    ("Glob matching", Paths.globs, 400),
]
"""With the smaller size in characters. Ten times that mostly stays within what is read."""
