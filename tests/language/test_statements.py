import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind_tui.language.kinds import infer_kind, is_passing
from mind_tui.language.sentences.claims import find_claims
from mind_tui.language.sentences.prose import LONGEST_PROMPT
from mind_tui.language.sentences.statements import find_statements


def cards(prompt):
    return [statement.text for statement in find_statements(prompt)]


@pytest.mark.parametrize(
    ("prompt", "card"),
    [
        ("no, we use httpx here, not requests", "We use httpx here, not requests"),
        ("Fix the typo and never push to main", "Never push to main"),
        (
            "Cover the refund limit too, and never mock the database in tests.",
            "Never mock the database in tests.",
        ),
        ("Can you always run the linter first?", "Always run the linter first"),
        (
            "Never retry a build. Except on Windows.",
            "Never retry a build. Except on Windows.",
        ),
        ("We use pnpm here, why did you run npm?", "We use pnpm here"),
        ("Add the route (we always version our endpoints)", "We always version our endpoints"),
        ("Things you must never do:\n- drop a table", "Things you must never do: drop a table"),
        ("Corrija o teste. Nunca faça push na main.", "Nunca faça push na main."),
        ("Arregla el menú y nunca uses estilos en línea", "Nunca uses estilos en línea"),
        ("帮我修一下登录，另外以后都用中文写注释", "以后都用中文写注释"),
        ("Почини сборку. Всегда запускай линтер.", "Всегда запускай линтер."),
        ("バグを直して。あと、今後はanyを使わないで。", "今後はanyを使わないで。"),
    ],
)
def test_a_rule_is_lifted_out_of_the_conversation_around_it(prompt, card):
    (found,) = find_statements(prompt)
    assert (found.text, found.weak) == (card, False)
    assert prompt[found.start : found.end] == found.quote


@pytest.mark.parametrize(
    "prompt",
    [
        "ok, thanks",
        "Don't change anything yet, just explain",
        "Skip the tests this time",
        "Should we always validate input here?",
        "We use pnpm here, right?",
        "It always crashes when I click save",
        "```\nAlways use the factory.\n```\nwhat is this",
        "> Never commit secrets.\n\nadd that to the readme",
        "ERROR: you must always call init() first",
        "Medium Severity\n\nErrors should always be wrapped.",
        "**Severity**: high\n\nErrors should always be wrapped.",
        "Implement the following plan:\n\nAlways wrap errors.",
        "Here is the review feedback:\nNever ignore the return value.",
        'Commit with the message "always validate input"',
        "write a README that says: never run this as root",
        "my colleague says always use lodash but i disagree",
        "Old rules, which no longer apply:\n- Always use yarn",
        "Always use yarn here. Actually, scratch that.",
        "The README claims: always use yarn here. That is wrong.",
        "Translate to French: Always run the tests. Never push to main.",
        "Caused by: java.sql.SQLException: the pool must never be closed twice",
        "what now?\nfatal: bad object\nYou must always fetch first.\nexit status 1",
        "it broke\n\nERROR one\nERROR two\n\nNever run this as root.\n\nERROR three",
        "bash: ./deploy.sh: Permission denied, you must always be root",
        "The parseConfig function in load_config.go never closes its file, so handles must always "
        "be released by the caller. Every caller should use defer.",
        "为什么总是返回 null",
        "пока ничего не меняй",
    ],
)
def test_limits_questions_and_pasted_text_yield_nothing(prompt):
    assert cards(prompt) == []


def test_a_rule_typed_below_a_log_is_heard():
    log = "ERROR one\nretrying the install\nERROR two\nERROR three\n"
    assert cards(f"{log}\nNever use npm here.") == ["Never use npm here."]


@pytest.mark.parametrize(
    "prompt",
    [
        "We do have conflicts with main",
        "keep all the color changes we made",
        "Don't change anything, just let me know",
        "the retry should use this delay",
        "add a test so we don't break it in the future",
        "I don't like that colour name",
        "If the cache is cold, we use the slow path",
        "No config keys we don't recognise",
        "Each one should have a heading",
        "Go through EVERY file in the folder and list what we should delete",
        "Press q to stop following",
        "保存したのに勝手に消えるのはなぜ",
    ],
)
def test_talk_of_one_task_stays_out_of_the_main_view(prompt):
    assert all(found.weak for found in find_statements(prompt))


def test_words_that_stopped_the_client_weigh_more():
    said = "settings.json should be committed"
    assert [found.weak for found in find_statements(said)] == [True]
    assert [found.weak for found in find_statements(said, objecting=True)] == [False]


def test_a_fact_stays_a_fact_when_it_is_to_be_remembered():
    (found,) = find_statements("Remember that PR 481 is still pending review.")
    assert (found.text, found.kind) == ("PR 481 is still pending review.", "observation")


def test_a_pronoun_brings_its_antecedent_onto_the_card():
    prompt = "You edited the lock file by hand. Never do that again."
    assert cards(prompt) == [prompt]


@pytest.mark.parametrize(
    "prompt",
    [
        "From now on always commit it.",
        "Always use this approach going forward.",
        "You never run the linter before you commit.",
    ],
)
def test_what_could_be_misread_on_a_card_is_at_most_weak(prompt):
    assert all(found.weak for found in find_statements(prompt))


@pytest.mark.parametrize(
    ("above", "kept"),
    [
        ("Never do any of the following:\n- ", "Never do any of the following"),
        ("## Rules: things you must NOT do\n\n1. ", "Rules: things you must NOT do"),
        ("Bad habits to stop from now on\n* ", "Bad habits to stop from now on"),
        ("Rules:\n- Never:\n  - ", "Never"),
        ("In the billing service only:\n- ", "In the billing service only"),
        ("In billing only:\n- Rules:\n    - ", "In billing only: Rules"),
    ],
)
def test_a_heading_that_denies_or_limits_its_items_stays_on_their_cards(above, kept):
    assert cards(f"{above}Always commit to main")[-1] == f"{kept}: Always commit to main"


def test_a_nested_heading_ends_with_its_items():
    assert cards("Rules:\n- Never:\n  - use tabs\n- Use type hints")[-1] == "Use type hints"


def test_each_item_under_a_heading_of_rules_is_a_card():
    assert cards("Rules for this repo:\n1. Use type hints\n2. Keep modules small") == [
        "Use type hints",
        "Keep modules small",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n  "),
        lambda text: unicodedata.normalize("NFD", text),
    ],
)
def test_the_way_a_prompt_was_saved_changes_nothing(saved):
    prompt = "Never use tabs.\nNão, você deve sempre rodar os testes antes do commit."
    found = [unicodedata.normalize("NFC", card) for card in cards(saved(prompt))]
    assert found == cards(prompt) and len(found) == 2


def test_text_past_the_limit_is_not_read():
    assert cards("x" * LONGEST_PROMPT + "\nNever push to main.") == []


PIECES = ["Never ", "always use ", "pnpm", ", ", ". ", "\n", "`", '"', "(", ")", "?", "ok", "以后"]
PIECES += ["。", "**", "- ", "İ", "ﬁ", "\u0301", "\ud800", " and ", ":", "…", "The root cause is "]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_every_quote_is_the_exact_span(text):
    for found in [*find_statements(text), *find_claims(text)]:
        assert found.text and text[found.start : found.end] == found.quote != ""


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("I want this project in Go", "directive"),
        ("Run tests with pytest -x", "directive"),
        ("Every migration needs a down step", "directive"),
        ("Use pnpm, because npm breaks the workspace", "directive"),
        ("If a test fails, fix the code", "directive"),
        ("提交前必须运行测试", "directive"),
        ("I prefer dark mode", "preference"),
        ("Prefiro respostas curtas", "preference"),
        ("Redis is causing the race condition", "hypothesis"),
        ("I think the cache is stale", "hypothesis"),
        ("I'm sure that the Redis lock is behind it", "hypothesis"),
        ("The tests failed because signing is on", "hypothesis"),
        ("Ошибка возникает из-за кэша", "hypothesis"),
        ("`make test` passes here", "observation"),
        ("The API listens on port 3000", "observation"),
        ("Maria owns the billing module", "observation"),
        ("Our client is Acme", "observation"),
        ("Sort imports by name", "directive"),
        ("Run the linter first, because CI fails otherwise", "directive"),
        ("Squash commits because the log is too long", "directive"),
        ("Build fails because the cache is stale", "hypothesis"),
    ],
)
def test_the_kind_follows_the_wording(text, kind):
    assert infer_kind(text) == kind


@pytest.mark.parametrize(
    ("report", "claims"),
    [
        ("I fixed it. All tests pass.", []),
        ("I could not find the root cause of the crash in the worker pool.", []),
        (
            "I fixed the crash. It was caused by a null session after logout.",
            ["The crash was caused by a null session after logout."],
        ),
        (
            "I found it: the missed heartbeat happens because of clock skew.",
            ["The missed heartbeat happens because of clock skew."],
        ),
        (
            "## Root cause\n\nThe cache key ignored the locale.\n\n## Fix\n\nThe key has it now.",
            ["Root cause: The cache key ignored the locale."],
        ),
    ],
)
def test_a_report_yields_its_root_cause_and_never_its_success(report, claims):
    found = find_claims(report)
    assert [claim.text for claim in found] == claims
    assert all(claim.kind == "hypothesis" for claim in found)


@pytest.mark.parametrize(
    ("text", "passing"),
    [
        ("PR 12 is pending", True),
        ("Staging is down right now", True),
        ("Skip the linter for now", True),
        ("迁移正在进行中", True),
        ("Never merge while CI is red", False),
        ("When a payment is pending, show a spinner", False),
        ("The API listens on port 3000", False),
    ],
)
def test_a_passing_state_is_told_from_a_rule_about_one(text, passing):
    assert is_passing(text) is passing


def test_reading_without_models_imports_no_numpy():
    script = (
        "import sys; from mind_tui.language.sentences import statements;"
        "from mind_tui.language.comparison import relations, judge;"
        "statements.find_statements('Never use npm'); relations.relate('Use npm', 'Use yarn');"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_guess_keeps_what_it_is_a_guess_about():
    prompt = "Checkout hangs under load. I'm sure that the Redis lock is causing it."
    assert cards(prompt) == [prompt]
