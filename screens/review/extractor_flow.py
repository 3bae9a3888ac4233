"""Turning the extractor on: choose a client, see what it would be sent, agree, watch it read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from textual.message import Message

from mind_tui.domain.items import HUMAN
from mind_tui.errors import MindError, Refused
from mind_tui.language.display import count
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.dialog_opener import ChoiceSpec
from mind_tui.screens.text import STRONG, WARN, TextPart, text

if TYPE_CHECKING:
    from mind_tui.admin.extract import ExtractionPlan, ExtractionReport

_SESSIONS_A_CALL = 8
"""A guess, for before the import. The count that the person agrees to is exact."""
_TITLE = "Lend Mind your model"
_PITCH = (
    "A model writes better cards: it finds the rule inside a request, and turns “option 2” into a "
    "decision. Your client runs it, with no tools, hooks or saved session.\n\n"
    "Nothing is sent yet. Mind first says what would go, and in how many calls."
)

AfterImport = Callable[[Callable[[], None]], None]
"""Runs its argument once there is history to read."""


def offer_in_brief(sessions: int) -> str:
    calls = f", in about {count(-(-sessions // _SESSIONS_A_CALL), 'call')}" if sessions else ""
    return (
        "Asks first, then sends your dialogue to the provider of your Claude Code, Codex or "
        f"Gemini CLI{calls}."
    )


@dataclass
class ExtractorAdvanced(Message):
    progress: str


class ExtractorFlow:
    def __init__(self, screen: ConsoleScreen, after_import: AfterImport) -> None:
        self._screen, self._after_import = screen, after_import
        self._progress = ""
        self._stopping = False

    def action_lend(self) -> None:
        from mind_tui.admin import extract

        screen = self._screen
        if self._progress:
            screen.dialogs.choose("Your model is reading", ("s", "Stop it", self._stop))
        elif setting := screen.mind.config.extractor_command:
            self._chosen(setting)
        else:
            choices = (
                (str(n), f"{one.title} ({one.provider})", partial(self._chosen, one.name))
                for n, one in enumerate(extract.installed_presets(), 1)
            )
            screen.dialogs.choose(_TITLE, *choices, body=_PITCH)

    def require_lend(self) -> None:
        from mind_tui.admin.extract import installed_presets

        if not (
            self._progress or self._screen.mind.config.extractor_command or installed_presets()
        ):
            raise Refused("No claude, codex or gemini on the PATH. See `mind extract --help`.")

    def bar_notes(self) -> list[TextPart]:
        return [(self._progress, WARN)] if self._progress else []

    @property
    def _key(self) -> str:
        return self._screen.key_for("review.lend")

    def _chosen(self, setting: str) -> None:
        from mind_tui.admin import extract

        screen = self._screen
        plan, confirm = partial(extract.plan, screen.mind), partial(self._confirm, setting)
        self._after_import(lambda: screen.tasks.job(plan, confirm, reloads=False))

    def _confirm(self, setting: str, plan: "ExtractionPlan") -> None:
        if self._screen.app.screen is not self._screen:  # they may be typing elsewhere
            self._screen.say(f"To lend your model, press {self._key} in Review.")
            return
        is_on = bool(self._screen.mind.config.extractor_command)
        # A capital, because this may open while the person is pressing verdict keys.
        choices: list[ChoiceSpec] = []
        if plan.calls or not is_on:
            label = "Send it" if plan.calls else "Turn it on"
            choices.append(("Y", label, partial(self._begin, setting, plan)))
        if is_on:
            choices.append(("N", "Turn it off", self._turn_off))
        terms = (text((f"{label}: ", STRONG), words, "\n") for label, words in plan.terms(setting))
        self._screen.dialogs.choose(_TITLE, *choices, body=text(*terms).rstrip())

    def _turn_off(self) -> None:
        from mind_tui.admin import extract

        extract.lend(self._screen.mind, "", HUMAN)
        self._screen.say("The extractor is off. Nothing more is sent.")

    def _begin(self, setting: str, plan: "ExtractionPlan") -> None:
        from mind_tui.admin import extract

        screen = self._screen
        extract.lend(screen.mind, setting, HUMAN)
        if not plan.calls:
            screen.say("The extractor is on.")
            return

        def advance(so_far: "ExtractionReport") -> None:
            screen.post_message(ExtractorAdvanced(f"call {so_far.calls + 1} of {len(plan.calls)}"))

        def read() -> "ExtractionReport":
            return extract.carry_out(
                screen.mind,
                plan,
                setting,
                HUMAN,
                advance,
                lambda: self._stopping or screen.tasks.closing,
            )

        self._stopping = False
        self._show("reading")
        screen.say(f"Your model is reading… {self._key} stops it.")
        screen.tasks.job(read, self._finished, self._failed)

    def show_progress(self, progress: str) -> None:
        if self._progress:  # the message may arrive after the end
            self._show(progress)

    def _show(self, progress: str) -> None:
        self._progress = progress
        self._screen.show_bar()

    def _stop(self) -> None:
        self._stopping = True

    def _failed(self, error: MindError) -> None:
        self._show("")
        raise error

    def _finished(self, report: "ExtractionReport") -> TextPart:
        self._show("")
        again = f"{self._key} goes on from there."
        if report.failure:
            body = f"{report.failure}\n\nNothing is lost: {again}"
            self._screen.dialogs.choose(
                "Your model stopped", ("L", "Try again", self.action_lend), body=body
            )
        return text(report.summary(), (f" {again}", WARN) if report.remaining else "")
