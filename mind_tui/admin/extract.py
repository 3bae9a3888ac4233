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
from mind_tui.learning.extractor.calls import call, unpaused
from mind_tui.learning.extractor.changes import Effect
from mind_tui.learning.extractor.command import ExtractorCommand
from mind_tui.learning.extractor.presets import PRESETS, Preset
from mind_tui.learning.extractor.reply import ExtractorFailed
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


@dataclass(frozen=True, slots=True)
class ExtractionPlan:
    calls: tuple[PlannedCall, ...]
    beyond_cap: tuple[PlannedCall, ...]
    paused: tuple[str, ...]
    """The projects whose unread messages stay here."""

    @property
    def messages(self) -> int:
        return sum(len(one.messages) for one in self.calls)

    @property
    def characters(self) -> int:
        return sum(one.characters for one in self.calls)

    @property
    def projects(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(one.project for one in self.calls))

    def terms(self, setting: str) -> list[tuple[str, str]]:
        """What the person agrees to, as labels and sentences."""
        what = (
            f"{count(self.messages, 'message')} of yours in {_named(self.projects)}; the client's "
            f"turns around them ({self.characters:,} characters in all); and the cards there. "
            "Known secrets are redacted. No files or tool output."
        )
        calls = f"{len(self.calls)} now"
        if self.beyond_cap:
            calls += f", of {len(self.calls) + len(self.beyond_cap):,} for all of the history"
        rows = [
            ("Sends", what if self.calls else "No history: there is none that it has not read."),
            ("To", f"{ExtractorCommand(setting, 0).recipient}."),
            ("Calls", f"{calls}. While it is on, new messages in any project are sent too."),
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
    calls = tuple(
        PlannedCall(names[one.project_id], one.messages, sum(len(t.text) for t in one.turns))
        for one in batches(store, sendable, mind.config.extractor_call_size)
    )
    paused = {m.project_id for m in unread} - {m.project_id for m in sendable}
    return ExtractionPlan(
        calls[:most_calls], calls[most_calls:], tuple(sorted(names[n] for n in paused))
    )


def lend(mind: Mind, setting: str, actor: Actor) -> None:
    """Turn the extractor on or, with an empty setting, off."""
    require_person(actor, "choose an extractor")
    settings.change(mind.home, "extractor_command", setting or None)
    mind.config = replace(mind.config, extractor_command=setting)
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
        more = any(later.project == planned.project for later in everything[place : place + 1])
        try:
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
