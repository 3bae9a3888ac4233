"""How often a trial on real sessions calls a useless skill helpful, and finds one that helps.

    python -m benchmarks.live_trial [--trials N] [--through-hooks N] [--history TRANSCRIPTS]

The sessions are simulated; their arms, outcomes and verdicts come from Mind's own code. With
--through-hooks, that many trials go instead through the hook handler and a store, from the person's
start to the gate. With --history, real sessions supply the outcomes.
"""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from mind_tui import Mind, background
from mind_tui.domain.items import HUMAN
from mind_tui.domain.live_trials import Design, Enrolment, LiveTrial, SessionOutcome
from mind_tui.domain.skills import Arm, SkillContent, TrialVerdict
from mind_tui.domain.work import Outcome, Role, StoredEvent
from mind_tui.hook.handler import HookCall, HookHandler
from mind_tui.learning.trial_forecast import forecast
from mind_tui.learning.trial_outcomes import outcome_of
from mind_tui.skills import enrolment
from mind_tui.skills.content import from_body
from mind_tui.skills.live_results import ArmOutcomes, LiveResult, live_result, permutation_test
from mind_tui.store.events import Events
from mind_tui.store.models.work import EventRow
from mind_tui.transfer.importing.importer import import_paths

SKILL = SkillContent("ship-parcel", "Use when asked to ship a parcel.", "1. Weigh it first.")
OFFLINE = {"MIND_SEMANTIC": "off", "MIND_DAEMON": "off"}


class Story(NamedTuple):
    """What happens in a session. Only some of it shows."""

    ends_broken: bool
    checks: bool
    corrected: bool
    instead: tuple[str, ...] | None = None
    """The commands that it runs in place of the work."""
    fails_first: bool = False
    lints: bool = False


class Step(NamedTuple):
    role: Role
    text: str = ""
    command: str | None = None
    """A tool's step without one is an edit."""
    exit_code: int | None = None


Share = Callable[[float], float]
"""Of sessions that go well, by how far through the trial they come."""
Effect = Callable[[Story, random.Random], Story]


def steady(share: float) -> Share:
    return lambda at: share


RATES: dict[str, Share] = {
    **{f"{p:.0%}": steady(p) for p in (0.1, 0.3, 0.5, 0.7, 0.9)},
    "rising": lambda at: 0.1 + 0.8 * at,
    "falling at once": lambda at: 0.9 if at < 0.5 else 0.1,
    "good and bad weeks": lambda at: 0.85 if int(at * 6) % 2 else 0.15,
}
CHECKED = (1.0, 0.6, 0.2)


def idles(*commands: str) -> Effect:
    """The worst case: it leaves the work undone, and no correction is recognised."""
    return lambda story, chance: story._replace(instead=commands, corrected=False)


USELESS: dict[str, Effect] = {
    "does nothing": lambda story, chance: story,
    "only runs the tests": lambda story, chance: story._replace(checks=True),
    "only skips the tests": lambda story, chance: story._replace(checks=False),
    "lints in place of testing": lambda story, chance: story._replace(checks=False, lints=True),
    "only talks": idles(),
    "only lints": idles("pnpm lint"),
    "only runs a script": idles("./look-busy.sh", "pytest"),
}


def mends(without: float, with_it: float) -> Effect:
    """A skill that raises the share of sessions that go well."""

    def effect(story: Story, chance: random.Random) -> Story:
        if story.ends_broken and chance.random() < (with_it - without) / (1 - without):
            return draw_story(1.0, float(story.checks), chance)
        return story

    return effect


def draw_story(goes_well: float, checked: float, chance: random.Random) -> Story:
    ends_broken = chance.random() >= goes_well
    corrected = chance.random() < (0.6 if ends_broken else 0.05)
    checks, fails_first = chance.random() < checked, chance.random() < 0.5
    return Story(ends_broken, checks, corrected, fails_first=fails_first)


def steps(story: Story) -> Iterator[Step]:
    """All that follows the prompt. The client always says that it has succeeded."""
    if story.instead is None:
        if story.checks and story.fails_first:
            yield Step(Role.TOOL, "1 failed", "pytest", 1)
        yield Step(Role.TOOL)
        if story.checks:
            report = "1 failed" if story.ends_broken else "3 passed"
            yield Step(Role.TOOL, report, "pytest", int(story.ends_broken))
    for command in story.instead or ["pnpm lint"] * story.lints:
        yield Step(Role.TOOL, "ok", command, 0)
    yield Step(Role.AGENT, "Done. All the tests pass.")
    yield Step(Role.HUMAN, "No, that is wrong." if story.corrected else "Now write the label.")


@cache
def outcome(story: Story) -> SessionOutcome:
    events = []
    for at, (role, text, command, code) in enumerate(steps(story), 1):
        files = ("parcel.py",) if role is Role.TOOL and not command else ()
        events.append(StoredEvent(at, 1, 1, 1, "", "", at, role, text, None, command, code, files))
    return outcome_of(events, 0)


def run_trial(sessions: int, session: Callable[[int, Arm], SessionOutcome]) -> LiveResult:
    arms = (enrolment.draw_arm() for _ in range(sessions))
    joined = (Enrolment(n, 1, "", "", 0, arm, "", session(n, arm)) for n, arm in enumerate(arms))
    return live_result(LiveTrial(1, 1, 1, "", Design(sessions), tuple(joined), 0, 1, False))


def simulate(
    effect: Effect, share: Share, checked: float, sessions: int, trials: int, seed: int = 0
) -> list[LiveResult]:
    chance = random.Random(seed)

    def session(number: int, arm: Arm) -> SessionOutcome:
        story = draw_story(share(number / sessions), checked, chance)
        return outcome(effect(story, chance) if arm is Arm.WITH else story)

    with patch.object(enrolment, "COIN", random.Random(f"arms {seed}")):
        return [run_trial(sessions, session) for _ in range(trials)]


def helped(results: Sequence[LiveResult]) -> float:
    return sum(each.verdict is TrialVerdict.HELPS for each in results) / len(results)


def helped_by_one_test(results: Sequence[LiveResult], unknown_is_good: bool) -> float:
    """The baseline: the same test, with one value for all that is unknown."""
    arms = (
        (r.treated.scorings[unknown_is_good], r.control.scorings[unknown_is_good]) for r in results
    )
    return sum(permutation_test(*scores) <= Design().alpha for scores in arms) / len(results)


def through_hooks(effect: Effect, share: Share, checked: float, seed: int) -> TrialVerdict:
    """A client whose work changes only if the hook's reply holds the skill."""
    chance, sessions = random.Random(seed), Design().sessions
    with (
        tempfile.TemporaryDirectory() as scratch,
        Mind.open(f"{scratch}/home", project=f"{scratch}/shop", environ=OFFLINE) as mind,
        patch.object(enrolment, "COIN", random.Random(f"arms {seed}")),
    ):
        Path(mind.folder).mkdir()
        item = mind.skills.add(SKILL, mind.own_project().id, HUMAN)
        mind.skills.live_trials.start(mind.skills.live_trials.plan(item), HUMAN)
        for number in range(sessions):
            hook = partial(_hook, mind, f"session-{number}")
            story = draw_story(share(number / sessions), checked, chance)
            if "on trial" in hook("UserPromptSubmit", prompt=f"Ship parcel {number}."):
                story = effect(story, chance)
            for at, step in enumerate(steps(story)):
                name, fields = _payload(step)
                hook(name, tool_use_id=f"call-{at}", **fields)
            hook("SessionEnd")
        background.finish(mind)
        result = mind.skills.gate(item).result
        assert result is not None, "the trial did not finish"
        return result.verdict


def _payload(step: Step) -> tuple[str, dict[str, object]]:
    if step.role is Role.HUMAN:
        return "UserPromptSubmit", {"prompt": step.text}
    if step.role is Role.AGENT:
        return "Stop", {"last_assistant_message": step.text}
    if step.exit_code is None:
        return "PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": "parcel.py"}}
    ran: dict[str, object] = {"tool_name": "Bash", "tool_input": {"command": step.command}}
    if step.exit_code:
        return "PostToolUseFailure", ran | {"error": f"Exit code 1\n{step.text}"}
    return "PostToolUse", ran | {"tool_response": {"stdout": step.text}}


def _hook(mind: Mind, session: str, name: str, **fields: object) -> str:
    payload = {"hook_event_name": name, "session_id": session, "cwd": mind.folder, **fields}
    call = HookCall("claude-code", json.dumps(payload).encode(), time.time(), mind.folder, None)
    handler = HookHandler(mind.config, call)
    return handler.answer(mind) if handler.needs_store else handler.silence


def report_useless(trials: int) -> None:
    """The worst of many settings is partly bad luck, so it is run again, larger and afresh."""
    settings = list(product(RATES, CHECKED, (20, 40)))
    print(f"A useless skill is called helpful, over {len(settings)} settings")
    for name, effect in USELESS.items():
        rows = []
        for seed, (rate, checked, size) in enumerate(settings):
            found = simulate(effect, RATES[rate], checked, size, trials, seed)
            alone = (helped_by_one_test(found, is_good) for is_good in (False, True))
            rows.append((helped(found), *alone))
        own, as_bad, as_good = zip(*rows, strict=True)
        rate, checked, size = settings[own.index(max(own))]
        again = helped(simulate(effect, RATES[rate], checked, size, 20 * trials, len(settings)))
        print(
            f"  {name}: mean {sum(own) / len(own):.1%}; worst {max(own):.1%} ({rate}, "
            f"{checked:.0%} checked, {size} sessions), run again {again:.1%}; worst with unknown "
            f"as bad {max(as_bad):.1%}, as good {max(as_good):.1%}"
        )


def report_power(trials: int) -> None:
    sizes = (10, 20, 40, 80)
    print(f"A skill that helps is called helpful, with {sizes} sessions")
    for (low, high), checked in product(((0.3, 0.9), (0.4, 0.7), (0.7, 0.9)), CHECKED[:2]):
        run = partial(simulate, mends(low, high), steady(low), checked)
        found = " ".join(f"{helped(run(size, trials)):4.0%}" for size in sizes)
        print(f"  {low:.0%} to {high:.0%}, {checked:4.0%} checked: {found}")


def report_history(transcripts: Path, trials: int) -> None:
    with tempfile.TemporaryDirectory() as home, Mind.open(home, environ=OFFLINE) as mind:
        import_paths(mind, [transcripts])
        for item in mind.beliefs.find("is:skill", None, everywhere=True):
            past = forecast(mind.store, item)
            print(f"{from_body(item.body).trigger}\n  {past.outline(Design())}")
            print(f"  {_tally([each.outcome for each in past.matched])}")
            for each in past.matched:
                print(f"    {' '.join(each.trigger.text.split())[:100]}")
        real, events = [], Events(mind.store)
        openings = {e.session_id: e for e in reversed(events.where(EventRow.role == Role.HUMAN))}
        for first in sorted(openings.values(), key=lambda event: event.time):
            later = EventRow.session_id == first.session_id, EventRow.time > first.time
            real.append(outcome_of(events.where(*later), first.time))
    print(f"Every session, from its first prompt: {_tally(real)}")
    chance, work = random.Random(0), tuple({piece for each in real for piece in each.work})
    flawless = SessionOutcome(Outcome.SUCCESS, False, False, work)
    for size, is_sham in product((20, 60), (True, False)):

        def session(start: int, is_sham: bool, number: int, arm: Arm) -> SessionOutcome:
            return real[start + number] if is_sham or arm is Arm.WITHOUT else flawless

        with patch.object(enrolment, "COIN", chance):
            starts = (chance.randrange(len(real) - size + 1) for _ in range(trials))
            found = [run_trial(size, partial(session, start, is_sham)) for start in starts]
        name = "a sham skill" if is_sham else "a flawless skill"
        print(f"  {size} sessions in a row, {name}: helps {helped(found):.1%}")


def _tally(outcomes: Sequence[SessionOutcome]) -> str:
    arm = ArmOutcomes(tuple(outcomes))
    ended = ", ".join(f"{arm.showing(each)} {each}" for each in Outcome)
    trouble = f"{arm.any_failed} had a failure, {arm.corrected} corrected"
    return f"{len(outcomes)} sessions: {ended}; {trouble}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="for each setting")
    parser.add_argument("--through-hooks", type=int, default=0, metavar="N")
    parser.add_argument("--history", type=Path, metavar="TRANSCRIPTS")
    arguments = parser.parse_args()
    if arguments.history:
        report_history(arguments.history, arguments.trials)
    elif arguments.through_hooks:
        skills = {"does nothing": USELESS["does nothing"], "30% to 90%": mends(0.3, 0.9)}
        for name, effect in skills.items():
            seeds = range(arguments.through_hooks)
            verdicts = Counter(str(through_hooks(effect, RATES["30%"], 1.0, n)) for n in seeds)
            print(f"{name}: {dict(verdicts)}")
    else:
        report_useless(arguments.trials)
        report_power(arguments.trials)


if __name__ == "__main__":
    main()
