"""A question about the past gets the passage that answers it."""

import pytest

from tests.recall.world import ids

FILLER = " ".join(f"Step {number} went as planned." for number in range(30))


def test_the_passage_that_answers_is_quoted_from_deep_in_a_report(world):
    report = f"{FILLER} The webhook failed since the body was parsed before the check. {FILLER}"
    world.work("Look at payments", report=report)
    world.work("Tidy the readme", report="Tidied.")
    text = world.context("How did we fix the webhook last time?").text
    assert ids(text) == ["e1"] and "the body was parsed before the check" in text
    assert len(text) < 800


@pytest.mark.parametrize(
    ("said", "question"),
    [
        ("A fila fica no RabbitMQ.", "O que decidimos sobre a fila?"),
        ("La cola va en RabbitMQ.", "¿Qué decidimos sobre la cola?"),
        ("La messagerie passe sur RabbitMQ.", "Qu'avons-nous décidé pour la messagerie ?"),
        ("Die Warteschlange kommt in RabbitMQ.", "Was haben wir zur Warteschlange entschieden?"),
        ("Очередь переносим в RabbitMQ.", "Что мы решили про очередь?"),
        ("消息队列换成 RabbitMQ。", "我们上次关于消息队列决定了什么？"),
        ("キューはRabbitMQに移します。", "キューについて何を決めましたか？"),
        ("메시지 큐는 RabbitMQ로 옮깁니다.", "메시지 큐는 뭘로 하기로 했지?"),
    ],
)
def test_it_is_asked_in_any_language_in_the_middle_of_a_session(world, said, question):
    world.work(said, report="OK.")
    world.work("Tidy the readme", report="Tidied.", session="today")
    assert "RabbitMQ" in world.context(question, session="today").text


def test_a_plain_question_looks_back_only_before_the_session_has_work_of_its_own(world):
    world.work("Move the queue to RabbitMQ", report="Moved.")
    world.work("Tidy the readme", report="Tidied.", session="today")
    assert ids(world.context("Where is the queue?", session="new").text) == ["e1"]
    assert world.context("Where is the queue?", session="today").text == ""


def test_a_session_that_has_the_answer_is_not_told_an_older_one(world):
    world.work("Move the queue to RabbitMQ", report="Moved.")
    world.work("Move the queue to SQS", report="The queue moved.", session="today")
    assert world.context("What did we decide about the queue?", session="today").text == ""


def test_the_outcome_stands_before_the_proposal_that_it_replaced(world):
    world.work("Pick a store for the cache", report="I propose Redis for the cache.", session="s")
    world.work("No, Memcached instead", report="Switched.", session="s")
    text = world.context("What did we decide about the cache store?").text
    assert ids(text) == ["e2", "e1"] and text.index("Memcached") < text.index("Redis")


def test_a_bare_yes_comes_with_the_question_that_it_answered(world):
    report = "The export can stream or page. Which one?"
    world.work("The export runs out of memory", report=report, session="s")
    world.work("stream", report="Done.", session="s")
    assert ids(world.context("What did we decide about the export?").text) == ["e2", "e1"]


@pytest.mark.parametrize(
    ("prompt", "report"),
    [
        ("Are you sure?", "I was wrong. A timezone slip does it."),
        ("Look again at the checkout test", "The root cause is a timezone slip."),
        ("It still fails", "A timezone slip does it."),
    ],
)
def test_a_claim_that_was_disproved_gives_way_to_the_later_one(world, prompt, report):
    first = "The checkout test is flaky because of the cache. The root cause is the cache."
    world.work("Why is the checkout test flaky?", report=first, session="s")
    world.work(prompt, report=report, session="s")
    text = world.context("Why was the checkout test flaky last time?").text
    assert "timezone" in text and "cache" not in text


def test_an_earlier_asking_is_no_answer(world):
    world.work("Move the queue to RabbitMQ", report="Moved.")
    world.work("What did we decide about the queue?", report="You moved the queue to RabbitMQ.")
    assert ids(world.context("What did we decide about the queue?").text) == ["e1"]


def test_repeats_share_a_line_and_a_failure_keeps_its_own(world):
    for _ in range(4):
        world.work("Deploy the billing worker", ("make test", 0), report="Deployed.")
    world.work("Deploy the billing worker", ("make test", 1), report="Deployed.")
    text = world.context("How did we deploy the billing worker?").text
    assert ids(text) == ["e5", "e4"] and "[e4 episode x4, observed success" in text


def test_a_question_on_another_subject_gets_nothing(world):
    world.work("Move the queue to RabbitMQ and pair it with the worker", report="Moved.")
    assert world.context("Which Bluetooth headsets pair with it?").text == ""
    assert world.context("How did we fix the Bluetooth driver last time?").text == ""


def test_a_small_budget_still_gets_the_answer(world):
    world.work("Look at payments", report=f"{FILLER} The webhook needs the raw body. {FILLER}")
    assert "raw body" in world.context("How did we fix the webhook?", budget=400).text


def test_a_plain_question_about_a_name_that_never_came_up_gets_nothing(world):
    world.work("Put the queue prefix in settings.toml", report="Added.")
    assert ids(world.context("What is the queue prefix in settings.toml for?").text) == ["e1"]
    assert world.context("What is QUEUE_NAME_PREFIX in settings.toml for?").text == ""


def test_a_remark_about_the_past_in_passing_gets_only_the_best_two(world):
    world.work("Host the agent on Railway", report="Deployed from a Dockerfile, free tier.")
    world.work("Could a box at home host the agent?", report="Its uplink drops every night.")
    world.work("Fly might host our agent nearer Paris", report="Latency halves; cost doubles.")
    assert len(ids(world.context("Where did we host the agent?").text)) == 3
    assert len(ids(world.context("I thought we were hosting the agent elsewhere?").text)) == 2
