"""The notes in a client's auto-memory."""

from mind_tui.language import markdown_nodes as nodes
from mind_tui.language import rule_wording as wording
from mind_tui.language.instructions import LONGEST_RULE, Rule
from mind_tui.language.rule_wording import LABEL, clean, is_rule, says, sentences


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
