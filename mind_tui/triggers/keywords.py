"""The words under which triggers are filed, so that a tool call looks at few of them."""

import re
import shlex

from mind_tui.domain.triggers import ToolCall, Trigger, TriggerKind
from mind_tui.shell import commands

ALWAYS = ""
"""Under this are filed the triggers that need no word."""


def tokens(text: str) -> list[str]:
    """Runs of Latin letters and digits, and every other letter by itself."""
    return re.findall(r"[a-z0-9]+|[^\W_]", text.casefold())


def message_parts(message: str) -> list[list[str]]:
    """The tokens between its gaps: `…`, `...`, `*`, `<name>`, or a lone N or X."""
    parts = re.split(r"…|\.\.\.|\*|<[\w -]{1,30}>|\b[NX]\b", message)
    return list(filter(None, map(tokens, parts)))


def unwrapped(step: commands.Step) -> commands.Step:
    """The same for `./deploy.sh` and `sudo bash deploy.sh`."""
    from mind_tui.shell.invocations import forms_of

    return commands.main_step(shlex.join(forms_of(step.words)[-1])) or step


def keywords_of(call: ToolCall) -> set[str]:
    said = [call.command, *call.read, *call.changed, *call.missing]
    results = commands.results(call.command, call.exit_code, call.output)
    said += [step.purpose for step, _ in results]
    if not all(passed for _, passed in results):
        said += [call.output, f"exit code {call.exit_code}"]
    return {ALWAYS, *tokens(" ".join(said)), *[TriggerKind.ASTRAY] * call.is_astray}


def needed_by(trigger: Trigger) -> list[list[str]]:
    """For each way in which it can be met, words that are all among the call's keywords."""
    if trigger.paths:
        from mind_tui.language.globs import alternatives

        wanted = [pattern for pattern in trigger.paths if not pattern.startswith("!")]
        forms = [form for pattern in wanted or ["**"] for form in alternatives(pattern)]
        return [_whole_words(form) for form in forms]
    if trigger.message:
        return [[token for part in message_parts(trigger.message) for token in part]]
    if step := commands.main_step(trigger.command):
        return [tokens(unwrapped(step).key)]
    return [[trigger.job or trigger.kind]]


def _whole_words(pattern: str) -> list[str]:
    """Beside a wildcard, letters are only a part of some word."""
    pieces = re.findall(r"[a-z0-9*?]+|[^\W_]", re.sub(r"\[[^/\[]*\]", "*", pattern.casefold()))
    return [piece for piece in pieces if "*" not in piece and "?" not in piece]
