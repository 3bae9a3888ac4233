import pytest

from mind_tui.embedding import runtimes
from tests.recall.world import World


@pytest.fixture
def world(mind, folder):
    world = World(mind, folder)
    world.believe("Keep list[str] and [/bold] as they are, 请")
    world.fact("The queue is in Redis")
    world.propose("Redis causes the race")
    world.work("Look into Redis \x1b]0;title\x07", ("redis-cli ping", 1))
    return world


def test_search_reports_each_hit_with_its_type_and_standing(world, cli):
    hits = cli("search", "redis", "--json").json
    assert {hit["type"] for hit in hits} == {"belief", "episode", "event"}
    assert all(bool(hit["source"]) == (hit["type"] == "event") for hit in hits)
    assert len(cli("search", "redis", "--limit", 2, "--json").json) == 2
    shown = cli("search", "redis").out
    assert "candidate hypothesis" in shown and "\x1b" not in shown
    assert "list[str] and [/bold]" in cli("search", "keep").out


@pytest.mark.parametrize("query", ["", "(", '"', "*"])
def test_a_query_without_words_is_no_error(world, cli, query):
    assert cli("search", query, "--json").json == []


def test_search_says_when_only_another_project_has_something(world, cli, tmp_path):
    ran = cli("search", "redis", "--project", tmp_path / "user", "--json")
    assert ran.json == [] and "--all" in ran.err


def test_search_says_when_it_had_no_model(world, cli, monkeypatch, tmp_path):
    monkeypatch.delenv("MIND_SEMANTIC")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    ran = cli("search", "queue", "--json")
    assert ran.json[0]["mode"] == "text (no model loaded)" and "Searched by text" in ran.err
    state = "not downloaded" if runtimes.can_compile() else f"unavailable: {runtimes.why_absent()}"
    assert cli("model", "--json").json["state"] == state


def test_context_prints_exactly_its_text(world, cli):
    given = cli("context", "drain the redis queue", "--budget", 700, "--json").json
    assert cli("context", "drain the redis queue", "--budget", 700).out == given["text"]
    assert given["bytes"] == len(given["text"].encode()) and "race" not in given["text"]


def test_why_explains_the_latest_request_or_the_one_named(world, cli):
    first = cli("context", "drain the redis queue", "--json").json["request"]
    cli("context", "paint the logo")
    assert [each["id"] for each in cli("why", "--json").json["items"]] == ["b1"]
    items = {each["id"]: each for each in cli("why", first, "--json").json["items"]}
    assert items["b2"]["included"] and not items["b3"]["included"]
    assert "candidate" in items["b3"]["reason"]
    assert sum(part["points"] for part in items["b2"]["parts"]) == pytest.approx(
        items["b2"]["score"]
    )
    assert "list[str]" in cli("why", first).out


def test_why_takes_an_id_copied_from_a_context(world, cli):
    first = cli("context", "drain the redis queue", "--json").json["request"]
    latest = cli("context", "paint the logo", "--json").json["request"]
    told = cli("why", "[b2 observation]").out
    assert told.startswith(first) and "b2 went in" in told and f"latest request, {latest}" in told
    assert [each["request"] for each in cli("why", "B2", "--json").json["sent_in"]] == [first]
    assert "b2 stayed out" in cli("why", latest, "b2").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["why"], "No request"),
        (["why", "r99"], "no request r99"),
        (["why", "banana"], "not an id"),
        (["context", "x", "--budget", "-5"], "budget"),
        (["search", "x", "--limit", "0"], "limit"),
        (["model", "fetch"], "switched off"),
    ],
)
def test_a_mistake_is_named(world, cli, arguments, cause):
    ran = cli(*arguments)
    assert ran.code and cause in ran.err and "Traceback" not in ran.err
