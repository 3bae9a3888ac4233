"""The demo's skills. Their trials really run, with a shell script where a model would be."""

import shlex
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mind_tui.background import finish
from mind_tui.demo.week import Week
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import HUMAN, Actor, Item
from mind_tui.domain.skills import SkillContent, Task
from mind_tui.domain.work import Event, Role
from mind_tui.mind import Mind
from mind_tui.skills.content import from_body
from mind_tui.skills.trials import TrialPlan

_WORKERS = 3
_GENERATE, _VERIFY = "./scripts/client.sh", "./scripts/contract.sh"
_FIELDS = "sed -n 's/^  \\([a-z_]*\\): .*/\\1/p' openapi.yaml"
_PROJECT = {
    "openapi.yaml": "Order:\n  id: integer\n",
    "client/fields.txt": "id\n",
    "CHANGELOG.md": "# Changes\n",
    _GENERATE: f"#!/bin/sh\nmkdir -p client\n{_FIELDS} > client/fields.txt\n",
    _VERIFY: f"#!/bin/sh\n{_FIELDS} | diff - client/fields.txt\n",
}

RUNNER = """\
# Does the plain part of the request, then whatever the numbered steps of a skill say.
read -r verb field rest
case $verb in
  Add) echo "  $field: string" >> openapi.yaml && echo "Added $field to openapi.yaml." ;;
  Document) echo "$field" >> NOTES.md && echo "Documented $field." ;;
esac
for skill in .agents/skills/*/SKILL.md; do
  [ -f "$skill" ] || continue
  echo "Following $skill"
  sed -n 's/^[0-9]*\\. Run `\\(.*\\)`.*/\\1/p' "$skill" | sh -v
done
exit 0
"""
_NEW_FIELDS = ("coupon", "currency", "locale", "gift_note", "tax_id", "channel")
_CLEAN_SLATE = (
    "when-the-client-is-stale",
    "Use when generated files look out of date.",
    f"1. Run `rm -rf client`.\n2. Run `sed -i.bak '3,$d' openapi.yaml`.\n3. Run `{_GENERATE}`.",
)
_CHANGELOG = SkillContent(
    "after-a-schema-change",
    "Use after changing the Order schema.",
    "1. Run `tail -1 openapi.yaml >> CHANGELOG.md`.",
)
_LESSON = "Before a release, run `git fetch --tags`, or the version comes out as 0.0.0."


@contextmanager
def told(mind: Mind, week: Week, live: bool = False) -> Iterator[None]:
    """One skill that helps, one that harms, one active though unproven, and one untried.

    With `live`, the two long trials run while the console is already open.
    """
    plans, leaving = _set_the_scene(mind, week), threading.Event()

    def try_them() -> None:
        for plan in plans:
            mind.skills.trials.run(plan, HUMAN, workers=_WORKERS, cancelled=leaving.is_set)

    with ThreadPoolExecutor(1) as pool:
        trying = pool.submit(try_them)
        pool.submit(mind.store.db.close)
        try:
            if not live:
                trying.result()
            yield
        finally:
            leaving.set()
    trying.result()  # a failure behind the console is not lost


def _set_the_scene(mind: Mind, week: Week) -> list[TrialPlan]:
    root, skills = Path(week.shop.root), mind.skills
    for name, text in _PROJECT.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
        (root / name).chmod(0o755 if name.endswith(".sh") else 0o644)
    script = root.with_name("runner.sh")
    script.write_text(RUNNER, encoding="utf-8")

    def plan(item: Item, file: str, fields: Sequence[str], *more: Task) -> TrialPlan:
        tasks = [
            Task(f"add-{field}", f"Add {field} to the Order schema", f"grep -q {field} {file}")
            for field in fields
        ]
        return skills.trials.plan(
            item, week.shop, [*tasks, *more], f"sh {shlex.quote(str(script))}"
        )

    for days_ago, field in ((5.6, "email"), (3.8, "phone"), (2.4, "status")):
        _session(mind, week, days_ago, field)
    finish(mind)
    (mined,) = mind.beliefs.find("is:skill openapi.yaml", week.shop)
    clearer = replace(
        from_body(mined.body),
        name="after-editing-openapi",
        trigger="Use after changing openapi.yaml: the client is generated from it.",
    )
    mined = skills.edit(mined.id, HUMAN, clearer, "say why")
    risky = skills.propose(*_CLEAN_SLATE, week.shop, Actor("codex"))
    skills.propose_lesson(_LESSON, week.shop, Actor("claude-code"))

    cheap = skills.add(_CHANGELOG, week.shop.id, HUMAN, channel="console")
    skills.trials.run(plan(cheap, "CHANGELOG.md", _NEW_FIELDS[:2]), HUMAN, workers=_WORKERS)
    skills.activate(cheap.id, HUMAN, "one harmless line, and easy to retire")

    documented = Task("docs-only", "Document id in the notes", "grep -q id NOTES.md")
    return [
        plan(mined, "client/fields.txt", _NEW_FIELDS, documented),
        plan(risky, "openapi.yaml", _NEW_FIELDS),
    ]


def _session(mind: Mind, week: Week, days_ago: float, field: str) -> None:
    start = week.now - days_ago * DAY
    blank = Event("codex", f"schema-{field}", "", start, Role.TOOL, "", week.shop.root, "shell")
    steps = (
        replace(blank, role=Role.HUMAN, tool=None, text=f"Add {field} to the Order schema"),
        replace(blank, tool="edit", files=("openapi.yaml",)),
        replace(blank, command=_VERIFY, exit_code=1, text=f"2d1\n< {field}"),
        replace(blank, command="ls scripts", exit_code=0, text="client.sh contract.sh"),
        replace(blank, command=_GENERATE, exit_code=0),
        replace(blank, command=_VERIFY, exit_code=0),
        replace(blank, role=Role.AGENT, tool=None, text=f"Orders now have {field}."),
    )
    mind.capture.record(
        [replace(e, source=str(n), time=start + 30 * n) for n, e in enumerate(steps)]
    )
    mind.capture.close_session(blank.client, blank.session)
