import pytest

from mind_tui.language import mentions
from mind_tui.language.intent import Intent, intent_of, subject_of

PROMPTS = {
    Intent.PAST: [
        "what did we decide about retries",
        "Didn't we already settle the port?",
        "I thought we were using Railway?",
        "¿Por qué quitamos Redis?",
        "前にデプロイについて言ったこと、教えてください",
        "remind me why the cache is off",
        "The deploy hangs again. How was that fixed last time?",
        "what was the name of that flag again?",
    ],
    Intent.QUESTION: ["Which queue does the worker read?", "Is a CDN used for images?"],
    Intent.WORK: [
        "push",
        "can you add a test?",
        "How do I install docker?",
        "What is a good name for the module?",
        "why is the build failing?",
        "did we push?",
        "What does this do?",
        "Is this the one that was open before?",
        "remind me to push",
        "Lint before you commit, as last time.",
        "Explain this:\n```\nwhat did we decide?\n```",
    ],
}


@pytest.mark.parametrize(
    ("prompt", "intent"), [(each, intent) for intent, all in PROMPTS.items() for each in all]
)
def test_what_a_prompt_asks_for(prompt, intent):
    assert intent_of(prompt) is intent


def test_a_question_loses_its_frame():
    assert (
        subject_of("What did we decide about getUser last time?") == "What did we about getUser ?"
    )


def test_only_particular_things_are_names():
    text = "See src/cart.py, get_total, SHOP-12, #345 and TS2322 on GitHub.com or https://a.b/c.py"
    assert mentions.names(text) == ["cart.py", "get_total", "SHOP-12", "#345", "TS2322"]
    assert mentions.names("Use UTF-8, e.g. for the TypeScript tests") == []


def test_an_exit_code_is_not_an_error_of_its_own():
    log = "Error: Process completed with exit code 1.\nfatal: not a git repository"
    assert mentions.errors(log) == ["not a git repository"]
