"""The rules in a file such as CLAUDE.md, apart from its code, tables and descriptions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from mind_tui.domain.items import HEADING_MARK
from mind_tui.language.cues import cues, reads_as
from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold

LONGEST_RULE = 600
_LONGEST_CONTEXT = 80
_LONGEST_FRAGMENT = 160
_BINDING = {"obligation", "prohibition", "desist"}

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?:[.!?](?=\s+[^a-z\s])|[。！？])")
_CODE = re.compile(r"`[^`]*`")
_DECORATION = re.compile(r"(`[^`]*`)|\*\*|(?<!\w)__(?=\w+ )|<!--(?:(?!<!--).)*?-->|^\[[ xX]\] ")
_LEADING_SIGNS = re.compile(r"^[^\w`\"'(\[@./<~$¿¡「-]+|^(?:\d+[.)]|-)\s+")
_WRONG_SIGNS = ("❌", "🚫", "⛔", "✗", "✘")
_GLOSSARY = re.compile(
    r"^(?:`[^`]+`|\[[^]]+\]\([^)]+\)|[\w./-]+[./]\w*)(?:\s*(?:[,/]|and|и|e|y)\s*`[^`]+`)*\s*(?:[-–—:→=(]|$)"
)
_LABEL = re.compile(r"^([^:：.`]{1,40})[:：]\s*")
_OPENING_CLAUSE = re.compile(r"^[^,:，]{3,140}[,:，]\s*")


@dataclass(frozen=True, slots=True)
class Rule:
    text: str
    """With its heading, where that says what the rule is about."""
    quote: str
    line: int


def find_rules(markdown: str, *, all_rules: bool = False) -> list[Rule]:
    """`all_rules`: the file's sort holds nothing else, so a list item needs no verb to be one."""
    root = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(markdown))
    rules: list[Rule] = []
    headings: list[tuple[str, str]] = []
    for node in root.children:
        if node.type == "heading":
            headings = [above for above in headings if above[0] < node.tag]
            headings.append((node.tag, _plain(node)))
            continue
        titles = [title for _, title in headings]
        if any(_is("aside", title) for title in titles):
            continue
        # A first-level heading names the file, not a subject.
        subjects = [title for tag, title in headings if tag != "h1" or _is("negative", title)]
        subject = next((t for t in reversed(subjects) if not _is("generic", t)), "")
        listed = all_rules or any(_is("normative", title) for title in (subjects or titles)[-2:])
        rules += _block(node, subject, listed and not _is("descriptive", subject))
    return list({rule.text: rule for rule in reversed(rules)}.values())[::-1]


def find_notes(markdown: str, *, is_topic: bool) -> list[Rule]:
    """A client's notes to itself: a topic's opening paragraph, or the entries of an index."""
    notes: list[Rule] = []
    for node in SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(markdown)).walk():
        if node.type != "paragraph":
            continue
        text = _plain(node, keep_colon=True)
        label = _LABEL.match(text)
        points_elsewhere = text.startswith("[") or text.endswith((":", "："))
        explains = label and (_is("aside", label[1]) or label[1].lower() == "how to apply")
        in_list = node.parent is not None and node.parent.type == "list_item"
        wanted = in_list or _is_rule(text) or (is_topic and not notes)
        if wanted and not (points_elsewhere or explains) and _has_substance(text):
            text = text if len(text) <= LONGEST_RULE else _sentences(text)[0]
            notes += [Rule(text, text, (node.map or (0, 0))[0] + 1)] * (len(text) <= LONGEST_RULE)
    return notes


def _block(node: SyntaxTreeNode, subject: str, listed: bool) -> Iterator[Rule]:
    if node.type == "paragraph":
        yield from _paragraph(node, subject, listed)
    elif node.type == "blockquote":
        for child in node.children:
            yield from _block(child, subject, listed)
    elif node.type in ("bullet_list", "ordered_list"):
        if lead := _lead_in(node):
            if _is("aside", lead) or _is("quoting", lead):
                return
            if len(lead) <= _LONGEST_CONTEXT and not _is("generic", lead):
                subject = (
                    lead
                    if _is("negative", lead) or len(lead) > 25 or not subject
                    else f"{subject}, {lead}"
                )
            listed = _is("normative", lead) or (listed and not _is("descriptive", lead))
        for item in node.children:
            for child in item.children:
                yield from _block(child, subject, listed)


def _paragraph(node: SyntaxTreeNode, subject: str, listed: bool) -> Iterator[Rule]:
    in_list = node.parent is not None and node.parent.type == "list_item"
    source, first = node.children[0].content, (node.map or (0, 0))[0] + 1
    lines = source.split("\n")
    # Plain-text rule files put one rule on each line, with no blank line between.
    is_wrapped = any(
        line.lstrip()[:1].islower() or line.rstrip().endswith(",") for line in lines[1:]
    )
    for offset, raw in [(0, source)] if is_wrapped or in_list else enumerate(lines):
        text = _clean(raw)
        if text.endswith((":", "：")):
            text = _completed(text, node) if raw.endswith(lines[-1]) else ""
        label = _LABEL.match(text)
        if not text or text.startswith("|") or (label and _is("aside", label[1])):
            continue
        forbidden = raw.lstrip("* ").startswith(_WRONG_SIGNS) and not _is_negated(text)
        context = "Avoid" if forbidden and not _is("negative", subject) else subject
        for quote in _rules_in(text, in_list, listed or _is("negative", context)):
            yield Rule(_in_context(context, quote), quote, first + offset)


def _rules_in(text: str, in_list: bool, listed: bool) -> Iterator[str]:
    sentences = _sentences(text)
    binding = [_is_rule(sentence) for sentence in sentences]
    if in_list and len(text) <= LONGEST_RULE:
        is_fragment = listed and len(text) <= _LONGEST_FRAGMENT and not _describes(text)
        is_entry = _GLOSSARY.match(text) and not cues(_CODE.sub("x", text)) & _BINDING
        if not is_entry and (any(binding) or is_fragment) and _has_substance(text):
            yield text
        return
    for is_rule, run in groupby(zip(binding, sentences, strict=True), key=lambda pair: pair[0]):
        found = [sentence for _, sentence in run]
        for quote in [" ".join(found)] if sum(map(len, found)) <= LONGEST_RULE else found:
            if is_rule and len(quote) <= LONGEST_RULE and _has_substance(quote):
                # "It must not change" means nothing without the sentence before it.
                if not _is("dangling", quote):
                    yield quote
                elif len(text) <= LONGEST_RULE:
                    yield text


def _is_rule(sentence: str) -> bool:
    words = _CODE.sub("x", sentence)
    if words.endswith(("?", "？")) or _is("about the file", words):
        return False
    starts = {words, _LABEL.sub("", words)}
    if _is("condition", words):
        starts.add(_OPENING_CLAUSE.sub("", words))
    return _is("binding", words) or any(
        _is("imperative", start) or (not start.isascii() and reads_as("order", start))
        for start in starts
    )


def _describes(text: str) -> bool:
    words = _CODE.sub("x", text)
    return any(_is("description", start) for start in (words, _LABEL.sub("", words)))


def _has_substance(text: str) -> bool:
    """More than a name or a link: at least two words of its own, or one and some code."""
    own = re.sub(r"\[[^][]*+\]\([^)[]*+\)|https?://\S+", " ", _CODE.sub(" ", text))
    unspaced = sum(ord(character) > 0x2E7F for character in own)
    return len(re.findall(r"\w+", own)) + ("`" in text) + unspaced // 2 >= 2


def _completed(opening: str, node: SyntaxTreeNode) -> str:
    """ "Run the tests with:" and a one-line code block are one rule. Other lead-ins are none."""
    following = node.next_sibling
    if following is not None and following.type in ("fence", "code_block"):
        code = following.content.strip()
        if code and "\n" not in code and len(code) <= _LONGEST_FRAGMENT:
            return f"{opening} `{code}`"
    return " ".join(_sentences(opening)[:-1])


def _lead_in(node: SyntaxTreeNode) -> str:
    before = node.previous_sibling
    if before is None or before.type != "paragraph":
        return ""
    raw, text = before.children[0].content.strip(), _plain(before, keep_colon=True)
    is_title = raw.startswith("**") and raw.endswith("**") and raw.count("**") == 2
    return (
        _sentences(text)[-1].rstrip(":： ")
        if text and (text.endswith((":", "：")) or is_title)
        else ""
    )


def _in_context(subject: str, quote: str) -> str:
    if not subject or len(subject) > _LONGEST_CONTEXT or fold(subject) in fold(quote):
        return quote
    # Under "Never", a bare item says the opposite of what is meant.
    if _is("negative", subject) and not _is_negated(quote):
        return f"{subject}: {quote}"
    return f"{subject}{HEADING_MARK}{quote}"


def _is_negated(text: str) -> bool:
    """In its main clause: "Commit code that does not build" still tells the reader to commit."""
    folded = fold(_CODE.sub("x", text))
    inner = phrases("instructions", "subordinate").search(folded, 1)
    return _is("negation", folded[: inner.start() if inner else None])


def _sentences(text: str) -> list[str]:
    masked = _CODE.sub(lambda code: "X" * len(code[0]), text)
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    return [part for a, b in pairwise(cuts) if (part := text[a:b].strip())]


def _plain(node: SyntaxTreeNode, *, keep_colon: bool = False) -> str:
    text = _clean(node.children[0].content) if node.children else ""
    return text if keep_colon else text.rstrip(":： ")


def _clean(source: str) -> str:
    text = _DECORATION.sub(lambda found: found[1] or "", " ".join(source.split()))
    return _LEADING_SIGNS.sub("", _LEADING_SIGNS.sub("", text.strip())).strip()


def _is(section: str, text: str) -> bool:
    return phrases("instructions", section).search(fold(text).strip()) is not None
