"""Editing a text, here or in $EDITOR. A draft survives leaving, a refusal and a rival change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Label, TextArea

from mind_tui.errors import Changed, MindError
from mind_tui.files.editor import edit_in_editor
from mind_tui.language.display import visible
from mind_tui.redaction import MARK, secrets_in, without_private
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.dialogs.help import help_lines
from mind_tui.screens.dialogs.reader import Reader
from mind_tui.screens.keys import key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import BAD, MUTED, WARN, PaneLine, TextPart, difference, text, wrap
from mind_tui.screens.widgets.line_input import LineInput
from mind_tui.screens.widgets.radio_row import RadioRow
from mind_tui.screens.widgets.text_pane import TextPane

EDITING = [
    key("editor.save", "ctrl+s", "save", "save", "Save"),
    key("editor.next", "tab", "app.focus_next", "next field", "Next field; space changes it"),
    key("editor.previous", "shift+tab", "app.focus_previous", "field", "Previous field"),
    key("editor.external", "ctrl+o", "external", "$EDITOR", "Edit the text in $EDITOR"),
    key("editor.undo", "ctrl+z", "undo_typing", "undo typing", "Undo typing"),
    key("editor.discard", "ctrl+r", "discard", "revert", "Drop the draft and start again"),
    key("editor.help", "f1", "help", "help", "Show the editing keys"),
]


@dataclass(frozen=True, slots=True)
class EditorDraft:
    text: str
    revision: int = 0
    """The revision that the person saw when they began."""
    options: Mapping[str, str] = field(default_factory=dict)
    reason: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class KeptDraft:
    original: EditorDraft
    draft: EditorDraft


@dataclass(frozen=True, slots=True)
class EditForm:
    id: str
    """Names the draft that is kept when the person leaves without saving."""
    title: TextPart
    load: Callable[[], EditorDraft]
    """What is stored now. Called again when saving raises `Changed`."""
    save: Callable[[EditorDraft], Any]
    """Runs in the write queue."""
    saved: Callable[[Any], TextPart | None]
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: Callable[[EditorDraft], TextPart] = lambda draft: ""
    """What saving would do."""
    asks_reason: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)
    """Options that are typed, each with its placeholder."""


class Editor(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, *EDITING]
    AUTO_FOCUS = "TextArea"

    def __init__(self, controller: Controller, edit: EditForm) -> None:
        super().__init__(controller, edit.title)
        self._edit = edit
        self._stored = edit.load()
        self._revision = self._stored.revision
        self._problem: TextPart = ""
        self._saving = self._refusal_shown = False
        self._area = TextArea(visible(self._stored.text), highlight_cursor_line=False)
        self._area.cursor_blink = False
        self._options = [RadioRow(*option) for option in edit.options.items()]
        self._fields = {label: LineInput(placeholder=hint) for label, hint in edit.fields.items()}
        self._reason = LineInput(placeholder="Reason, for the history (optional)")
        self._reason.display = edit.asks_reason
        self._notes = TextPane(id="notes", can_focus=False)

    def compose_contents(self) -> ComposeResult:
        yield self._area
        yield from self._options
        for label, typed in self._fields.items():
            yield Horizontal(Label(label, markup=False), typed, classes="field")
        yield self._reason
        yield self._notes

    def hints(self) -> Hints:
        fields = ["editor.next"] if self._options else []
        return ["editor.save", ("dialog.close", "leave"), *fields, "editor.external", "editor.help"]

    def on_mount(self) -> None:
        if not isinstance(kept := self.controller.drafts.get(self._edit.id), KeptDraft):
            self._fill(self._stored)
            return
        if kept.draft.revision != self._stored.revision:
            self._note_change(kept.original)
        else:
            discard = self.keys.key_for("editor.discard")
            self._problem = f"Your draft is back. {discard} drops it.", WARN
        self._fill(kept.draft)

    def _fill(self, draft: EditorDraft) -> None:
        if self._area.text != visible(draft.text):
            self._area.load_text(visible(draft.text))
        self._reason.value = draft.reason
        self._area.move_cursor(self._area.document.end)
        for option in self._options:
            option.choose(draft.options.get(option.label, option.value))
        for label, typed in self._fields.items():
            typed.value = draft.options.get(label, "")
        self._explain()

    @property
    def draft(self) -> EditorDraft:
        untouched = self._area.text == visible(self._stored.text)
        return EditorDraft(
            self._stored.text if untouched else self._area.text,
            self._revision,
            {option.label: option.value for option in self._options}
            | {label: typed.value for label, typed in self._fields.items()},
            self._reason.value,
        )

    def _explain(self) -> None:
        def lines(width: int, height: int) -> Sequence[PaneLine]:
            return wrap(self._problem or text(loss, notes), width, indent=1)

        notes = text(self._edit.notes(self.draft)).stylize_before(MUTED)
        loss = _redaction(self.draft.text), WARN
        self._notes.show(lines)

    def on_text_area_changed(self) -> None:
        self._explain()

    def on_radio_row_chosen(self) -> None:
        self._explain()

    def on_input_changed(self) -> None:
        if self._refusal_shown:
            self._problem, self._refusal_shown = "", False
        self._explain()

    def _note_change(self, seen: EditorDraft) -> None:
        stored = self._stored
        options = [
            f"\n{label} is now {value}."
            for label, value in stored.options.items()
            if seen.options.get(label) != value
        ]
        self._problem = text(
            ("It changed while you were editing:\n", WARN),
            difference(seen.text, stored.text),
            *options,
            (
                f"\nYour draft is kept. {self.keys.key_for('editor.save')} saves it over theirs; ",
                WARN,
            ),
            (f"{self.keys.key_for('editor.discard')} takes theirs.", WARN),
        )

    def action_save(self) -> None:
        if not self._saving:
            self._saving = True
            self.controller.tasks.write(
                partial(self._edit.save, self.draft), self._saved, self._refused
            )

    def _saved(self, result: object) -> TextPart | None:
        super().action_close()
        self.controller.drafts.pop(self._edit.id, None)
        return self._edit.saved(result)

    def _refused(self, error: MindError) -> None:
        self._saving = False
        if isinstance(error, Changed):
            seen, self._stored = self._stored, self._edit.load()
            self._revision = self._stored.revision
            for option in self._options:  # what the person left alone follows the other change
                if option.value == seen.options.get(option.label):
                    option.choose(self._stored.options.get(option.label, option.value))
            for label, typed in self._fields.items():
                if typed.value == seen.options.get(label):
                    typed.value = self._stored.options.get(label, "")
            self._note_change(seen)
        else:
            self._problem, self._refusal_shown = (str(error), BAD), True
        self._explain()

    def action_close(self) -> None:
        super().action_close()
        if self.draft == replace(self._stored, revision=self._revision):
            self.controller.drafts.pop(self._edit.id, None)
        else:
            self.controller.drafts[self._edit.id] = KeptDraft(self._stored, self.draft)
            self.controller.say(
                "Not saved. The draft is kept until you quit: edit again to go on.", WARN
            )

    def action_discard(self) -> None:
        self._problem = ""
        self._fill(self._stored)

    def action_undo_typing(self) -> None:
        self._area.undo()

    def action_external(self) -> None:
        edited: str | MindError
        try:
            with self.app.suspend():
                try:
                    edited = edit_in_editor(self.draft.text)
                except MindError as error:  # let through, it would leave the app suspended
                    edited = error
        except SuspendNotSupported:
            edited = MindError("This terminal cannot be handed to $EDITOR.")
        if isinstance(edited, MindError):
            raise edited
        self._area.replace(visible(edited), (0, 0), self._area.document.end)

    def action_help(self) -> None:
        lines = partial(help_lines, [("Editing", [*EDITING, *DIALOG])], self.controller.keymap, "")
        self.controller.open(Reader(self.controller, "Help", lines))


def _redaction(draft: str) -> str:
    for start, end in secrets_in(draft)[:1]:
        return f"“{draft[start:end][:30]}” looks like a secret, and is saved as {MARK}. "
    return "" if without_private(draft) == draft else f"What is private is saved as {MARK}. "
