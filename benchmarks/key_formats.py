"""Rewrites Mind's table of key prefixes from the rule catalogue that Kingfisher bundles.

    pip install kingfisher-secret-scanner && python -m benchmarks.key_formats

Loading the catalogue takes longer than a whole hook may, so Mind keeps two facts of each format:
how a key starts, and how many characters follow at the least. Raise `redaction.EDITION` afterwards.
"""

import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from re import _parser as parser
from typing import Any

from mind_tui.redaction.formats import TABLE

MOST_SPELLINGS = 16
SHORTEST_PREFIX, SHORTEST_REST = 3, 12
NOT_SECRET = re.compile(
    r"(?:client|account|tenant|app|key)-id\b|public|publishable|url|username|connection"
)


def starts(nodes: list[Any]) -> tuple[list[str], bool]:
    """The literal ways in which a pattern can start, and whether they are all of it."""
    found = [""]
    for kind, value in nodes:
        if kind is parser.AT:
            continue
        ways, whole = _ways(kind, value)
        if len(found) * len(ways) > MOST_SPELLINGS:
            return found, False
        found = [start + way for start in found for way in ways]
        if not whole:
            return found, False
    return found, True


def _ways(kind: Any, value: Any) -> tuple[list[str], bool]:
    if kind is parser.LITERAL:
        return [chr(value)], True
    if kind is parser.IN and all(inner is parser.LITERAL for inner, _ in value):
        return [chr(code) for _, code in value], True
    if kind is parser.SUBPATTERN:
        return starts(value[3])
    if kind is parser.BRANCH:
        branches = [starts(branch) for branch in value[1]]
        return [way for ways, _ in branches for way in ways], all(whole for _, whole in branches)
    return [""], False


def formats(pattern: str) -> Iterator[tuple[str, int]]:
    # Go's dialect, in which flags may stand anywhere. A rule that needs a label gives no prefix.
    tree = parser.parse(re.sub(r"\(\?[ims]+\)|\\z", "", pattern).replace("[:alnum:]", r"\w"))
    nodes = [node for node in tree if node[0] is not parser.AT]
    if nodes[0][0] is parser.BRANCH and starts(nodes[:1])[0][0] == "":  # a boundary, spelt out
        nodes = nodes[1:]
    if nodes and nodes[0][0] is parser.SUBPATTERN and nodes[0][1][0]:
        nodes = list(nodes[0][1][3])
    elif tree.state.groups > 1:
        return
    least = parser.SubPattern(tree.state, nodes).getwidth()[0]
    for prefix in starts(nodes)[0]:
        is_token = (
            re.fullmatch(r"(?![0-9a-f]+$)\w[\w.-]*", prefix) and len(prefix) >= SHORTEST_PREFIX
        )
        if is_token and least - len(prefix) >= SHORTEST_REST:
            yield prefix, least - len(prefix)


def main() -> None:
    from kingfisher_sdk import Rules

    rules, table = Rules(cache=False), dict[str, int]()
    for rule in rules.metadata():
        if rule["visible"] and not NOT_SECRET.search(rule["id"]):
            try:
                for prefix, rest in formats(rules.detail(rule["id"])["detection_regex"]):
                    table[prefix] = min(rest, table.get(prefix, rest))
            except re.error as error:
                print(f"Left out {rule['id']}: {error}")
    source = f"kingfisher-secret-scanner {version('kingfisher-secret-scanner')}"
    lines = [
        f"# Written by benchmarks.key_formats from the Betterleaks and Veles rules in {source}."
    ]
    lines += [f"{prefix} {rest}" for prefix, rest in sorted(table.items())]
    Path(TABLE).write_text("\n".join(lines) + "\n")
    print(f"{len(table)} prefixes")


if __name__ == "__main__":
    main()
