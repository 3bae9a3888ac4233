import json
import subprocess
import sys
from textwrap import dedent

import pytest

from mind_tui.society.activation import CONNECTED, WOKEN, agent_strengths, infer_room
from mind_tui.society.check import check
from mind_tui.society.definition import to_json
from mind_tui.society.loading import BUILT_IN, PROJECT_FILE, SocietyCache, built_in
from mind_tui.society.symbols import lookup_key, matches, parse_action, parse_symbol
from mind_tui.society.tuning import Tuning

SOCIETY = check([BUILT_IN]).society
SECURITY = """\
agents:
  - id: security
    function: Backs anything about secrets.
    agency: convention
    knows: [text]
    activates_when: text has secrets, tokens
  - id: recency
    strength: 1
"""


def checked(tmp_path, text):
    path = tmp_path / "society.yaml"
    path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
    return check([BUILT_IN, path])


def test_the_built_in_society_has_no_problem_and_reads_the_same_without_validation():
    assert check([BUILT_IN]) == (built_in(), ())
    assert json.dumps(to_json(built_in())) == json.dumps(to_json(SOCIETY))  # 7 is not 7.0 here


def test_a_value_is_what_was_written_and_not_what_yaml_takes_it_for(tmp_path):
    text = "rooms: {id: no, cues: [off, 1e3, 010], wakes: &two [doubt, proof, doubt]}\n"
    society = checked(
        tmp_path, text + "agents: {id: doubt, strength: 1e1, amplifies: *two}"
    ).society
    assert [cue.text for cue in society.rooms["no"].cues] == ["off", "1e3", "010"]
    assert society.agents["doubt"].strength == 10
    assert society.agents["doubt"].amplifies == society.rooms["no"].wakes == ("doubt", "proof")


def test_one_mistake_does_not_hide_the_next(tmp_path):
    text = """\
        agents:
          - id: doubt
            strength: high
            know: age
          - function: x
          - {function: x, function: y, id: twice}
        room: []
        agents: []
    """
    problems = checked(tmp_path, text).problems
    assert [problem.place.line for problem in problems] == [3, 4, 5, 6, 7, 8]


def test_a_file_adds_agents_and_changes_only_the_fields_that_it_names(tmp_path):
    result = checked(tmp_path, SECURITY)
    assert result.problems == ()
    assert result.society.agency_of("security").id == "convention"
    assert result.society.agents["recency"] == SOCIETY.agents["recency"]._replace(strength=1)


@pytest.mark.parametrize(
    "saved",
    [
        SECURITY.encode("utf-8-sig"),
        SECURITY.encode("utf-16"),
        SECURITY.replace("id: recency", "ID:\xa0Recency").encode(),
        SECURITY.replace("\n", " \t\r\n\r\n").encode(),
        b"---\n# caf\xe9\n" + SECURITY.encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert checked(tmp_path, saved) == checked(tmp_path, SECURITY)


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("agents:\n  - id: recency\n    strenght: 3", 3, "Did you mean 'strength'"),
        ("agents:\n  - id: recency\n    strength: nan", 3, "from 0 to 50"),
        ("agents:\n  - id: recency\n    suppresses:\n      - doubt\n      - dobut", 5, "'doubt'?"),
        ("agents:\n  - id: recency\n    activates_when: [size < 9]", 3, "does not know it"),
        ("agents:\n  - id: recency\n    knows: [type]", 3, "does not know it"),
        ("agents:\n  - id: recency\n    activates_when: [type = epsiode]", 3, "'episode'?"),
        ("agents:\n  - id: recency\n    activates_when: [age is old]", 3, "`age = VALUE`"),
        ("agents:\n  - id: recency\n    agency: nowhere", 3, "no agency"),
        ("agents:\n  - id: recency\n  - id: recency", 3, "twice"),
        ("\nagents:\n  - id: recent", 3, "needs `function`"),
        ("agents:\n  - function: x", 2, "needs an id"),
        ("character:\n  strengths:\n    recenzy: 3", 3, "no agent 'recenzy'"),
        ("agents:\n\t- id: x", 2, "spaces, not tabs"),
        ("a: 1\nb: \x00", 2, "Not valid YAML"),
        ("- 1", 1, "pairs"),
        ("agent:\n  - id: doubt", 1, "not a section. Did you mean 'agents'?"),
        ("character:\n  strength:\n    doubt: 1", 2, "Did you mean 'strengths'?"),
        ("agents:\n  - id: doubt\n    function:\n      - x", 4, "Expected one value"),
        ("agents:\n  - id: two words", 2, "not an id"),
        ('agents:\n  - id: doubt\n    "\\ud800": 1', 3, "not a key of agents"),
        ("character:\n  default_active:\n" + "    - doubt\n" * 201, 2, "at most 200 values"),
        ("\nrooms:\n" + "  - id: attic\n" * 201, 2, "at most 200 rooms"),
        ("agents: &a [*a]", 1, "pairs"),
        ("[" * 5000, 1, "nested"),
        ("#" * 300_000, 1, "262,144 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named_by_file_and_line(tmp_path, text, line, says):
    result = checked(tmp_path, text)
    assert result.society is None
    assert str(result.problems[0]).startswith(f"{tmp_path / 'society.yaml'}:{line}: ")
    assert says in result.problems[0].message


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        ("", "in no agency"),
        ("agency: evidence, strength: 0", "strength is 0"),
        ("agency: evidence, knows: age, activates_when: [age > 5, age < 2]", "no value of age"),
        ("agency: evidence, knows: pull, activates_when: pull > 1", "no value of pull"),
        ("agency: evidence, knows: room, activates_when: room = attic", "no value of room"),
        (
            "agency: evidence, knows: [standing, basis], "
            "activates_when: [standing, basis = observed]",
            "no type of memory",
        ),
        (
            "agency: procedure, knows: [type, relevance], activates_when: type = skill, "
            "scales_with: relevance",
            "'procedure' always is",
        ),
        ("agency: evidence, suppresses: mine", "suppresses itself"),
        ("agency: evidence, suppresses: proof", "its ally"),
        ("agency: evidence, suppresses: doubt, amplifies: doubt", "also amplifies"),
    ],
)
def test_an_agent_that_can_never_win_or_is_suppressed_by_accident_is_reported(
    tmp_path, entry, says
):
    result = checked(tmp_path, f"agents:\n  - {{id: mine, function: x, {entry}}}")
    [problem] = result.problems
    assert says in problem.message
    assert (problem.place.line, problem.fatal, result.society is None) == (2, False, False)


def test_a_project_overrides_the_home_and_a_broken_file_falls_back(tmp_path):
    (tmp_path / "society.yaml").write_text(SECURITY)
    own = tmp_path / "repo" / PROJECT_FILE
    own.parent.mkdir(parents=True)
    own.write_text("agents: [{id: recency, strength: 2}]")
    societies, root = SocietyCache(tmp_path), str(tmp_path / "repo")
    assert societies.load(None).society.agents["recency"].strength == 1
    assert societies.load(root).society.agents["recency"].strength == 2
    assert SocietyCache(tmp_path).load(root) == societies.load(root)
    own.write_text("agents: [{id: recency, strength: high}]")
    assert societies.load(root).society == SOCIETY
    assert f"{own}:1: " in SocietyCache(tmp_path).load(root).warning


def libraries_imported_by_loading(home):
    program = (
        "import sys, pathlib; from mind_tui.society.loading import SocietyCache;"
        "SocietyCache(pathlib.Path(sys.argv[1])).load(None);"
        "print(*{'yaml', 'pydantic'} & sys.modules.keys())"
    )
    return set(subprocess.check_output([sys.executable, "-c", program, home], text=True).split())


def test_only_the_first_process_imports_yaml_and_only_a_persons_file_needs_pydantic(tmp_path):
    assert libraries_imported_by_loading(tmp_path) == {"yaml"}
    assert libraries_imported_by_loading(tmp_path) == set()
    (tmp_path / "society.yaml").write_text(SECURITY)
    assert libraries_imported_by_loading(tmp_path) == {"yaml", "pydantic"}
    assert libraries_imported_by_loading(tmp_path) == set()


def test_a_damaged_cache_is_remade(tmp_path):
    SocietyCache(tmp_path).load(None)
    next((tmp_path / "cache").iterdir()).write_text("[1, 2")
    assert SocietyCache(tmp_path).load(None).society == SOCIETY


@pytest.mark.parametrize(
    ("symbol", "wakes", "does_not"),
    [
        ("refund", "Handle partial refunds", "fund the account"),
        ("pull request", "review these pull requests", "pull the image"),
        ("配置", "修改API配置文件", "修改文件"),
        ("billing/**", "edit `src/billing/tax/vat.py`.", "billing is slow"),
        ("*.sql", "look at db\\001_init.SQL:12", "some sql"),
        ("src/**/*.ts", "open src/a.ts", "open lib/a.ts"),
        ("src/tax.py", "why is tax.py slow?", "why is syntax.py slow?"),
        ("$ make deploy", "run `make deploy` now", "make the deploy faster"),
    ],
)
def test_a_symbol_is_a_word_a_path_pattern_or_a_command(symbol, wakes, does_not):
    read = parse_symbol(symbol)
    assert matches(read, parse_action(wakes))
    assert lookup_key(read) in parse_action(wakes).keys
    assert not matches(read, parse_action(does_not))


@pytest.mark.parametrize(
    ("action", "room"),
    [
        ("fix the flaky checkout test", "debugging"),
        ("add a refund endpoint", "writing"),
        ("review this pull request", "reviewing"),
        ("发布新版本", "releasing"),
        ("what time is it", None),
    ],
)
def test_the_room_is_inferred_from_the_action(action, room):
    assert infer_room(SOCIETY, parse_action(action)) == SOCIETY.rooms.get(room)


def test_a_k_line_prevails_over_the_room_and_the_room_over_the_character():
    rest = agent_strengths(SOCIETY, Tuning(), None, ())
    releasing = agent_strengths(SOCIETY, Tuning(), SOCIETY.rooms["releasing"], ())
    called = agent_strengths(
        SOCIETY, Tuning(), SOCIETY.rooms["releasing"], ["recency", "habituation"]
    )
    assert (rest["habituation"], releasing["recency"]) == (0, 0)
    assert releasing["past-failure"] == rest["past-failure"] * WOKEN
    assert releasing["evidence"] == rest["evidence"] * CONNECTED
    assert called["recency"] == rest["recency"] * WOKEN
    assert called["habituation"] > 0
