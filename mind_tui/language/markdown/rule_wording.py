"""How a sentence of an instruction file reads: as a rule, a description or a pointer elsewhere."""

import re
from itertools import pairwise

from mind_tui.language.cues import cues, reads_as
from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold

CODE = re.compile(r"`[^`]*`")
LABEL = re.compile(r"^([^:：.`]{1,40})[:：]\s*")

_BINDING = {"obligation", "prohibition", "desist"}
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?:[.!?](?=\s+[^a-z\s])|[。！？])")
_DECORATION = re.compile(r"(`[^`]*`)|\*\*|(?<!\w)__(?=\w+ )|<!--(?:(?!<!--).)*?-->|^\[[ xX]\] ")
_LEADING_SIGNS = re.compile(r"^[^\w`\"'(\[@./<~$¿¡「-]+|^(?:\d+[.)]|-)\s+")
_CLOSING_EMPHASIS = re.compile(r"(?<=[:：])[*_]{1,2}$|(?<=[\w)])\*$")
_GLOSSARY = re.compile(
    r"^(?:`[^`]+`|\[[^]]+\]\([^)]+\)|[\w./-]+[./]\w*)(?:\s*(?:[,/]|and|и|e|y)\s*`[^`]+`)*\s*(?:[-–—:→=(]|$)"
)
_OPENING_CLAUSE = re.compile(r"^[^,:，]{3,140}[,:，]\s*")
_LINK = re.compile(r"\[[^][]*+\]\([^)[]*+\)|https?://\S+")
_SAMPLE = re.compile(r'`[^`]*`|(?<!\w)"[^"]{1,200}+"|“[^“”]{1,200}+”')
_IN_PASSING = re.compile(r"\([^()]*+\)|[,;—–] ?(?:as|see) .*")


def says(section: str, text: str) -> bool:
    """Whether the text matches that section of `data/instructions.txt`."""
    return phrases("instructions", section).search(fold(text).strip()) is not None


def is_rule(sentence: str) -> bool:
    words = _SAMPLE.sub("x", sentence)
    if words.endswith(("?", "？")) or says("about the file", words):
        return False
    starts = {words, LABEL.sub("", words)}
    if says("condition", words):
        starts.add(_OPENING_CLAUSE.sub("", words))
    label = LABEL.match(sentence)
    return (
        says("binding", words)
        or bool(label and sentence.startswith("`", label.end()) and is_timed(label[1]))
        or any(
            says("imperative", start) or (not start.isascii() and reads_as("order", start))
            for start in starts
        )
    )


def is_occasion(title: str) -> bool:
    """It says when to do what follows, or that one must: "Before a commit", but not "Setup"."""
    words = _SAMPLE.sub("x", title)
    return any(says(section, words) for section in ("occasion", "condition", "binding"))


def demands(opening: str) -> bool:
    said = sentences(opening)
    return any(map(is_rule, said)) or is_occasion(said[-1]) or is_timed(said[0])


def is_timed(text: str) -> bool:
    return says("occasion", CODE.sub("x", text))


def announces(sentence: str) -> bool:
    """It brings in what follows, colon or not: "Before a push", "Always run these"."""
    is_title = sentence[-1:] not in ".!?。！？" and is_timed(sentence) and not is_rule(sentence)
    return "`" not in sentence and (is_title or (is_rule(sentence) and says("ahead", sentence)))


def only_illustrates(opening: str) -> bool:
    last = sentences(opening)[-1].rstrip(":： ")
    return says("aside", last) or says("quoting", last)


def stands_alone(lead: str) -> bool:
    """ "Handlers must validate their input:" is a rule even without the sample under it."""
    words = CODE.sub("x", lead)
    is_firm = says("binding", words) or (is_timed(lead) and is_rule(lead))
    return len(lead.split()) > 3 and is_firm and not says("unfinished", words)


def is_order(lead: str) -> bool:
    """A title such as "Test helpers" only looks like one."""
    return is_rule(lead) and (
        len(lead.split()) > 3 or says("binding", lead) or says("unfinished", lead) or is_timed(lead)
    )


def describes(text: str) -> bool:
    words = CODE.sub("x", text)
    return any(says("description", start) for start in (words, LABEL.sub("", words)))


def is_glossary_entry(text: str) -> bool:
    return bool(_GLOSSARY.match(text)) and not cues(CODE.sub("x", text)) & _BINDING


def points_elsewhere(sentence: str) -> bool:
    """ "Follow the checklist above": what it asks for is in another part of the file."""
    # Code is something to act on, but words in quotation marks may only name the other part.
    words = _IN_PASSING.sub("", _SAMPLE.sub(lambda m: "`" if m[0][0] == "`" else "x", sentence))
    own, code, _ = words.partition("`")
    return says("elsewhere", own + code) and not (code and ":" in own)


def leans_back(sentence: str) -> bool:
    """ "It must not change" means nothing without the sentence before it."""
    return says("dangling", _SAMPLE.sub("x", sentence))


def means_the_block_before(sentence: str) -> bool:
    """ "All of these must pass", after a list or some commands."""
    return "`" not in sentence and leans_back(sentence) and says("several", sentence)


def has_substance(text: str) -> bool:
    """More than a name or a link: at least two words of its own, or one and some code."""
    if _LINK.fullmatch(LABEL.sub("", text)) and not says("binding", text):
        return False
    own = _LINK.sub(" ", CODE.sub(" ", text))
    unspaced = sum(ord(character) > 0x2E7F for character in own)
    return len(re.findall(r"\w+", own)) + ("`" in text) + unspaced // 2 >= 2


def is_negated(text: str) -> bool:
    """In its main clause: "Commit code that does not build" still tells the reader to commit."""
    folded = fold(CODE.sub("x", text))
    inner = phrases("instructions", "subordinate").search(folded, 1)
    return says("negation", folded[: inner.start() if inner else None])


def sentences(text: str) -> list[str]:
    masked = CODE.sub(lambda code: "X" * len(code[0]), text)
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    return [part for a, b in pairwise(cuts) if (part := text[a:b].strip())]


def clean(source: str) -> str:
    """On one line, without emphasis, bullets or emoji before it."""
    text = _DECORATION.sub(lambda found: found[1] or "", " ".join(source.split()))
    text = _LEADING_SIGNS.sub("", _LEADING_SIGNS.sub("", text.strip())).strip()
    return _CLOSING_EMPHASIS.sub("", text) if source.lstrip().startswith(("*", "_")) else text
