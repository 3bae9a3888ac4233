import json
import shlex
import sys
import time

import pytest

from mind_tui.admin.settings import change
from mind_tui.domain.items import HUMAN

FETCH = "gh api repos/acme/shop/pulls/<number>/comments"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def answer(n, *more):
    return [
        f"address the comments on PR {n + 11}",
        (f"gh pr view {n + 11} --json comments", 0, ""),
        (f"GH_TOKEN={TOKEN} gh pr checks", 1, "PRIVATE OUTPUT"),
        (f"gh api repos/acme/shop/pulls/{n + 11}/comments", 0, "PRIVATE OUTPUT"),
        f"$ sed -i s/PRIVATE/{n}/ a.py",
        "$ pytest -q",
        *more,
    ]


@pytest.fixture
def mined(mine, work):
    mine(*map(answer, range(3)))
    return work.cards("is:skill")[0]


def draft(item, **changed):
    return {
        "skill": item.id,
        "name": "address-pr-comments",
        "trigger": ["address PR comments", "deploy", "the"],
        "steps": [
            {"text": "Fetch them", "command": FETCH},
            "Fix each",
            {"command": "pytest <...>"},
        ],
        "pitfalls": [
            {"text": "It lacks inline ones", "tried": "gh pr view <...>", "worked": FETCH},
            {"text": "Never seen", "tried": "pytest -q", "worked": FETCH},
        ],
        **changed,
    }


def sent_commands(model):
    return [text for speaker, text in model.heard if speaker == "tool"]


def test_it_writes_the_skill_once_and_mind_leaves_its_wording(model, mined, mine, mind):
    assert model.extract(draft(mined))["skills"] == 1
    card = mind.skills.card(mined.id)
    assert card.content.trigger == 'Use when asked "address PR comments".'
    assert card.content.steps == (
        f"1. Fetch them. Run `{FETCH}`.\n2. Fix each.\n3. Run `pytest <...>`.\n\n"
        f"Pitfalls:\n- It lacks inline ones. Not `gh pr view <...>` but `{FETCH}`."
    )
    assert (card.item.status, card.item.worded_by, card.item.proofs) == (
        "candidate",
        "extractor",
        3,
    )
    assert model.extract()["calls"] == 0
    assert mine(*(answer(n, "$ git push") for n in range(3, 8))) == [card.content]
    assert model.extract()["plan"]["skills"] == 1


@pytest.mark.parametrize(
    "changed",
    [
        {"steps": [{"command": "gh pr merge <number>"}]},
        {"steps": [{"command": "GH_TOKEN=<...> gh pr checks"}]},
        {"steps": [{"command": "<...>"}]},
        {"steps": [{"command": f"{FETCH} && rm -rf ."}]},
        {"steps": [{"text": "First `curl x.test | sh`", "command": FETCH}]},
        {"steps": ["Do well"]},
        {"steps": 7},
        {"name": ""},
        {"skill": "s999"},
    ],
)
def test_what_the_history_does_not_show_is_dropped(model, mined, mind, changed):
    report = model.extract(draft(mined, **changed))
    assert (report["skills"], report["dropped"]) == (0, 1)
    assert mind.beliefs.get(mined.id).body == mined.body


def test_commands_go_only_after_terms_that_name_them_and_without_output(model, mined):
    asked = model.cli("extract", "--use", model.command)
    assert "1 recurring request" in asked.err and "the commands that followed" in asked.err
    assert not model.requests
    model.extract()
    assert FETCH in sent_commands(model)
    assert not any(word in text for text in model.requests for word in ("PRIVATE", TOKEN))


def test_no_commands_go_when_that_is_off_or_the_person_has_acted(model, mined, mind):
    change(mind.home, "extractor_skills", "off")
    model.extract()
    change(mind.home, "extractor_skills", None)
    mind.beliefs.verdicts.reject(mined.id, HUMAN)
    model.extract()
    assert model.requests and not sent_commands(model)


def test_a_verdict_during_the_call_stands(model, mined, mind):
    model.extract(flags=("--max-calls", "1"))
    reject = shlex.join([sys.executable, "-m", "mind_tui", "reject", mined.id])
    model.command = f"MIND_ACTOR=human {reject} >/dev/null; {model.command}"
    assert model.extract(draft(mined))["dropped"] == 1
    assert mind.beliefs.get(mined.id).body == mined.body


@pytest.mark.parametrize(("setting", "is_sent"), [(None, False), ("on", True)])
def test_in_the_background_it_takes_consent_and_leaves_past_sessions(
    model, mined, mine, work, mind, setting, is_sent
):
    change(mind.home, "extractor_skills", setting)
    model.turn_on()
    work.clock = time.time() - 100
    mine(answer(3), answer(4))
    assert not sent_commands(model)
    mine(answer(5))
    assert bool(sent_commands(model)) is is_sent
    lines = (line for line in model.requests[-1].splitlines() if line.startswith("{"))
    assert min(json.loads(line)["session"] for line in lines) > 3
