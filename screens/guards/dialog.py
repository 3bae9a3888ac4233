"""A belief's guards: a condition, what it would have stopped, and the key that arms it."""

import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Label

from mind_tui.admin.guarding import hindrances, typed_condition
from mind_tui.beliefs.guards.replay import Replay
from mind_tui.domain.guards import Breach, Guard, GuardCondition, GuardKind, GuardState
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import HUMAN, Item, Status
from mind_tui.domain.review import Seen
from mind_tui.errors import MindError, Refused
from mind_tui.language.display import one_line
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.keys import key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import (
    BAD,
    GOOD,
    ID,
    MUTED,
    STRONG,
    WARN,
    PaneLine,
    TextPart,
    columns,
    fit,
    line,
    quoting,
    text,
    when,
    wrap,
)
from mind_tui.screens.widgets.line_input import LineInput
from mind_tui.screens.widgets.radio_row import RadioRow
from mind_tui.screens.widgets.row_list import RowList
from mind_tui.screens.widgets.text_pane import TextPane

GUARDING = [
    key("guard.arm", "ctrl+s", "arm", "arm", "Arm the guard whose replay is on show"),
    key("guard.open", "enter", "open", "read", "Read what it would have stopped"),
    key("guard.down", "down", "move(1)", "down", "Down the replay"),
    key("guard.up", "up", "move(-1)", "up", "Up the replay"),
    key("guard.field", "tab", "app.focus_next", "field", "Next field; space changes it"),
    key("guard.back", "shift+tab", "app.focus_previous", "field", "Previous field"),
    key("guard.other", "ctrl+n", "other", "next", "The belief's next guard or suggestion"),
    key("guard.remove", "ctrl+r", "remove", "remove", "Remove the guard"),
]
_KINDS = {
    "a command": GuardKind.COMMAND,
    "an edit": GuardKind.PATH,
    "a finish": GuardKind.BEFORE_FINISH,
}
_ASKS = {
    GuardKind.COMMAND: "Type the command to stop, such as git push*--force*",
    GuardKind.PATH: "Type the path that must not be edited, such as gen/**",
    GuardKind.BEFORE_FINISH: "Type the command that must pass after the last edit",
}
_ONCE, _ALWAYS = "once a session", "always"


class _Tried(NamedTuple):
    typed: GuardCondition
    """As the fields held it."""
    condition: GuardCondition
    replay: Replay


def open_guards(screen: ConsoleScreen, belief: str, *first: GuardCondition) -> None:
    screen.controller.open(GuardDialog(screen, screen.mind.beliefs.get(belief), *first))


class GuardDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, *GUARDING]
    AUTO_FOCUS = "Input"

    def __init__(self, screen: ConsoleScreen, item: Item, *first: GuardCondition) -> None:
        super().__init__(screen.controller, text("Guard ", (item.id, ID)), classes="-large")
        self._owner, self._item = screen, item
        self._guards = {guard.condition: guard for guard in self.mind.guards.of(item)}
        self._offered = [*first, *self._guards]
        self._tried: _Tried | None = None
        self._news: TextPart = "Looking for a condition…", MUTED
        self._kind, self._when = RadioRow("Stop", [*_KINDS]), RadioRow("When", [_ONCE, _ALWAYS])
        self._pattern = LineInput()
        self._claim = TextPane(can_focus=False)
        self._summary, self._said = TextPane(can_focus=False), TextPane(can_focus=False)
        self._breaches = RowList("", _row, identify=lambda breach: breach.event, classes="fill")
        self._breaches.can_focus = False
        self.watch(self._breaches, "cursor", self._show_breach, init=False)

    def compose_contents(self) -> ComposeResult:
        yield self._claim
        yield self._kind
        yield Horizontal(Label("Match"), self._pattern, classes="field")
        yield self._when
        yield self._summary
        yield self._breaches
        yield self._said

    def hints(self) -> Hints:
        arm = "arm" if self._item.status is Status.ACCEPTED else "accept and arm"
        rest = ["guard.open", "guard.other", "guard.remove", "guard.field", "dialog.close"]
        return [("guard.arm", arm), *rest]

    def on_mount(self) -> None:
        claim = quoting((self._item.text, STRONG))
        self._claim.show(lambda width, height: [*wrap(claim, width, limit=3), text("")])
        if self._offered:
            self._fill(self._offered[0])
        self._show()
        suggest = partial(self.mind.guards.suggest, self._item)
        self.controller.tasks.read("guard.suggest", suggest, self._suggested)

    @property
    def _typed(self) -> GuardCondition:
        return GuardCondition(_KINDS[self._kind.value], self._pattern.value.strip())

    def _suggested(self, found: list[GuardCondition]) -> None:
        self._offered = list(dict.fromkeys([*self._offered, *found]))
        if self.is_attached:
            if found and not self._pattern.value:
                self._fill(found[0])
            self._try()

    def _fill(self, condition: GuardCondition) -> None:
        self._kind.choose(next(label for label, kind in _KINDS.items() if kind is condition.kind))
        self._pattern.value = condition.pattern
        self._pattern.cursor_position = len(condition.pattern)
        if guard := self._guards.get(condition):
            self._when.choose(_ALWAYS if guard.always else _ONCE)

    def on_input_changed(self) -> None:
        self._try()

    def on_radio_row_chosen(self) -> None:
        self._try()

    def _try(self) -> None:
        typed = self._typed
        if self._tried is None or self._tried.typed != typed:
            self._tried, self._news = None, ("Replaying your history…", MUTED)
            try:
                condition = typed_condition(self.mind, self._item, typed.kind, typed.pattern)
            except MindError as error:
                self._news = (str(error), BAD) if typed.pattern else (_ASKS[typed.kind], MUTED)
            else:
                replay = partial(self.mind.guards.replay, self._item, [condition])
                done = partial(self._replayed, typed, condition)
                self.controller.tasks.read("guard.replay", replay, done, lazily=True)
            self._breaches.show((), cursor=0)
        self._show()

    def _replayed(self, typed: GuardCondition, condition: GuardCondition, replay: Replay) -> None:
        if self.is_attached and typed == self._typed:
            self._tried = _Tried(typed, condition, replay)
            self._news = str(replay), STRONG
            self._breaches.show(replay.breaches, cursor=0)
            self._show()

    def _show(self) -> None:
        typed, news = self._typed, self._news
        origin: TextPart = ""
        if guard := self._guards.get(typed):
            style = GOOD if guard.state is GuardState.ARMED else WARN
            origin = f"{guard.id}: {guard.standing}. ", style
        elif typed in self._offered:
            origin = "Suggested by Mind. ", MUTED

        def lines(width: int, height: int) -> list[PaneLine]:
            return [text(""), *wrap(text(origin, news), width, limit=3)]

        self._summary.show(lines)
        self.show_hints()

    def _show_breach(self) -> None:
        breach = self._breaches.current

        def lines(width: int, height: int) -> list[Content]:
            if breach is None:
                return []
            action = wrap(quoting((one_line(breach.action), MUTED)), width, limit=2)
            if breach.correction:
                action[1:] = [fit(text(("You then said: ", WARN), line(breach.correction)), width)]
            return [text(""), *action, text("")][:3]

        self._said.show(lines)

    def action_move(self, by: int) -> None:
        self._breaches.move(by)

    def require_open(self) -> Breach:
        if breach := self._breaches.current:
            return breach
        raise Refused(f"There is nothing to read. {self.keys.key_for('guard.arm')} arms the guard.")

    def action_open(self) -> None:
        self._owner.navigator.go_to(Prefix.EVENT.of(self.require_open().event))

    def on_row_list_opened(self) -> None:
        self.keys.perform("open")

    def require_other(self) -> None:
        if self._offered in ([], [self._typed]):
            raise Refused(f"Mind has nothing else to suggest for {self._item.id}.")

    def action_other(self) -> None:
        place = self._offered.index(self._typed) + 1 if self._typed in self._offered else 0
        self._fill(self._offered[place % len(self._offered)])

    def require_arm(self) -> _Tried:
        if self._tried is None or self._tried.typed != self._typed:
            raise Refused("A guard is armed only once its replay is on show.")
        guard = self._guards.get(self._tried.condition)
        if guard and guard.state is GuardState.ARMED and guard.how_often == self._when.value:
            raise Refused(f"{guard.id} is already armed.")
        return self._tried

    def action_arm(self) -> None:
        condition, item, guards = self.require_arm().condition, self._item, self.mind.guards
        is_accepted, always = item.status is Status.ACCEPTED, self._when.value == _ALWAYS

        def arm() -> TextPart:
            give = guards.arm if is_accepted else guards.accept_and_arm
            guard = give(Seen.of(item), condition, HUMAN, always=always)
            done = "Armed" if is_accepted else f"Accepted {item.id} and armed"
            warnings = "".join(f" {each}" for each in hindrances(self.mind, item, condition.kind))
            return text(f"{done} {guard.id}, {guard.how_often}.", (warnings, WARN))

        self._write(arm)

    def require_remove(self) -> Guard:
        if guard := self._guards.get(self._typed):
            return guard
        raise Refused(f"{self._item.id} has no such guard.")

    def action_remove(self) -> None:
        guard = self.require_remove()
        self._write(lambda: f"Removed {self.mind.guards.remove(guard.id, HUMAN).id}.")

    def _write(self, work: Callable[[], TextPart]) -> None:
        """It stays open until that is stored, so that a refusal loses nothing that was typed."""

        def done(message: TextPart) -> TextPart:
            self.action_close()
            return self._owner.undoable(message)

        self.controller.tasks.write(work, done)


def _row(breach: Breach, width: int) -> Content:
    return columns(
        width,
        ((when(breach.time, time.time()), MUTED), 7),
        (line(breach.task or breach.action), 0),
        (("corrected" if breach.correction else "", WARN), -10),
    )
