"""What a shell line does, and what its exit code does and does not prove."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from mind_tui.shell import parser
from mind_tui.shell.programs import Purpose, operands, program_of, purpose_of, task_of

__all__ = [
    "Purpose",
    "Step",
    "is_destructive",
    "launched",
    "main_step",
    "normal_form",
    "purpose",
    "results",
    "steps",
    "trusted_exit_code",
    "uses_network",
]

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = frozenset({"{", "do", "then", "else", "time", "nohup", "exec", "env", "nice"})
_CONDITIONS = frozenset({"if", "elif", "while", "until", "!"})
_LAUNCHERS = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch|rye|pixi) run|(?:bundle|pnpm|npm|yarn|mise) (?:exec|dlx)"
    r"|python[\d.]* -m|npx|bunx|uvx|sudo|xargs|xvfb-run)(?= )"
)
_RANK = [
    *(Purpose.TEST, Purpose.BUILD, Purpose.LINT, Purpose.FORMAT, Purpose.OTHER),
    *(Purpose.INSTALL, Purpose.VCS, Purpose.EDIT, Purpose.LOOK, Purpose.SHELL),
]

_DESTRUCTIVE = re.compile(
    r"(?:rm|rmdir|shred|dd|mkfs\S*|truncate|kill|pkill|killall|dropdb|reboot|shutdown)(?: |$)"
    r"|(?:chmod|chown) .*-R|find .*(?:-delete|-exec rm)|rsync .*--delete"
    r"|git(?= )(?:.* (?:clean|restore|stash (?:drop|clear))|(?>.*? reset ).*--hard"
    r"|(?>.*? checkout )(?:.* )?(?:--|\.|-f)(?: |$)|(?>.*? branch ).*-D"
    r"|(?>.*? push ).*(?:--force|-f\b|--delete))"
    r"|(?:docker|podman) (?:.*\b(?:rm|rmi|prune)|(?>.*?\bdown ).*-v)\b"
    r"|(?:kubectl|helm|gh|aws|gcloud) .*"
    r"\b(?:delete|uninstall|rm)\b|(?:terraform|pulumi) (?:destroy|apply|up)"
    r"|.*\b(?i:drop (?:table|database|schema)|delete from|truncate table|flushall"
    r"|db:(?:drop|reset)|migrate reset)\b"
)
_ASKS_ONLY = re.compile(
    r".* --(?:help|version|get)\b"
    r"|\S+ (?:\S+ )?(?:view|diff|list|ls|ps|status|logs|show|doc|get)(?: |$)"
    r"|git config (?:-\S+ )*\w\S*$|gh api (?!.*(?<!\S)(?:-[XfF]|--method|--(?:raw-)?field|--input))"
)
_NETWORK = re.compile(
    r"(?:curl|wget|ssh|scp|sftp|rsync|nc|ping|gh|glab|aws|gcloud|az|kubectl|helm|terraform|twine"
    r"|vercel|fly|flyctl|heroku|netlify)(?: |$)|git (?:.* )?(?:push|pull|fetch|clone|ls-remote)\b"
    r"|(?:docker|podman) (?:pull|push|login)|\S+ (?:run )?(?:publish|deploy)\b"
)


@dataclass(frozen=True)
class Step:
    """One simple command of a line."""

    words: tuple[str, ...]
    """As run, without redirections, variable assignments and time limits."""
    core: tuple[str, ...]
    """The same without launchers: `pytest -x` for `uv run pytest -x`."""
    purpose: Purpose
    then: str
    """The operator that follows, or nothing."""
    tested: bool = False
    """It is the condition of an `if` or a `while`, or negated."""
    env: tuple[str, ...] = ()
    """The `NAME=value` settings before it, and those exported earlier in the line."""
    folder: str = ""
    """Where an earlier `cd` in the line took it."""

    @cached_property
    def text(self) -> str:
        return " ".join(
            w if re.fullmatch(r"[\w@%+=:,./*~-]+", w) else shlex.quote(w) for w in self.words
        )

    @property
    def program(self) -> str:
        return program_of(self.core)

    @property
    def only_asks(self) -> bool:
        """It reads or enquires, so its exit code is an answer and no judgement of the work."""
        return self.purpose is Purpose.LOOK or bool(_ASKS_ONLY.match(_flat(self)))

    @property
    def changes_code(self) -> bool:
        """Tidying up with `rm` or `mkdir` neither repairs a failure nor spoils a pass."""
        tidies = self.program in ("rm", "rmdir", "mkdir", "touch", "chmod")
        return self.purpose is Purpose.EDIT and not tidies

    @cached_property
    def key(self) -> str:
        """The program and its task: the same for `go test ./...` and `go test -run X ./cmd`."""
        task = task_of(self.core)
        if self.program in ("git", "ruff", "biome", "gh"):
            task = "".join(operands(self.core)[:1])
        elif re.fullmatch(r"(ba|z)?sh|python[\d.]*|node|ruby|php", self.program):
            task = "".join(operands(self.core)[:1]).removeprefix("./")
        return f"{self.program} {task}".strip()

    @property
    def head(self) -> str:
        """The launcher, the program and its task, without the arguments of this one run."""
        last = self.key.rpartition(" ")[2]
        ends = (at for at, word in enumerate(self.words, 1) if word.endswith(last))
        return " ".join(self.words[: next(ends, len(self.words))])


@lru_cache(maxsize=512)
def steps(line: str) -> tuple[Step, ...]:
    """The simple commands of a line, looking inside `bash -c '...'`."""
    found: list[Step] = []
    exported: tuple[str, ...] = ()
    folder = ""
    for simple in parser.split(line):
        words, tested = _bare(simple.words)
        if len(words) == 3 and re.fullmatch(r"(ba|z)?sh -l?c", f"{program_of(words)} {words[1]}"):
            *inner, last = steps(words[2]) or (Step((), (), Purpose.SHELL, ""),)
            found += [*inner, replace(last, then=simple.then)]
            continue
        core = launched(words)
        aim = purpose_of(core)
        if simple.writes and aim in (Purpose.LOOK, Purpose.SHELL):
            aim = Purpose.EDIT
        env = tuple(filter(_ASSIGNMENT.match, simple.words[: len(simple.words) - len(words)]))
        found.append(Step(words, core, aim, simple.then, tested, exported + env, folder))
        if words[:1] == ("export",):
            exported += tuple(filter(_ASSIGNMENT.match, words))
        elif words[:1] in (("cd",), ("pushd",)):
            folder = posixpath.normpath(posixpath.join(folder, words[-1] if words[1:] else "~"))
    return tuple(found)


def main_step(line: str) -> Step | None:
    """The command that the line is run for: `pytest` in `cd api && pytest | tail`."""
    found = steps(line)
    heads = [step for at, step in enumerate(found) if at == 0 or found[at - 1].then != "|"]
    return min(heads, key=lambda step: _RANK.index(step.purpose), default=None)


def purpose(line: str) -> Purpose:
    step = main_step(line)
    return step.purpose if step else Purpose.SHELL


def normal_form(line: str) -> str:
    """The line without what only frames it: `cd`, `echo`, redirections and output filters."""
    found = steps(line)
    kept = [
        step.text
        for at, step in enumerate(found)
        if step.purpose is not Purpose.SHELL and (at == 0 or found[at - 1].then != "|")
    ]
    return " && ".join(kept)


def results(line: str, exit_code: int | None, output: str = "") -> list[tuple[Step, bool | None]]:
    """For each step, whether the line's exit code shows that it passed; None if it cannot."""
    found = steps(line)
    shown = _shown(found) if exit_code is not None else []
    if exit_code:
        # A failed chain does not say which link broke, unless only one of them does any work.
        suspects = [at for at in shown if found[at].purpose is not Purpose.SHELL]
        shown = suspects if len(suspects) == 1 else []
    else:
        shown = [at for at in shown if not _tested_nothing(found[at], output)]
    passed = dict.fromkeys(shown, exit_code == 0)
    return [(step, passed.get(at)) for at, step in enumerate(found)]


def trusted_exit_code(line: str, exit_code: int | None, output: str = "") -> int | None:
    """The exit code, or None if it proves nothing of the main step.

    It may be another step's (`pytest | tail`, `make || true`), or a pass with no test run.
    """
    found, main = steps(line), main_step(line)
    if exit_code == 0 and main and _tested_nothing(main, output):
        return None
    return exit_code if any(found[at] is main for at in _shown(found)) else None


def is_destructive(line: str) -> bool:
    """Whether it may delete or overwrite something. For warnings: never a sandbox."""
    return any("sudo" in step.words or _DESTRUCTIVE.match(_flat(step)) for step in steps(line))


def uses_network(line: str) -> bool:
    """Whether it is known to reach another machine. For warnings: never a sandbox."""
    return any(
        step.purpose is Purpose.INSTALL or _NETWORK.match(_flat(step)) for step in steps(line)
    )


def _tested_nothing(step: Step, output: str) -> bool:
    if step.purpose is not Purpose.TEST:
        return False
    from mind_tui.shell.runner_output import ran_no_tests  # most hooks are spared its patterns

    return ran_no_tests(output)


def _flat(step: Step) -> str:
    return " ".join((step.program, *step.core[1:]))[:500]


def _shown(found: Sequence[Step]) -> list[int]:
    """The steps whose failure would have become the line's."""
    options = " ".join(" ".join(step.words[1:]) for step in found if step.program == "set")
    carries = {"&&", ""}
    if "pipefail" in options:
        carries.add("|")
    if re.search(r"(?:^| )-[a-z]*e|errexit", options):
        carries.add(";")
    shown = []
    for at in reversed(range(len(found))):
        step = found[at]
        if step.then in carries and not step.tested:
            # After `a || b`, success may mean that b never ran.
            if at == 0 or found[at - 1].then != "||":
                shown.append(at)
        elif step.then != "|":
            break
    return shown


def _bare(words: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
    at, tested = 0, False
    while at < len(words):
        word = words[at]
        if word in ("timeout", "gtimeout") or words[at : at + 2] == ("nice", "-n"):
            numbers = (n for n, near in enumerate(words[at : at + 8], at) if near[:1].isdigit())
            at = next(numbers, at)
        elif word in _CONDITIONS:
            tested = True
        elif word not in _KEYWORDS and not _ASSIGNMENT.match(word):
            break
        at += 1
    return words[at:], tested


def launched(words: tuple[str, ...]) -> tuple[str, ...]:
    """Without launchers: `pytest -x` for `uv run pytest -x`."""
    while match := _LAUNCHERS.match(" ".join((program_of(words), *words[1:3]))):
        rest = words[match[0].count(" ") + 1 :]
        while rest and rest[0].startswith("-"):
            rest = rest[2 if rest[0] in ("--with", "--extra", "--group", "--python") else 1 :]
        if not rest:
            break
        words = rest
    return words
