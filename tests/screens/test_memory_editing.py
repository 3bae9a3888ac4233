import sys

from mind_tui.domain.items import HUMAN, Flag, Kind
from mind_tui.transfer.importing.importer import import_paths
from tests.screens.driving import console
from tests.screens.test_reviewing import write_session


async def test_a_belief_is_written_found_and_reworded(mind, three):
    async with console(mind) as ui:
        await ui.press("4", "N", *"Always run make fast first", "ctrl+s")
        id = ui.screen.current_id()
        assert mind.beliefs.get(id).status == "accepted"
        await ui.press("G", "/", *"fast", "enter", "e", *["backspace"] * 5, *"last")
        await ui.press("tab", "space", "ctrl+s", "H")
        assert "[-first-] {+last+}" in ui.text
        assert "directive → preference" in ui.text
    assert mind.beliefs.get(id).kind is Kind.PREFERENCE


async def test_a_belief_stays_under_the_cursor_when_its_searched_word_is_edited_out(mind, three):
    async with console(mind) as ui:
        await ui.press("4", "/", *"cents", "enter", "e", *["backspace"] * 6, *"pence", "ctrl+s")
        assert ui.screen.current_id() == three[0]
        assert "integer pence" in ui.text


async def test_a_concurrent_change_is_shown_and_the_draft_kept(mind, remember):
    id = remember("Run tests with make test")
    async with console(mind) as ui:
        await ui.press("4", "e", *" -j2")
        mind.beliefs.editing.edit(id, HUMAN, text="Run tests with make check", kind=Kind.PREFERENCE)
        await ui.press("ctrl+s")
        assert "[-test-] {+check+}" in ui.text
        assert mind.beliefs.get(id).text == "Run tests with make check"
        await ui.press("ctrl+s")
    item = mind.beliefs.get(id)
    assert (item.text, item.kind) == ("Run tests with make test -j2", Kind.PREFERENCE)


async def test_a_draft_survives_leaving_and_a_refusal(mind, remember):
    id = remember("Log as JSON")
    async with console(mind) as ui:
        await ui.press("4", "e", *" lines", "escape", "e")
        assert "Log as JSON lines" in ui.text
        await ui.press("ctrl+u", "ctrl+s")
        assert "Editing" in ui.text
        await ui.press("ctrl+z", "ctrl+s")
    assert mind.beliefs.get(id).text == "Log as JSON lines"


async def test_the_persons_editor_gets_the_text_and_a_failure_loses_nothing(
    mind, remember, monkeypatch, tmp_path
):
    from contextlib import nullcontext

    id, script = remember("Log as JSON"), tmp_path / "edit.py"
    script.write_text(
        "import sys, pathlib; p = pathlib.Path(sys.argv[1])\n"
        "p.write_bytes(b'\\xef\\xbb\\xbf' + p.read_bytes().replace(b'JSON\\n', b'logfmt\\r\\n'))"
    )
    monkeypatch.delenv("VISUAL", raising=False)
    async with console(mind) as ui:
        monkeypatch.setattr(ui.app, "suspend", nullcontext)  # a headless app has no terminal
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await ui.press("4", "e", "ctrl+o")
        assert "no-such-editor cannot be run" in ui.text
        monkeypatch.setenv("EDITOR", f"{sys.executable} {script}")
        await ui.press("ctrl+o", "ctrl+s")
    assert mind.beliefs.get(id).text == "Log as logfmt"


async def test_pin_retire_restore_and_supersede(mind, remember, status):
    id = remember("Serve on port 3000")
    async with console(mind) as ui:
        await ui.press("4", "P")
        assert Flag.PINNED in mind.beliefs.get(id).flags
        await ui.press("x")
        assert status(id) == ["retired"]
        await ui.press("a")
        assert status(id) == ["accepted"]
        await ui.press("S", *["backspace"] * 4, *"8080", "ctrl+s", "H")
        assert any("superseded" in line and "3000" in line for line in ui.lines)
        await ui.press("escape", "u")
    assert status(id) == ["accepted"]


async def test_search_reaches_episodes_and_other_forms_of_a_word(mind, remember, folder, tmp_path):
    import_paths(mind, [write_session(tmp_path / "log.jsonl", folder)])
    remember("Every migration needs a down step")
    async with console(mind) as ui:
        await ui.press("4", "/", *"login")
        assert any("e1" in line and "login" in line for line in ui.lines)
        await ui.press("ctrl+u", *"migrations")
        assert "~ Every migration" in ui.text
        await ui.press(*" is:rejected")
        assert "Every migration" not in ui.text


async def test_the_cursor_keeps_a_related_row_through_a_change(mind, remember):
    related = remember("Every migration needs a down step")
    remember("Review migrations on Fridays")
    async with console(mind) as ui:
        await ui.press("4", "/", *"migrations", "enter")
        await ui.press("j", "P")
        assert ui.screen.current_id() == related
        assert "pinned" in ui.text


async def test_erasing_takes_a_capital_y_and_leaves_no_bytes(mind, remember, on_disk):
    remember("Call the staging box zanzibar")
    async with console(mind) as ui:
        await ui.press("4", "ctrl+d")
        await ui.press("enter", "y", "escape")
        assert on_disk("zanzibar")
        await ui.press("ctrl+d")
        await ui.press("Y")
        assert "Erased" in ui.status
        assert "zanzibar" not in ui.text
        assert not on_disk("zanzibar")


async def test_a_secret_typed_into_the_editor_is_never_stored(mind, project, on_disk):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "abcdef"
    async with console(mind) as ui:
        await ui.press("4", "N", *f"Always use {secret}", "ctrl+s")
        assert "[redacted]" in ui.text
    assert not on_disk(secret)


async def test_an_end_date_is_typed_in_the_editor_and_a_bad_one_is_named(mind, remember):
    id = remember("Log as JSON")
    async with console(mind) as ui:
        await ui.press("4", "e", "tab", "tab", "tab", *"soon", "ctrl+s")
        assert "'soon' is not a date" in ui.text
        await ui.press("ctrl+u", *"2099-03-02", "ctrl+s")
        assert "until 2099-03-02" in ui.text
        await ui.press("e", "tab", "tab", "tab", "end", "ctrl+u", "ctrl+s")
        assert mind.beliefs.get(id).ends_at is None
        await ui.press("u")
    assert mind.beliefs.get(id).ends_at is not None


async def test_a_belief_that_ends_under_an_open_console_comes_up_for_renewal(mind, remember):
    id = remember("Log as JSON")
    mind.beliefs.editing.edit(id, HUMAN, ends_at=2000000.0, now=1000000.0)
    async with console(mind) as ui:
        await ui.notice_other_writers()
        await ui.press("1", "a")
        assert "changes or clears its end" in ui.text
        await ui.press("e", "tab", "tab", "tab", "end", "ctrl+u", *"3d", "ctrl+s")
    assert mind.beliefs.get(id).status == "accepted"


async def test_the_editor_warns_of_a_redaction_before_saving(mind, three):
    async with console(mind) as ui:
        await ui.press("4", "N", *"Use DB_PASS=hunter22")
        assert "“hunter22” looks like a secret" in ui.text
        await ui.press("ctrl+s")
        assert mind.beliefs.get(ui.screen.current_id()).text == "Use DB_PASS=[redacted]"
