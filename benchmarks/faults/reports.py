"""Each fault as a row of the benchmark: what was seen, and a count of all that must not happen."""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from benchmarks.faults import concurrency, damage, disks, kills
from benchmarks.faults.stores import RULE, corruption, stored
from benchmarks.sandbox import Finished, Sandbox
from mind_tui.store.migrations import FORMAT
from mind_tui.wire import control

Failures = dict[str, int]


class Report(NamedTuple):
    seen: str
    failures: Failures
    """Mind kept its promises if every count is 0."""


def killed_hook(box: Sandbox, times: int, chance: Random) -> Report:
    acknowledged = kills.hook(box, times, chance)
    corrupt, calls = len(corruption(box)), box.query("SELECT source FROM events")
    extra = len(calls) - len(acknowledged)
    return Report(
        f"all {len(acknowledged)} acknowledged events are stored, as are {extra} of the killed",
        {
            "corruptions": corrupt,
            "events lost": len(acknowledged - set(calls)),
            "events stored twice": len(calls) - len(set(calls)),
        },
    )


def killed_daemon(box: Sandbox, times: int, chance: Random) -> Report:
    said = kills.daemon(box, times, chance)
    events = 3 * len(said)
    prompts = box.query("SELECT text FROM events WHERE role = 'human' ORDER BY time")
    goals = box.query("SELECT goal FROM episodes WHERE closed ORDER BY started_at")
    return Report(
        f"a hook restarted it each time; all {events} events are stored, once and in order",
        _store(box, events) | {"wrong prompts": prompts != said, "wrong episodes": goals != said},
    )


def killed_importer(box: Sandbox, times: int, chance: Random, events: int) -> Report:
    clean, *others = kills.importer(box, times, chance, events)
    return Report(
        f"importing again gives the same {events:,} events, episodes and cards as one clean run",
        _store(box, events) | {"imports that ended otherwise": sum(o != clean for o in others)},
    )


def killed_console(box: Sandbox, times: int, chance: Random) -> Report:
    confirmed, found = kills.console(box, times, chance)
    accepted = set(box.query("SELECT 'b' || id FROM items WHERE status = 'accepted'"))
    (entries,) = box.query("SELECT count(*) FROM journal WHERE verb = 'accept'")
    return Report(
        f"all {len(confirmed)} verdicts that it had confirmed are stored, "
        "each with its journal entry",
        {
            "corruptions": len(found),
            "verdicts lost": len(confirmed - accepted),
            "journal entries missing or extra": abs(entries - len(accepted)),
        },
    )


def killed_migration(box: Sandbox, times: int, chance: Random) -> Report:
    found, upgrades = kills.migration(box, times, chance)
    return Report(
        "the store is wholly in the old format or the new, and the next start finishes the job",
        {
            "corruptions": len(found) + sum(each.integrity != ["ok"] for each in upgrades),
            "half upgraded": sum(each.format != FORMAT + each.has_new_column for each in upgrades),
            "unfinished": sum(each.texts_copied != each.texts_before for each in upgrades),
        },
    )


def first_start(box: Sandbox, processes: int) -> Report:
    calls = concurrency.first_start(box, processes)
    seen = f"all succeed, and {processes // 2} copies of one call are one event"
    return Report(seen, _store(box, len(set(calls))))


def writers(box: Sandbox, processes: int, rounds: int) -> Report:
    sent, exit_code = concurrency.writers(box, processes, rounds)
    return Report(
        f"all {sent.events} events and {sent.beliefs} beliefs arrive",
        _store(box, *sent) | {"console crashes": exit_code != 0},
    )


def hooks_beside_mcp(box: Sandbox, hooks: int) -> Report:
    seen = concurrency.hooks_beside_mcp(box, hooks)
    failures = {
        "unclean ends of MCP": any((seen.mcp.returncode, seen.mcp.stdout, seen.mcp.stderr)),
        "extra daemons": seen.daemon_starts != 1 or seen.running != [seen.daemon],
        "folders held by the daemon": seen.daemon_folder != "/",
        "processes left": len(box.processes()) or not seen.stopped,
    }
    return Report(
        "one daemon is ever started, every event arrives, and no process is left",
        failures | _store(box, hooks),
    )


def held_lock(box: Sandbox, captures: int, seconds: float) -> Report:
    before, times, contexts = concurrency.held_lock(box, captures, seconds)
    return Report(
        f"all arrive and prompts still get context; slowest hook {max(times):.2f} s",
        _store(box, before + len(times)) | _contexts(contexts),
    )


def frozen_daemon(box: Sandbox) -> Report:
    (before, times, contexts), doctor_said, stopped = concurrency.frozen_daemon(box)
    failures = {"missed by the doctor": "hangs" not in doctor_said, "not stopped": not stopped}
    return Report(
        f"hooks work alone, slowest {max(times):.2f} s; the doctor says that it hangs",
        failures | _store(box, before + len(times)) | _contexts(contexts),
    )


def full_disk(box: Sandbox) -> Report:
    seen = disks.full_disk(box)
    return Report(
        "context is still sent, new events are dropped, commands name the cause; then all resumes",
        _store(box, seen.before.events + 2, seen.before.beliefs + 1)
        | _contexts(seen.contexts)
        | _refusals([seen.remember], "full")
        | {"missed by the doctor": "full" not in seen.doctor.stdout}
        | {"daemons lost": not seen.same_daemon},
    )


def read_only_home(box: Sandbox) -> Report:
    before, commands, context = disks.read_only_home(box)
    return Report(
        "hooks stay silent, commands and the doctor name the cause; then all resumes",
        _store(box, before.events + 1) | _refusals(commands, "read-only") | _contexts([context]),
    )


def truncated_store(box: Sandbox) -> Report:
    content, reply, commands = damage.truncated_store(box)
    changed = (box.home / "mind.db").rename(box.folder / "set-aside.db").read_bytes() != content
    return Report(
        "commands say so and leave its bytes alone; a hook's event waits for the next store",
        _store(box, 1)
        | _refusals(commands, "damaged")
        | {"files changed": changed, "replies from a damaged store": reply != ""},
    )


def damaged_index(box: Sandbox) -> Report:
    rows, hits, repairs = damage.damaged_index(box)
    good = sum(
        each.repaired and each.rows == rows and each.hits == hits != [] and not each.corruption
        for each in repairs
    )
    return Report(
        f"{good} of {len(repairs)} found, and repaired with the same rows and hits",
        _refusals([each.diagnosis for each in repairs], "damaged")
        | {"bad repairs": len(repairs) - good},
    )


def damaged_page(box: Sandbox, times: int, chance: Random) -> Report:
    rows, repairs, refusals = damage.damaged_page(box, times, chance)
    return Report(
        f"{len(repairs)} repaired with no row changed; {len(refusals)} refused, the file untouched",
        _refusals([done for done, _ in refusals], "damaged")
        | {"files changed": sum(changed for _, changed in refusals)}
        | {"bad repairs": sum(repair != (rows, []) for repair in repairs)},
    )


def damaged_model(box: Sandbox) -> Report:
    doctor_said, context = damage.damaged_model(box)
    return Report(
        "the doctor says so; words alone answer while the daemon compiles it again",
        _contexts([context]) | {"missed by the doctor": "damaged" not in doctor_said},
    )


def jumping_clock(box: Sandbox) -> Report:
    before, daemon, contexts, undos = damage.jumping_clock(box)
    failures = {
        "failed undos": sum(done.returncode != 0 for done in undos),
        "daemons lost": control.status(str(box.home), 30).pid != daemon,
        "hook logs": (box.home / "logs" / "hooks.log").exists(),
    }
    return Report(
        "capture, context and undo go on, under the same daemon",
        failures | _store(box, before.events + 6, before.beliefs) | _contexts(contexts),
    )


def _store(box: Sandbox, events: int, beliefs: int | None = None) -> Failures:
    found = stored(box)
    return {
        "corruptions": len(corruption(box)),
        "events missing or extra": abs(found.events - events),
        "beliefs missing or extra": 0 if beliefs is None else abs(found.beliefs - beliefs),
    }


def _contexts(replies: Iterable[str]) -> Failures:
    return {"prompts without their rule": sum(RULE not in reply for reply in replies)}


def _refusals(commands: Iterable[Finished], cause: str) -> Failures:
    unclear = (
        not done.returncode or "Traceback" in done.stderr or cause not in done.stderr.lower()
        for done in commands
    )
    return {"commands that did not fail naming the cause": sum(unclear)}
