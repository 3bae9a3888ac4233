from functools import partial

from benchmarks.faults import __main__ as command
from benchmarks.faults import concurrency, reports


def test_the_benchmark_fails_when_an_event_is_lost(monkeypatch):
    fault, staging = partial(reports.first_start, processes=2), concurrency.first_start
    monkeypatch.setattr(command, "faults", lambda *_: {"First start": fault})
    monkeypatch.setattr("sys.argv", ["faults"])
    assert command.main() == 0
    monkeypatch.setattr(concurrency, "first_start", lambda *given: [*staging(*given), "lost"])
    assert command.main() == 1
