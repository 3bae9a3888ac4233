"""Have the extractor read past history: say what that would send, then send it."""

import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from mind_tui import background, config
from mind_tui.admin import settings
from mind_tui.beliefs.authority import require_person
from mind_tui.domain.items import Actor
from mind_tui.domain.work import Project
from mind_tui.errors import MindError
from mind_tui.language.display import count
from mind_tui.learning.extractor.batches import batches
from mind_tui.learning.extractor.calls import call, call_for_skills, unpaused
from mind_tui.learning.extractor.changes import Effect
from mind_tui.learning.extractor.command import ExtractorCommand
from mind_tui.learning.extractor.presets import PRESETS, Preset
from mind_tui.learning.extractor.reply import ExtractorFailed
from mind_tui.learning.extractor.skill_request import due_routines, excerpt, packed
from mind_tui.mind import Mind
from mind_tui.store.dialogue import Dialogue
from mind_tui.store.projects import Projects
from mind_tui.store.write_lock import WriteThrottle

MOST_CALLS = 20
_MOST_NAMED = 4


@dataclass(frozen=True, slots=True)
class PlannedCall:
    project: str
    messages: tuple[int, ...]
    characters: int
    routines: tuple[int, ...] = ()
    """In place of messages: the mined routines for which it is to write skills."""

    @property
    def subject(self) -> str:
        noun = "skill" if self.routines else "message"
        return f"{count(len(self.routines or self.messages), noun)} in {self.project}"


@dataclass(frozen=True, slots=True)
class ExtractionPlan:
    calls: tuple[PlannedCall, ...]
    beyond_cap: tuple[PlannedCall, ...]
    paused: tuple[str, ...]
    """The projects whose unread messages stay here."""
    skills_setting: str = "ask"

    @property
    def messages(self) -> int:
        return sum(len(one.messages) for one in self.calls)

    @property
    def skills(self) -> int:
        return sum(len(one.routines) for one in self.calls)

    @property
    def characters(self) -> int:
        return sum(one.characters for one in self.calls)

    @property
    def projects(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(one.project for one in self.calls))

    def terms(self, setting: str, *, lending: bool = True) -> list[tuple[str, str]]:
        """What the person agrees to, as labels and sentences. `lending`: it turns it on."""
        dialogue = replace(self, calls=tuple(one for one in self.calls if one.messages))
        routines = replace(self, calls=tuple(one for one in self.calls if one.routines))
        what = (
            f"{count(self.messages, 'message')} of yours in {_named(dialogue.projects)}; the "
            f"client's turns around them ({dialogue.characters:,} characters in all); and the "
            "cards there. Known secrets are redacted. No files or tool output."
        )
        skills = (
            f"For {count(self.skills, 'recurring request')} in {_named(routines.projects)}: your "
            "words, the commands that followed and whether they passed, and the names of edited "
            f"files ({routines.characters:,} characters, redacted). No output."
        )
        calls = f"{len(self.calls)} now"
        if self.beyond_cap:
            calls += f", of {len(self.calls) + len(self.beyond_cap):,} for all of the history"
        later = "While it is on, new messages in any project are sent too"
        if self.skills_setting == "on" or (lending and self.skills_setting == "ask"):
            later += ", and the commands and file names that follow a recurring request"
        nothing = (
            f"No {'dialogue' if self.calls else 'history'}: there is none that it has not read."
        )
        rows = [
            ("Sends", what if self.messages else nothing),
            *[("Skills", skills)] * bool(self.skills),
            ("To", f"{ExtractorCommand(setting, 0).recipient}."),
            ("Calls", f"{calls}. {later}."),
        ]
        return rows + [("Paused", f"Nothing from {_named(self.paused)}.")] * bool(self.paused)


@dataclass(slots=True)
class ExtractionReport:
    calls: int = 0
    remaining: int = 0
    """Calls that another run would make."""
    effects: Counter[Effect] = field(default_factory=Counter)
    failure: str = ""

    def summary(self) -> str:
        did = self.effects
        new = count(did[Effect.NEW], "new candidate")
        parts = [f"{new} ({did[Effect.NEW_WEAK]} weak)" if did[Effect.NEW_WEAK] else new]
        for effect in (Effect.REWORDED, Effect.MERGED, Effect.REVERSED, Effect.SET_ASIDE):
            parts += [f"{did[effect]} {effect.replace('_', ' ')}"] * bool(did[effect])
        parts += [f"{count(did[Effect.SKILLS], 'skill')} written"] * bool(did[Effect.SKILLS])
        if did[Effect.DROPPED]:
            parts.append(f"{count(did[Effect.DROPPED], 'proposal')} dropped as unfounded")
        return f"{count(self.calls, 'call')}: {', '.join(parts)}."


def installed_presets() -> list[Preset]:
    return [preset for preset in PRESETS.values() if shutil.which(preset.program)]


def require_usable(setting: str) -> None:
    if not setting:
        raise MindError(
            f"No extractor is set. Choose one with `mind extract --use NAME`: "
            f"{', '.join(PRESETS)}, or a command of your own."
        )
    ExtractorCommand(setting, 0).require_installed()


def plan(
    mind: Mind, project: Project | None = None, most_calls: int = MOST_CALLS
) -> ExtractionPlan:
    """Sends nothing and changes nothing."""
    store, names = mind.store, {each.id: each.name for each in Projects(mind.store).all()}
    unread = [m for m in Dialogue(store).unread() if project is None or m.project_id == project.id]
    sendable = unpaused(store, mind.config, unread)
    size = mind.config.extractor_call_size
    calls = tuple(
        PlannedCall(names[one.project_id], one.messages, sum(len(t.text) for t in one.turns))
        for one in batches(store, sendable, size)
    )
    due = due_routines(store, mind.config, unasked=False)
    routines = [mined for mined in due if project is None or mined.project_id == project.id]
    shown = [excerpt(store, one, due[one], size) for one in unpaused(store, mind.config, routines)]
    calls += tuple(
        PlannedCall(
            names[some[0].mined.project_id],
            (),
            sum(len(one.text) for one in some),
            tuple(one.mined.number for one in some),
        )
        for some in packed(shown, size)
    )
    paused = {m.project_id for m in unread} - {m.project_id for m in sendable}
    return ExtractionPlan(
        calls[:most_calls],
        calls[most_calls:],
        tuple(sorted(names[n] for n in paused)),
        mind.config.extractor_skills,
    )


def lend(mind: Mind, setting: str, actor: Actor) -> None:
    """Turn the extractor on or, with an empty setting, off."""
    require_person(actor, "choose an extractor")
    settings.change(mind.home, "extractor_command", setting or None)
    skills = mind.config.extractor_skills
    if skills != "off":
        skills = "on" if setting else "ask"
        settings.change(mind.home, "extractor_skills", skills if setting else None)
    mind.config = replace(mind.config, extractor_command=setting, extractor_skills=skills)
    vars(mind).pop("learner", None)  # it was made with the old setting


def carry_out(
    mind: Mind,
    agreed: ExtractionPlan,
    setting: str,
    actor: Actor,
    progress: Callable[[ExtractionReport], None] = lambda _: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> ExtractionReport:
    """Make the agreed calls and no more. It stops at a failure: what was read stays read."""
    require_person(actor, "send history to a model")
    # The default learner's cards come first, so that the model can tidy them.
    learner = Mind(mind.store, replace(mind.config, extractor_command=""), mind.embedder)
    throttle = WriteThrottle()
    while agreed.calls and background.step(learner, vectors=False, comparisons=False):
        throttle.pause_if_due()
    everything = agreed.calls + agreed.beyond_cap
    report = ExtractionReport(remaining=len(everything))
    for place, planned in enumerate(agreed.calls, 1):
        if cancelled():
            break
        progress(report)
        # Read again, so that a pause takes effect between two calls.
        now = replace(config.load(mind.home), extractor_command=setting)
        size = mind.config.extractor_call_size
        following = everything[place : place + 1]
        more = any(later.project == planned.project and later.messages for later in following)
        try:
            if planned.routines:
                effects = call_for_skills(
                    mind.store, now, planned.routines, size, cancelled=cancelled
                )
            else:
                effects = call(
                    mind.store, now, planned.messages, size, more_follows=more, cancelled=cancelled
                )
        except ExtractorFailed as error:
            report.failure = "" if cancelled() else str(error)
            break
        report.remaining -= 1
        if effects is not None:
            report.calls += 1
            report.effects.update(effects)
    return report


def _named(projects: tuple[str, ...]) -> str:
    rest = len(projects) - _MOST_NAMED
    return ", ".join(projects[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
