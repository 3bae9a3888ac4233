"""Whether the person went on to correct a recorded action."""

from mind_tui.beliefs.guards.matching import parts
from mind_tui.domain.guards import GuardCondition, GuardKind
from mind_tui.domain.items import Item
from mind_tui.domain.work import REFUSAL, StoredEvent
from mind_tui.language.cues import cues
from mind_tui.language.lexicon import phrases
from mind_tui.language.sentences.prose import own_sentences
from mind_tui.language.tokens import fold, terms, words
from mind_tui.store.actions import RecordedActions

_MESSAGES_READ = 2
"""Of the person's after an action. A correction that comes later is too hard to tie to it."""
_SHORT = 12
"""Words."""
_FORBIDS = frozenset({"never", "ban", "desist", "prohibition", "contrast"})


class Corrections:
    def __init__(self, actions: RecordedActions, item: Item) -> None:
        self._actions, self._quotes = actions, actions.quotes_for(item.number)

    def after(self, event: StoredEvent, condition: GuardCondition, action: str) -> str:
        """Words that became evidence for the belief, or that speak against this very thing."""
        is_finish = condition.kind is GuardKind.BEFORE_FINISH
        for message in self._actions.after(event, 1 if is_finish else _MESSAGES_READ):
            if message.number in self._quotes:
                return self._quotes[message.number]
            said = [message.text[span.start : span.end] for span in own_sentences(message.text)]
            for sentence in said:
                objects = _misses_a_run if is_finish else _forbids
                if _names(sentence, condition, action) and objects(sentence):
                    return sentence
            # A bare "no, not like that" concerns the last thing that the client did.
            is_no = said and (message.tool == REFUSAL or _has("reversal", said[0][:12]))
            if is_no and not is_finish and not self._actions.acted_between(event, message):
                return said[0]
        return ""


def _names(sentence: str, condition: GuardCondition, action: str) -> bool:
    glob = parts(condition.pattern)[0]
    if condition.kind is GuardKind.PATH:
        names = (path.rstrip("/*").rpartition("/")[2] for path in (*action.split(", "), glob))
        return any(name and fold(name) in fold(sentence) for name in names)
    # In `git push` and `make test`, the program says too little.
    subject = set(terms(" ".join(glob.split()[1:]))) - {"run"} or set(terms(glob))
    return not subject.isdisjoint(terms(sentence))


def _forbids(sentence: str) -> bool:
    """A long sentence with a "no" or an "instead" is usually about something else."""
    said = words(sentence)
    protests = _has("reversal", sentence) or {"why", "you"} <= set(said)
    return bool(cues(sentence) & _FORBIDS) or (protests and len(said) <= _SHORT)


def _misses_a_run(sentence: str) -> bool:
    """It says that the command fails, or asks for it to be run."""
    said = terms(sentence)
    asks = "run" in said and len(words(sentence)) <= _SHORT
    return asks or "fail" in said or _has("persisting", sentence)


def _has(section: str, text: str) -> bool:
    return phrases("aftermath", section).search(fold(text)) is not None
