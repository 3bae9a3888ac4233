import json
import shlex
import sys
from dataclasses import replace

from mind_tui.learning.learner import Learner

RULE = "Always use pnpm in this project."


def with_extractor(mind, command):
    mind.learner = Learner(mind.store, replace(mind.config, extractor_command=command))


def test_an_extractors_proposal_needs_a_real_quote_from_the_right_speaker(work, mind):
    reply = [
        {"text": "Prices are kept in cents.", "kind": "directive", "quote": "cents, as last time"},
        {"text": "Use Oracle.", "kind": "directive", "quote": "we settled on Oracle"},
        {"text": "Skip the tests.", "kind": "directive", "quote": "skipping the tests"},
        "nonsense",
    ]
    program = (
        f"import sys; assert 'cents' in sys.stdin.read(); print('Sure:', {json.dumps(reply)!r})"
    )
    with_extractor(mind, shlex.join([sys.executable, "-c", program]))
    work.session("cents, as last time", ("agent", "Done, skipping the tests."))
    assert [item.text for item in work.cards()] == ["Prices are kept in cents."]


def test_a_broken_extractor_is_reported_and_loses_nothing(work, mind, tmp_path):
    with_extractor(mind, "exit 7")
    work.session(RULE)
    assert len(work.cards()) == 1
    assert mind.learner.problems() == ["The extractor command exited with 7."]
    with_extractor(mind, f"cat > {tmp_path}/asked")
    work.learn()
    assert RULE in (tmp_path / "asked").read_text()
    assert mind.learner.problems() == []
