"""The rules in a file such as CLAUDE.md, and the notes in a client's auto-memory.

A block of commands or a list is read with what leads in to it: a heading, a bold line, a sentence
or a list item. Where neither makes sense without the other, they are one rule.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from markdown_it.tree import SyntaxTreeNode as Node

from mind_tui.domain.items import HEADING_MARK
from mind_tui.language.markdown import blocks as nodes
from mind_tui.language.markdown import rule_wording as wording
from mind_tui.language.markdown.blocks import commented_groups
from mind_tui.language.markdown.rule_wording import LABEL, clean, is_rule, says, sentences
from mind_tui.language.tokens import fold

LONGEST_RULE = 600
_LONGEST_CHECKLIST = 900
_LONGEST_LEAD = 300
_LONGEST_CONTEXT = 80
_LONGEST_FRAGMENT = 160

_WRONG_SIGNS = ("❌", "🚫", "⛔", "✗", "✘")


@dataclass(frozen=True, slots=True)
class Rule:
    text: str
    """With its heading, where that says what the rule is about."""
    quote: str
    line: int


@dataclass(frozen=True, slots=True)
class _Context:
    subject: str
    listed: bool
    """A list item here needs no verb to be a rule."""
    title: str
    """The nearest heading or bold line, however little it says."""
    occasion: str
    """The nearest that says when to act, as "Before every commit" does."""
    line: int


def find_rules(markdown: str, *, all_rules: bool = False) -> list[Rule]:
    """`all_rules`: the file's sort holds nothing else, so a list item needs no verb to be one."""
    rules: list[Rule] = []
    headings: list[Node] = []
    for is_heading, run in groupby(
        nodes.parse(markdown).children, lambda node: node.type == "heading"
    ):
        if is_heading:
            for node in run:
                headings = [*(above for above in headings if above.tag < node.tag), node]
        elif not any(says("aside", nodes.title(heading)) for heading in headings):
            rules += _blocks(run, _under(headings, all_rules))
    return list({rule.text: rule for rule in reversed(rules)}.values())[::-1]


def _under(headings: Sequence[Node], all_rules: bool) -> _Context:
    titles = [nodes.title(heading) for heading in headings]
    # A first-level heading names the file, not a subject.
    subjects = [
        title
        for heading, title in zip(headings, titles, strict=True)
        if heading.tag != "h1" or says("negative", title)
    ]
    subject = next((title for title in reversed(subjects) if not says("generic", title)), "")
    nearest = (subjects or titles)[-2:]
    listed = all_rules or any(says("normative", title) for title in nearest)
    return _Context(
        subject,
        listed and not says("descriptive", subject),
        titles[-1] if titles else "",
        next(filter(wording.is_occasion, reversed(nearest)), ""),
        nodes.line(headings[-1]) if headings else 1,
    )


def _blocks(siblings: Iterable[Node], outer: _Context) -> Iterator[Rule]:
    """Each list, and each run of code blocks, is read with the paragraphs around it."""
    runs, context = nodes.runs(siblings), outer
    prose = [None, *(run[0] if nodes.is_prose(run[0]) else None for run in runs), None]
    is_block = [run[0].type in nodes.LISTS or nodes.is_code(run[0]) for run in runs] + [False] * 2
    for at, run in enumerate(runs):
        node, lead, sequel = run[0], prose[at], prose[at + 2]
        if is_block[at]:
            is_list = node.type in nodes.LISTS
            found = list(_list(lead, node, context) if is_list else _commands(lead, run, context))
            yield from _with_sequel(found, run, None if is_block[at + 2] else sequel, context)
            context = outer if lead and nodes.is_title(lead) else context
        elif nodes.is_prose(node):
            if nodes.is_title(node):
                title = nodes.title(node)
                occasion = title if wording.is_occasion(title) else outer.occasion
                context = replace(outer, title=title, occasion=occasion, line=nodes.line(node))
            if not is_block[at + 1] and not (is_block[at - 1] and _looks_back(node)):
                yield from _paragraph(node, context)


def _looks_back(paragraph: Node) -> bool:
    text = clean(nodes.source(paragraph))
    said = sentences(text)
    is_short = 0 < len(text) <= _LONGEST_LEAD and not text.endswith(nodes.COLONS)
    return is_short and is_rule(said[0]) and wording.means_the_block_before(said[0])


def _with_sequel(
    found: list[Rule], run: Sequence[Node], sequel: Node | None, context: _Context
) -> list[Rule]:
    """ "All of these must pass" joins the one rule that it means, or makes one of a bare block."""
    if not (sequel and _looks_back(sequel)):
        return found
    text = clean(nodes.source(sequel))
    if len(found) == 1:
        (rule,) = found
        return [replace(rule, text=f"{rule.text.rstrip('.')}. {text}")]
    if run[0].type in nodes.LISTS:
        parts = [nodes.flattened(item) for item in run[0].children]
    else:
        parts = [command for block in run for command in nodes.commands_in(block)]
    return found or [_joined(text, parts, context, nodes.line(sequel))] * bool(parts)


def _commands(lead: Node | None, blocks: Sequence[Node], context: _Context) -> Iterator[Rule]:
    opening = _opening(lead)
    commands = [command for block in blocks for command in nodes.commands_in(block)]
    if lead and opening and not wording.only_illustrates(opening):
        is_open = nodes.is_open(lead)
        if not commands and is_open and is_rule(opening):
            commands = _one_line(blocks[0])
        last = sentences(opening)[-1]
        is_about_them = is_open or (
            is_rule(last)
            and (says("unfinished", last) or not ("`" in last or wording.is_negated(last)))
        )
        if commands and is_about_them and (context.occasion or wording.demands(opening)):
            yield from _paragraph(lead, context, without=opening)
            yield _joined(opening, commands, context, nodes.line(lead))
            return
    if lead:
        yield from _paragraph(lead, context, closes=True)
    if opening and wording.only_illustrates(opening):
        return
    if commands and context.occasion:
        yield _joined(context.title, commands, context, context.line)
        return
    for block in (block for block in blocks if block.type in nodes.CODE_BLOCKS):
        for comment, group in commented_groups(block.content, block.info):
            if group and (
                says("binding", comment) or (is_rule(comment) and wording.is_timed(comment))
            ):
                yield _joined(comment, group, context, nodes.line(block))


def _list(lead: Node | None, node: Node, context: _Context) -> Iterator[Rule]:
    opening = _opening(lead) if lead and nodes.is_open(lead) else ""
    last = sentences(opening)[-1].rstrip(":： ") if opening else ""
    if last and wording.only_illustrates(last):
        yield from _paragraph(lead, context) if lead else ()
        return
    within = _within(last, context, nodes.line(lead)) if lead and last else context
    found = [list(_blocks(item.children, within)) for item in node.children]
    entries = [nodes.flattened(item) for item in node.children]
    if _is_one_rule(last, within, entries, found):
        start = nodes.line(lead) if lead and last else context.line
        yield from _paragraph(lead, context, without=opening) if lead else ()
        if sum(map(len, entries)) + len(opening) <= _LONGEST_CHECKLIST - 4 * len(entries):
            yield _joined(opening or context.title, entries, context, start)
            return
        bare = [text for text, rules in zip(entries, found, strict=True) if not rules]
        if bare := [text for text in bare if text.startswith("`")]:
            yield _joined(opening or context.title, bare, context, start)
        elif lead and last:
            yield from _ruled(last, lead, context) if wording.stands_alone(last) else ()
    elif lead:
        yield from _paragraph(lead, context, closes=not (any(found) and last in within.subject))
    yield from (rule for rules in found for rule in rules)


def _is_one_rule(lead: str, context: _Context, entries: list[str], found: list[list[Rule]]) -> bool:
    """The items are commands or the ends of the lead-in's sentence, and not rules of their own."""
    if says("negative", lead or context.title):
        return not any(found) and all(entry.startswith("`") for entry in entries)
    is_order = wording.is_order(lead)
    if not (is_order or context.occasion):
        return False
    holds_commands = [
        entry.startswith("`") or entry.endswith("`") or ": `" in entry for entry in entries
    ]
    has_bare_command = any(
        entry.startswith("`") and not rules for entry, rules in zip(entries, found, strict=True)
    )
    is_timed = wording.is_timed(lead) or wording.is_timed(context.occasion)
    return (
        (has_bare_command and (is_timed or is_order or not lead))
        or (is_timed and all(holds_commands))
        or (is_order and (not all(found) or len(lead) > _LONGEST_CONTEXT))
    )


def _within(lead: str, context: _Context, line: int) -> _Context:
    subject = context.subject
    if len(lead) <= _LONGEST_CONTEXT and not (says("generic", lead) or lead.endswith(".")):
        stands_alone = says("negative", lead) or len(lead) > 25 or not subject
        subject = lead if stands_alone else f"{subject}, {lead}"
    listed = says("normative", lead) or (context.listed and not says("descriptive", lead))
    occasion = lead if wording.is_occasion(lead) else context.occasion
    return _Context(subject, listed, lead, occasion, line)


def _paragraph(
    node: Node, context: _Context, *, without: str = "", closes: bool = False
) -> Iterator[Rule]:
    """`without`: its end, which is in another rule. `closes`: a lead-in may be a rule by itself."""
    pieces = nodes.pieces(node)
    for offset, raw in enumerate(pieces):
        text = clean(raw)
        if without and offset == len(pieces) - 1:
            text = text.removesuffix(without).strip()
        elif text.endswith(nodes.COLONS):
            *before, last = sentences(text)
            last = last.rstrip(":： ")
            text = " ".join([*before, *[last] * (closes and wording.stands_alone(last))])
        forbidden = raw.lstrip("* ").startswith(_WRONG_SIGNS) and not wording.is_negated(text)
        is_avoided = forbidden and not says("negative", context.subject)
        here = replace(context, subject="Avoid") if is_avoided else context
        yield from _ruled(text, node, here, offset)


def _ruled(text: str, node: Node, context: _Context, offset: int = 0) -> Iterator[Rule]:
    label = LABEL.match(text)
    if not text or text.startswith("|") or (label and says("aside", label[1])):
        return
    listed = context.listed or says("negative", context.subject)
    for quote in _rules_in(text, nodes.is_item(node), listed):
        # "Commit guidelines" adds nothing to an order, but is all that "Imperative mood" is about.
        is_topic = " " in context.title and says("generic", context.title)
        is_bare = len(quote.split()) <= 6 and "`" not in quote and not is_rule(quote)
        is_needed = is_topic and is_bare and not says("negative", context.subject)
        subject = context.title if is_needed else context.subject
        yield Rule(_in_context(subject, quote), quote, nodes.line(node) + offset)


def _rules_in(text: str, in_list: bool, listed: bool) -> Iterator[str]:
    said = sentences(text)
    binding = [is_rule(each) and not wording.points_elsewhere(each) for each in said]
    if in_list and len(text) <= LONGEST_RULE:
        is_fragment = listed and len(text) <= _LONGEST_FRAGMENT and not wording.describes(text)
        is_wanted = any(binding) or (is_fragment and not wording.points_elsewhere(text))
        if is_wanted and not wording.is_glossary_entry(text) and wording.has_substance(text):
            yield text
        return
    if len(said) == 1 and says("ahead", text) and wording.means_the_block_before(text):
        return
    runs = [list(run) for binds, run in groupby(range(len(said)), binding.__getitem__) if binds]
    if len(text) <= LONGEST_RULE and any(wording.leans_back(said[run[0]]) for run in runs):
        yield from [text] * wording.has_substance(text)
        return
    for run in runs:
        fits = sum(len(said[at]) for at in run) <= LONGEST_RULE
        for first, last in [(run[0], run[-1])] if fits else zip(run, run, strict=True):
            first -= first > 0 and wording.leans_back(said[first])
            quote = " ".join(said[first : last + 1])
            is_whole = not wording.leans_back(quote) and wording.has_substance(quote)
            if is_whole and len(quote) <= LONGEST_RULE + last - first:
                yield quote


def _joined(opening: str, parts: Sequence[str], context: _Context, line: int) -> Rule:
    quote = f"{opening.rstrip(':：.。 ')}:"
    for at, part in enumerate(parts):
        if at and len(quote) + len(part) > _LONGEST_CHECKLIST:
            quote += f"; and {len(parts) - at} more in the file"
            break
        is_joined = not at or quote.lower().endswith((" and", " or"))
        quote += f"{'' if is_joined else ';'} {part.rstrip('.,;')[:_LONGEST_CHECKLIST]}"
    titles = dict.fromkeys((context.occasion, context.subject))
    subject = ""
    for title in titles:
        both = f"{subject}, {title}" if subject and subject not in title else title
        if title and fold(title) not in fold(opening) and len(both) <= _LONGEST_CONTEXT:
            subject = both
    return Rule(_in_context(subject, quote), quote, line)


def _in_context(subject: str, quote: str) -> str:
    if not subject or len(subject) > _LONGEST_CONTEXT or fold(subject) in fold(quote):
        return quote
    # Under "Never", a bare item says the opposite of what is meant.
    if says("negative", subject) and not wording.is_negated(quote):
        return f"{subject}: {quote}"
    return f"{subject}{HEADING_MARK}{quote}"


def _opening(lead: Node | None) -> str:
    """The end of a paragraph that may bring in a block: its last line, or else last sentence."""
    text = clean(nodes.pieces(lead)[-1]) if lead else ""
    text = text if len(text) <= _LONGEST_LEAD else sentences(text)[-1]
    return text if len(text) <= _LONGEST_LEAD else ""


def _one_line(block: Node) -> list[str]:
    code = block.content.strip() if block.type in nodes.CODE_BLOCKS else ""
    return [f"`{code}`"] if code and "\n" not in code and len(code) <= _LONGEST_FRAGMENT else []


def find_notes(markdown: str, *, is_topic: bool) -> list[Rule]:
    """A client's notes to itself: a topic's opening paragraph, or the entries of an index."""
    notes: list[Rule] = []
    for node in nodes.parse(markdown).walk():
        if node.type != "paragraph":
            continue
        text = clean(nodes.source(node))
        label = LABEL.match(text)
        points_elsewhere = text.startswith("[") or text.endswith(nodes.COLONS)
        explains = label and (says("aside", label[1]) or label[1].lower() == "how to apply")
        wanted = nodes.is_item(node) or is_rule(text) or (is_topic and not notes)
        if wanted and not (points_elsewhere or explains) and wording.has_substance(text):
            text = text if len(text) <= LONGEST_RULE else sentences(text)[0]
            notes += [Rule(text, text, nodes.line(node))] * (len(text) <= LONGEST_RULE)
    return notes
