"""Finds keys, passwords and what is marked private in text, and replaces each with a mark.

Three kinds of evidence decide: a label (`labels`), the shape of the value (`shapes`, `formats`),
and its position (`assignments`, `sentences`, `tables`, `commands`, `addresses`, `blocks`).

A hook pays for every pattern that it compiles, so each is compiled when its cue is first seen.
Work around a cue is bounded, which keeps the whole linear.
"""

from collections.abc import Iterator

from mind_tui.redaction import addresses, blocks, commands, formats, tables, unlabelled
from mind_tui.redaction.assignments import assigned
from mind_tui.redaction.blocks import without_private
from mind_tui.redaction.labels import labels_in
from mind_tui.redaction.scanning import MARK, Span, places
from mind_tui.redaction.sentences import near
from mind_tui.redaction.shapes import Shape, shape_of

__all__ = ["EDITION", "MARK", "redact", "secrets_in", "without_private"]

EDITION = 2
"""Raised whenever the rules find more, so that what is stored is redacted again."""

_MOST_ECHOES = 20
_MOST_PASSES = 4


def redact(text: str) -> str:
    """The text without its secrets. Applying it again changes nothing."""
    text = without_private(text)
    # A mark is shorter than most secrets, which can bring another within a label's reach.
    for _ in range(_MOST_PASSES):
        if not (spans := secrets_in(text)):
            break
        kept = zip((0, *(end for _, end in spans)), (*(s for s, _ in spans), None), strict=True)
        text = MARK.join(text[start:end] for start, end in kept)
    return text


def secrets_in(text: str) -> list[Span]:
    """In order, and none touches another."""
    found = [span for span in _found(text) if text[slice(*span)] != MARK]
    merged: list[Span] = []
    for start, end in sorted((*found, *_echoes(text, found))):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _found(text: str) -> Iterator[Span]:
    lower = text.replace("İ", "I").lower()  # the only letter whose lower case is longer
    labels, done = list(labels_in(text, lower)), 0
    for label in labels:
        if label.start >= done:
            for span in assigned(text, label) or near(text, label):
                done = max(done, span[1])
                yield span
    yield from unlabelled.passwords(text)
    yield from tables.columns(text, labels)
    yield from tables.nested(text, labels)
    yield from commands.arguments(text)
    yield from addresses.credentials(text, lower)
    yield from blocks.private_keys(text)
    yield from formats.keys(text)


def _echoes(text: str, found: list[Span]) -> Iterator[Span]:
    """What is known to be a secret in one place is one wherever the text repeats it."""
    values = dict.fromkeys(text[start:end] for start, end in found if 8 <= end - start <= 200)
    for value in list(values)[:_MOST_ECHOES]:
        if shape_of(value) >= Shape.CHOSEN:
            yield from ((at, at + len(value)) for at in places(text, value))
