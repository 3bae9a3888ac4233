import json
import os
import shutil
import signal
import socket
import sqlite3
import stat
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, closing
from pathlib import Path

import pytest

import mind_tui
from benchmarks.faults.stores import RULE, stored
from benchmarks.sandbox import Sandbox, eventually
from mind_tui.config import Config
from mind_tui.daemon import recall, service
from mind_tui.daemon.background import UpkeepThread
from mind_tui.daemon.model_process import ModelProcess
from mind_tui.daemon.service import Daemon, StopReason
from mind_tui.domain.context import MemoryType
from mind_tui.domain.items import HUMAN, Kind
from mind_tui.domain.review import Proposal
from mind_tui.mind import Mind
from mind_tui.transfer.importing import lock
from mind_tui.wire import client, control, frames, launch
from mind_tui.wire.embedder import DaemonEmbedder

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path, MIND_HOOK_TIMEOUT="60") as box:
        yield box


def start(box):
    return control.start(str(box.home), semantic=False)


def status(box):
    return control.status(str(box.home), timeout=30)


def remember(box):
    with Mind.open(box.home, project=box.repo) as mind:
        return mind.beliefs.verdicts.remember(
            Proposal(RULE, mind.own_project().id, Kind.DIRECTIVE), HUMAN
        )


@pytest.fixture
def inside(box):
    """A daemon on a thread of this process. The future gives its reason for leaving."""
    box.home.mkdir()
    daemon = Daemon(str(box.home), models=False)
    with ThreadPoolExecutor(1) as pool:
        ending = pool.submit(daemon.serve, load_model=False)
        eventually(lambda: status(box).running)
        yield daemon, ending
        daemon.stop()


def test_it_serves_a_very_long_home_on_a_socket_for_the_user_alone(tmp_path):
    with Sandbox(tmp_path, tmp_path / ("é" * 100) / ("x" * 200), MIND_HOOK_TIMEOUT="60") as box:
        start(box)
        box.hook(box.command("call-1"))
        assert status(box).requests == 1
        assert stat.S_IMODE((box.home / "daemon.sock").stat().st_mode) == 0o600
        assert stat.S_IMODE(box.home.stat().st_mode) == 0o700


def test_a_long_address_works_where_there_is_no_proc(tmp_path, monkeypatch):
    (folder := tmp_path / ("x" * 200)).mkdir()
    monkeypatch.setattr(os.path, "isdir", lambda path: False)
    with socket.socket(socket.AF_UNIX) as listening, frames.Address(f"{folder}/s") as address:
        listening.bind(address)
    assert (folder / "s").is_socket() and not os.path.lexists(os.path.dirname(address))


def test_the_switches_are_the_hooks_not_those_of_whoever_started_it(box):
    remember(box)
    box.hook(box.command("first"), MIND_INJECT="off")
    eventually(lambda: status(box).running)
    assert box.hook(box.prompt("Quietly, please.", "a"), MIND_INJECT="off") == ""
    assert RULE in box.hook(box.prompt("Off the record.", "b"), MIND_CAPTURE="off")
    assert RULE in box.hook(box.prompt("As usual.", "c"))
    assert (status(box).requests, status(box).model) == (3, None)
    stored(box)
    assert box.query("SELECT text FROM events WHERE role = 'human'") == [
        "Quietly, please.",
        "As usual.",
    ]


def test_it_sees_verdicts_and_pauses_at_once(box, inside):
    assert box.hook(box.prompt("Add a column.", "a")) == ""
    belief = remember(box)
    assert RULE in box.hook(box.prompt("Add a column.", "b"))
    box.mind("pause")
    assert box.hook(box.prompt("Add a column.", "c")) == ""
    box.mind("resume")
    assert RULE in box.hook(box.prompt("Add a column.", "d"))
    with Mind.open(box.home) as mind:
        mind.beliefs.verdicts.retire(belief.id, HUMAN)
    assert box.hook(box.prompt("Add a column.", "e")) == ""


def test_it_makes_cards_in_the_background(box, inside):
    box.hook(box.prompt("Fix the build. Always use pnpm in this repository, never npm."))
    box.hook(box.payload("Stop", last_assistant_message="Done."))
    [text] = eventually(lambda: box.query("SELECT text FROM items WHERE status = 'candidate'"))
    assert "pnpm" in text


def test_what_is_forgotten_leaves_no_byte_although_the_daemon_holds_the_store(box, inside, on_disk):
    belief = remember(box)
    assert RULE in box.hook(box.prompt(f"As I said: {RULE}"))
    box.hook(box.payload("Stop", last_assistant_message="Noted."))
    eventually(lambda: box.query("SELECT 1 FROM index_documents WHERE key % 4 = 1"))
    assert on_disk(RULE)
    box.mind("forget", belief.id, "--yes")
    assert RULE not in box.hook(box.prompt("Add a migration.", "later"))
    assert on_disk(RULE) == []


def test_fifty_captures_arrive_although_the_write_lock_was_held_throughout(box, inside):
    with closing(sqlite3.connect(box.home / "mind.db", timeout=30)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        for number in range(50):
            box.hook(box.command(f"call-{number}"))
    eventually(lambda: len(box.query("SELECT id FROM events")) == 50)
    assert box.query("SELECT source FROM events ORDER BY id") == [f"call-{n}" for n in range(50)]


def test_context_that_never_reached_the_client_is_sent_again(box, inside, monkeypatch):
    remember(box)
    answer, gone = service.HookHandler.answer, threading.Event()
    caller = socket.socket(socket.AF_UNIX)

    def answer_too_late(visit, mind):
        reply = answer(visit, mind)
        caller.close()
        gone.set()
        return reply

    monkeypatch.setattr(service.HookHandler, "answer", answer_too_late)
    payload = json.dumps(box.prompt("Add a column.")).encode()
    words = [mind_tui.__version__, "hook", "", payload.decode(), "codex", repr(time.time()), "", ""]
    with chdir(box.home):
        caller.connect(client.SOCKET)
    frames.send(caller, [word.encode() for word in words], time.monotonic() + 30)
    assert gone.wait(30)
    eventually(lambda: RULE in box.hook(box.prompt("Go on."), "codex"), 10)


def test_what_it_recalls_for_a_command_is_what_the_store_would(box, monkeypatch):
    remember(box)
    with Mind.open(box.home, project=box.repo, environ={}) as mind:
        assert recall.search_in_daemon(mind, "migration", 5) is None, "no daemon"

        def ask(home, verb, *question, timeout):
            return [b"ready" if verb == "model" else recall.answer(mind, *question)]

        monkeypatch.setattr(client, "ask", ask)
        hits, _ = recall.search_in_daemon(mind, "migration", 5, [MemoryType.BELIEF])
        assert [(h.id, h.type, h.text) for h in hits] == [("b1", MemoryType.BELIEF, RULE)]
        context = recall.context_in_daemon(mind, "add a migration", 2000, "cli", None)
        assert context.trace.decisions[0].included and RULE in context.text
        assert context.trace.request == mind.recall.why.trace(context.request).request


def test_garbage_and_stalled_callers_do_not_disturb_it(box, inside):
    with socket.socket(socket.AF_UNIX) as stalled, socket.socket(socket.AF_UNIX) as babbling:
        with chdir(box.home):
            stalled.connect(client.SOCKET)
            babbling.connect(client.SOCKET)
        babbling.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert status(box).running


def test_it_leaves_when_idle_and_a_glance_does_not_count_as_use(box, inside):
    daemon, ending = inside
    daemon._last_use -= 31 * 60
    status(box)
    assert ending.result(30) is StopReason.IDLE
    assert not (box.home / "daemon.sock").exists()


def test_a_home_removed_while_it_starts_is_not_made_again(box):
    child = launch.spawn(str(box.home))
    shutil.rmtree(box.home)
    child.wait()
    assert not box.home.exists()


def test_a_model_that_cannot_load_is_reported_and_dropped_when_switched_off(box):
    remember(box)
    (box.home / "config.toml").write_text(f'model = "{box.repo}/no-such-model"\n')
    box.mind("daemon", "start", MIND_SEMANTIC="on")
    assert RULE in box.hook(box.prompt("Add a column."), MIND_SEMANTIC="on")
    assert "no-such-model" in eventually(
        lambda: "unavailable" in (s := status(box).model_state) and s
    )
    (box.home / "config.toml").write_text("semantic = false\n")
    eventually(lambda: status(box).model_state == "model not loaded")


def test_it_leaves_when_its_home_is_removed(box, inside):
    (box.home / "daemon.sock").unlink()
    assert inside[1].result(30) is StopReason.ORPHANED


@pytest.mark.parametrize("change", ["another version", "reinstalled"])
def test_it_makes_way_after_an_upgrade_and_the_hook_loses_nothing(box, inside, monkeypatch, change):
    if change == "another version":
        monkeypatch.setattr(mind_tui, "__version__", "0.0.1")
    else:
        monkeypatch.setattr(mind_tui, "__file__", __file__)
    box.hook(box.command("call-1"))
    assert inside[1].result(30) is StopReason.OUTDATED
    eventually(lambda: box.query("SELECT source FROM events") == ["call-1"])


def test_a_killed_daemon_is_replaced_by_the_next_hook_and_a_hung_one_can_be_stopped(
    box, monkeypatch
):
    first = start(box).pid
    os.kill(first, signal.SIGKILL)
    os.waitpid(first, 0)
    box.hook(box.command("call-1"))
    second = eventually(lambda: status(box).pid)
    os.kill(second, signal.SIGSTOP)
    hung = control.status(str(box.home), timeout=0.1)
    assert (hung.running, hung.pid) == (False, second) and "did not answer" in hung.problem
    monkeypatch.setattr(control, "STOP_TIMEOUT", 1.0)
    assert control.stop(str(box.home))
    assert not control.stop(str(box.home))


def test_it_stays_up_and_says_so_when_the_store_is_damaged(box):
    box.home.mkdir()
    (box.home / "mind.db").write_bytes(b"not a store" * 1000)
    start(box)
    assert box.hook(box.prompt("Add a column.")) == ""
    assert "damaged" in eventually(lambda: status(box).problem)
    (box.home / "mind.db").unlink()
    box.hook(box.command("call-1"))
    assert stored(box).events == 2


def test_its_log_is_bounded_and_redacted(box):
    box.home.mkdir()
    code = (
        "import sys, mind_tui.daemon.__main__ as daemon\n"
        "daemon.LOG_SIZE = 1000; daemon._open_log(sys.argv[1])\n"
        "for _ in range(100): daemon.log.error('password=hunter2hunter2')"
    )
    assert box.run(sys.executable, "-c", code, box.home).returncode == 0
    logs = b"".join(path.read_bytes() for path in (box.home / "logs").iterdir())
    assert 1000 < len(logs) <= 2000 and b"hunter2" not in logs


def test_install_writes_a_user_unit_that_survives_odd_paths(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("MIND_HOME", f'{tmp_path}/100% "mine"')
    path = Path(cli("daemon", "install", "--json").json["path"])
    assert path == Path.home() / ".config/systemd/user/mind.service"
    assert f'Environment="MIND_HOME={tmp_path}/100%% \\"mine\\""' in path.read_text()
    assert '/mind" daemon run\n' in path.read_text()


def test_run_takes_over_from_a_daemon_started_on_demand(box):
    start(box)
    with box.start("mind", "daemon", "run") as service_process:
        eventually(lambda: status(box).pid == service_process.pid)
        service_process.terminate()
        assert service_process.wait(30) == 0


def test_without_a_daemon_the_lent_embedder_answers_nothing_at_once(box):
    embedder = DaemonEmbedder(box.home, "some-model", start=False)
    assert (embedder.embed(["text"]), embedder.state) == (None, "daemon not running")


@linux
@pytest.mark.model
def test_the_model_is_lent_to_others_and_ends_with_a_killed_daemon(box):
    embedder = DaemonEmbedder(box.home, Config.model)
    assert embedder.embed(["too early"]) is None
    english, portuguese, other = eventually(
        lambda: (
            (found := embedder.embed(["run the tests", "rode os testes", "a red boat"])) is not None
            and list(found)
        ),
        280,
    )
    assert english @ portuguese > 0.7 > english @ other
    assert status(box).semantic and len(box.processes()) == 2
    belief = remember(box)
    with Mind.open(box.home, project=box.repo, environ={}) as mind:
        [hit, *_], mode = recall.search_in_daemon(mind, "como reverter uma migração", 5)
    assert (hit.id, mode) == (belief.id, "hybrid")
    os.kill(status(box).pid, signal.SIGKILL)
    eventually(lambda: not box.processes())


def test_background_work_waits_for_an_import_and_then_resumes(box):
    box.home.mkdir()
    worker = UpkeepThread(str(box.home), ModelProcess(str(box.home)))
    remember(box)
    with lock.announced(box.home):
        worker.attend()
    assert worker.minds.get().recall.unindexed()
    worker.attend()
    assert not worker.minds.get().recall.unindexed()
    worker.minds.close()


def test_a_heavy_prompt_is_kept_and_answered_without_the_daemon(box, inside):
    remember(box)
    before = status(box).requests
    assert RULE in box.hook(box.prompt("Look:" + "\n" * 10_000 + "it fails", "light"))
    assert status(box).requests == before + 1
    assert RULE in box.hook(box.prompt("Look:" + "\n" * 300_000 + "it fails", "heavy"))
    assert status(box).requests == before + 1
    eventually(lambda: len(box.query("SELECT id FROM events WHERE text LIKE '%it fails'")) == 2)
