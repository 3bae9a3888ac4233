"""Pairs that look alike and are about two things, and pairs that differ and are about one."""

import pytest

from mind_tui.embedding.entailment import Inference
from mind_tui.language.comparison.judge import judge_pairs
from mind_tui.language.comparison.relations import relate
from tests.language.test_relations import EverythingIsClose, answering


def pairs(lines):
    return [tuple(line.split(" | ")) for line in lines.strip().splitlines()]


UNRELATED = pairs("""
Always run `mise run fmt` | Don't use `fmt.Print*`
Always run `mise run fmt` before committing | Don't use `fmt.Print*` for logging
Always run `go fmt` | Never use `fmt.Println`
Run `npm run lint` | Never use `lint-disable` comments
Always run `make test` | Never use `test.only`
Use `git log` to find the cause | Don't use `console.log`
Always run `cargo fmt` | Don't use `std::fmt`
Run `make format` | Don't use `format()`
Always run `npm run build` | Never edit `build/`
Use `git push` | Never use `git push --force`
Use `uv run pytest`, not `pytest` | Use uv run pytest
Use `uv run pytest`, not `pytest` | pytest has to go through uv run
Use `uv run pytest` for tests, not `pytest` | Use `uv run pytest`
Don't use `pip`. Use `python -m pip`. | Use python -m pip
Use `git pull --rebase` instead of `git pull` | Always use `git pull --rebase`
Run `uv run pytest` | Never run `pytest -x`
Before every commit (REQUIRED): `mise run fmt`; `mise run lint` | Don't use `fmt.Print*`
API v1 returns XML | API v2 returns JSON
The v1 API returns XML | The v2 API returns JSON
Version 1 of the API returns XML | Version 2 of the API returns JSON
Use XML for v1 | Use JSON for v2
In API v1, return XML | In API v2, return JSON
Python 2 uses unittest | Python 3 uses pytest
Node 18 uses npm | Node 20 uses pnpm
Tier 1 tickets get a reply in 2 hours | Tier 2 tickets get a reply in 8 hours
API v1 is deprecated | API v2 is supported
API v1 listens on port 8080 | API v2 listens on port 9090
Shard 1 is on Postgres | Shard 2 is on MySQL
`/v1/orders` returns XML | `/v2/orders` returns JSON
A API v1 retorna XML | A API v2 retorna JSON
Priya owns billing | Marco owns search
Priya owns billing | Priya owns search
Priya knows Rust | Marco knows Rust
Priya is on holiday | Marco is on holiday
Priya is a reviewer | Marco is a reviewer
Caching leads to stale reads | Replication leads to stale reads
Priya owns billing | Marco owns billing alerts
Put handlers in `src/api/` | Put handlers in `src/api/handlers/`
Never: Force push to main | All PRs must target the `dev` branch, not `main`
Never: Store plain tokens in KV | Do not store tokens
Limited to one logical change | Limit changes to in-flight work
Run the tests: `pytest` | Use temporary workspaces, clean up properly
When you change Rust, run cargo test | When you change TypeScript, run vitest
If a duplicate exists, stop and tell the owner | Tell the owner
Always run `mise run fmt` before committing. | Don't use `fmt.Print*`; use the logger.
Always run mise run fmt | Don't use fmt.Print*
Always run `mise run fmt` to format the code | Don't use `fmt.Print*` in the code
Always use `mise run fmt` | Never use `fmt.Print*` or `log.Print*`
Always run gofmt | Don't use fmt.Println
Always run npm run lint | Don't use lint.disable
""")
CONFLICT = pairs("""
Priya owns billing | Marco owns billing
Priya owns billing | Marco now owns billing
Priya Nair maintains the iOS app | Marco maintains the iOS app
Priya is responsible for releases | Marco is responsible for releases
Priya is the release manager | Marco is the release manager
The payments team owns billing | The platform team owns billing
Billing is owned by Priya | Marco owns billing
The owner of billing is Priya | Marco owns billing
@priya leads the migration | @marco leads the migration
Priya is on call this week | Marco is on call this week
Redis is the cache | Memcached is the cache
API v1 returns XML | API v1 returns JSON
Use API v1 | Use API v2
Use Python 3.11 with pip | Use Python 3.12 with uv
Node 18 is required | Node 20 is required
Always run `mise run fmt` | Never run `mise run fmt`
Run `npm install` | Never use `npm`
Use `uv run pytest`, not `pytest` | Use `pytest`
Use `uv run pytest`, not `pytest` | Use `poetry run pytest`
Use `uv run pytest`, not `pytest` | Use `pytest`, not `uv run pytest`
Use `uv run pytest`, not `pytest` | Never use `uv run pytest`
Use `console.log` for debugging | Don't use `console.log`
Never: Force push to main | Force push to main
Things to avoid: default exports | Use default exports
Put tests in `tests/` | Put tests in `src/tests/`
The endpoint is `/v1/users` | The endpoint is `/api/v1/users`
When you change Rust, run the tests | When you change Rust, never run the tests
""")
REPEAT = pairs("""
Register new commands in `cmd/app/cli/root.go` | Register new commands in `cli/root.go`
Register new commands in cmd/app/cli/root.go | Register new commands in root.go
Run `./scripts/check.sh` before a push | Run `scripts/check.sh` before a push
Never edit `web/src/generated/` | Never edit `generated/`
Migrations live in `services/api/db/migrations/` | Migrations live in `db/migrations`
Never: Force push to main | Never force push to main
""")


@pytest.mark.parametrize(
    ("pair", "relation"),
    [
        *((pair, "unrelated") for pair in UNRELATED),
        *((pair, "conflict") for pair in CONFLICT),
        *((pair, "repeat") for pair in REPEAT),
    ],
)
def test_wording_tells_one_subject_from_two(pair, relation):
    assert relate(*pair) == relate(*reversed(pair)) == relation


@pytest.mark.parametrize(
    "pair",
    [
        *(pair for pair in UNRELATED if "fmt" in pair[1] and "mise" in pair[0]),
        *(pair for pair in UNRELATED if "v2" in pair[1]),
        ("Always run `npm run build`", "Never edit `build/`"),
        ("Priya owns billing", "Priya owns search"),
        ("Use `uv run pytest`, not `pytest`", "Use uv run pytest"),
        (
            "Run the tests: `pytest`",
            "Use temporary workspaces and clean up every leftover socket file",
        ),
    ],
)
def test_a_model_is_not_asked_about_two_subjects(monkeypatch, pair):
    answering(monkeypatch, Inference(contradiction=1, entailment=0))
    assert judge_pairs([pair], EverythingIsClose()).relations == ["unrelated"]
