"""Mind as it lives through the month: behind its hooks, and reviewed each evening."""

import json
import os
import random
import sqlite3
import sys
import tempfile
import warnings
from contextlib import closing
from pathlib import Path

from benchmarks.month.reviewer import Decision, decide
from benchmarks.month.script import CLIENTS, Command, Edit, Prompt, Reply, Step
from mind_tui import Mind, config
from mind_tui.background import finish
from mind_tui.domain.items import HUMAN, Kind
from mind_tui.domain.review import Proposal, Resolution, Seen
from mind_tui.hook import main as hook
from mind_tui.hook.standalone import Standalone


def warm_up(home: Path) -> None:
    """Load what a hook needs before forking, or imports would take nine tenths of the month."""
    with Mind.open(home, project=home) as mind:
        mind.beliefs.verdicts.remember(Proposal("Always warm up.", mind.own_project().id), HUMAN)
    given = {"session_id": "s", "cwd": str(home), "prompt": "warm up with password=hunter22"}
    given |= {"tool_name": "Bash", "tool_use_id": "c", "last_assistant_message": "All tests pass."}
    for client in CLIENTS:
        for event in ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"):
            payload = {**given, "hook_event_name": event, "tool_input": {"command": "make test"}}
            alone = Standalone(str(home), json.dumps(payload).encode(), [client, "1.0", "", ""])
            alone.finish(lambda reply: None)


class HookedMind:
    def __init__(self, home: Path, budget: int, seed: int) -> None:
        self.home = home
        home.mkdir(mode=0o700)
        (home / config.FILE).write_text(f"budget = {budget}\n")
        self._chance = random.Random(seed)
        self._calls = 0
        warm_up(home.with_name("warm-up"))
        self.verdicts: list[str] = []

    def start(self, client: str, session: str, folder: Path) -> str:
        self._origin = client, session, folder
        self._transcript = self.home.parent / "rollout.jsonl"
        return self._hook("SessionStart", source="startup")

    def step(self, step: Step) -> str:
        """Send what the session's client would send. Returns the context that came back."""
        codex = self._origin[0] == "codex"
        self._calls += 1
        call = f"call_{self._calls}"
        match step:
            case Prompt(text):
                return self._hook("UserPromptSubmit", prompt=text)
            case Reply(text):
                return self._hook("Stop", last_assistant_message=text)
            case Edit(path) if codex:
                patch = f"*** Begin Patch\n*** Update File: {path}\n*** End Patch"
                return self._tool(call, "apply_patch", {"command": patch}, tool_response="Success.")
            case Edit(path):
                edited = {"file_path": str(self._origin[2] / path)}
                return self._tool(call, "Edit", edited, tool_response={})
            case Command(line, code, output) if codex:
                done = {"type": "item_completed", "item": {"id": call, "exit_code": code}}
                self._transcript.write_text(json.dumps({"type": "event_msg", "payload": done}))
                return self._tool(call, "Bash", {"command": line}, tool_response=output)
            case Command(line, 0, output):
                response = {"stdout": output, "stderr": "", "interrupted": False}
                return self._tool(call, "Bash", {"command": line}, tool_response=response)
            case Command(line, code, output):
                error = f"Exit code {code}\n{output}"
                return self._tool(call, "Bash", {"command": line}, "Failure", error=error)

    def end(self) -> None:
        self._hook("SessionEnd", reason="other")
        with self._open() as mind:
            finish(mind)

    def remember(self, text: str, folder: Path) -> None:
        with self._open(folder) as mind:
            fact = Proposal(text, mind.own_project().id, Kind.OBSERVATION)
            item = mind.beliefs.verdicts.remember(fact, HUMAN)
            mind.beliefs.verdicts.accept(item.id, HUMAN, anyway="I read the file")

    def review(self) -> int:
        """Clear the main view, top card first. Returns how many cards that took."""
        cards = 0
        with self._open() as mind:
            beliefs = mind.beliefs
            while queue := beliefs.find("is:review is:belief", None, everywhere=True, limit=1):
                card = beliefs.card(queue[0].id)
                decision, seen = decide(card, self._chance), Seen.of(card.item)
                if decision in (Decision.ACCEPT, Decision.ACCEPT_ANYWAY):
                    reason = "sounds right" if decision is Decision.ACCEPT_ANYWAY else ""
                    settle = Resolution.SUPERSEDE if card.conflicts else None
                    beliefs.verdicts.accept(seen, HUMAN, reason, settle)
                else:
                    (
                        beliefs.verdicts.reject
                        if decision is Decision.REJECT
                        else beliefs.verdicts.retire
                    )(seen, HUMAN)
                against = "".join(f" (conflicts with {other.id})" for other in card.conflicts)
                self.verdicts.append(
                    f"{decision.name.lower()} {seen.id}: {card.item.text}{against}"
                )
                cards += 1
                assert cards < 1000, f"{seen.id} does not leave the queue"
            for skill in beliefs.find("is:review is:skill", None, everywhere=True):
                beliefs.verdicts.reject(skill.id, HUMAN)
                self.verdicts.append(f"reject {skill.id}: {skill.text}")
                cards += 1
            finish(mind)
        return cards

    def size(self) -> int:
        """Beliefs and pieces of evidence."""
        with closing(sqlite3.connect(self.home / "mind.db")) as store:
            sql = "SELECT (SELECT count(*) FROM items) + (SELECT count(*) FROM evidence)"
            return int(store.execute(sql).fetchone()[0])

    def _open(self, folder: Path | None = None) -> Mind:
        return Mind.open(self.home, project=folder)

    def _tool(self, call: str, name: str, given: object, how: str = "", **result: object) -> str:
        fields = {"tool_name": name, "tool_input": given, "tool_use_id": call, **result}
        return self._hook(f"PostToolUse{how}", **fields)

    def _hook(self, event: str, **fields: object) -> str:
        """`mind-hook` in a forked process, which inherits the month's clock and no connection."""
        client, session, folder = self._origin
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(folder), **fields}
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
            stdin.write(json.dumps({**payload, "transcript_path": str(self._transcript)}).encode())
            stdin.seek(0)
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child = os.fork()
            if child == 0:
                os.dup2(stdin.fileno(), 0)
                os.dup2(stdout.fileno(), 1)
                sys.argv = ["mind-hook", client, "--home", str(self.home)]
                hook.main()
            assert os.waitpid(child, 0)[1] == 0
            stdout.seek(0)
            reply = json.loads(stdout.read() or "{}")
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))
