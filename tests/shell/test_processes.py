import subprocess
import sys
import time

from mind_tui.shell import processes
from mind_tui.shell.processes import ProcessEnd


def ends_soon(pid):
    for _ in range(200):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
        if state.stdout.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.05)
    return False


def test_input_environment_output_and_exit_code_pass_through(tmp_path):
    done = processes.run(
        'cat; echo "$WORD" >&2; exit 3', cwd=tmp_path, timeout=30, stdin="in ", env={"WORD": "err"}
    )
    assert (done.ending, done.exit_code, done.output) == (ProcessEnd.EXITED, 3, "in err\n")


def test_a_flood_keeps_only_its_start_and_end(tmp_path):
    done = processes.run("seq 1 300000", cwd=tmp_path, timeout=60, output_limit=200)
    assert done.output.startswith("1\n2\n")
    assert done.output.endswith("\n300000\n")
    assert len(done.output) < 260


def test_a_time_limit_ends_the_children_too(tmp_path):
    done = processes.run("trap '' TERM; sleep 600 & echo $!; wait", cwd=tmp_path, timeout=1)
    assert (done.ending, done.exit_code) == (ProcessEnd.TIMED_OUT, None)
    assert ends_soon(done.output.strip())


def test_a_child_left_in_the_background_neither_delays_nor_survives(tmp_path):
    done = processes.run("sleep 600 & echo $!", cwd=tmp_path, timeout=600)
    assert done.passed
    assert ends_soon(done.output.strip())


def test_a_command_does_not_outlive_a_killed_caller(tmp_path):
    line = "sleep 1; echo $$ > pid; sleep 600"
    code = f"from mind_tui.shell.processes import run; run({line!r}, cwd='.', timeout=600)"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as caller:
        while caller.poll() is None and not "".join(p.read_text() for p in tmp_path.glob("pid")):
            time.sleep(0.05)
        caller.kill()
    assert ends_soon((tmp_path / "pid").read_text().strip())


def test_it_can_be_cancelled(tmp_path):
    done = processes.run("sleep 600", cwd=tmp_path, timeout=600, cancelled=lambda: True)
    assert done.ending is ProcessEnd.CANCELLED


def test_a_missing_folder_is_named(tmp_path):
    done = processes.run("true", cwd=tmp_path / "gone", timeout=5)
    assert done.ending is ProcessEnd.NOT_STARTED
    assert "gone" in done.output
