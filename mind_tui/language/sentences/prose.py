"""The sentences that a person wrote, apart from the code, logs and quotations pasted among them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise

from mind_tui.language.cues import cues, reads_as

LONGEST_PROMPT = 20_000
MOST_SENTENCES = 120
"""What lies beyond either limit is not read: it was pasted, not typed."""
LONGEST_SENTENCE = 500
"""In characters. Anything longer is data, or could not be read on a card."""
LONGEST_BARE_HEADING = 50

_TITLE = re.compile(r"\s*#(?!\d)")
_FENCE = re.compile(r'\s*(```|~~~|""")')
_MARKER = re.compile(r"[\s\ufeff]*(?:[-*+•–]\s+(?:\[[ xX]\]\s+)?|・|\(?\d{1,2}(?:[.)]\s+|[、）]))?")
_VERBATIM = re.compile(
    r"`[^`]{1,200}`|\"[^\"]{1,400}\"|“[^”]{1,400}”|「[^」]{1,200}」|«[^»]{1,400}»|https?://\S+"
    r"|\([^()]{1,200}\)|(?i:\b(?:e\.g|i\.e|etc|vs|cf|ex|т\.е|т\.д)\.)"
)
_ASIDE = re.compile(r"\(([^()]{15,200})\)")
_END = re.compile(
    r"(?<![.!?…])[.!?…]++[\"'”)*]*+(?=\s|$)"
    r"|[。！？]+|(?<=[^\x00-\x7f])[!?]+|(?<=[a-z]{2})\.(?=I )|\u3000"
)


LONGEST_LINE = 4000
LEAST_LOGGED = 3
"""Lines. Fewer than this were quoted one by one, and say nothing of their neighbours."""
SHORTEST_FINDING = 110

LINE = re.compile(r"[^\r\n\u2028\u2029]*(?:\r\n|[\r\n\u2028\u2029]|\Z)")
_LOGGED = re.compile(
    r"""^\s*(?:[>|│┃├└⎿$❯➜{}<@]\s|[{}<>|│+]|//|/\*|\#!|PS\ \w:|at\ \S+\ ?\(|File\ "|E\ {2,})
    | ^\W{0,3}(?:\d{4}-\d\d-\d\d|\d\d?[:/]\d\d[:/]\d\d)
    | ^\W{0,3}(?:ERROR|ERR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS|TRACE)\b
    | ^\W{0,3}(?i:\w*(?:error|exception|warning)|fatal|hint|panic|remote|help)(?:\[\w+\]|\ \w+\d)?:
    | ^\s*(?:npm|yarn|pnpm)\ (?:ERR|WARN|error|warn|notice)
    | ^\s*(?:def|class|func|fn|const|let|var|import|from|return)\ .*(?:[=({;]|:\s*$|\ import\ )
    | \.\w{1,4}(?::\d+:\d+|:\d+:\ |\(\d+(?:,\d+)?\))
    | ^\s*[a-z][\w.-]*[:=]\ ?\S*$ | ^\s*[·⚠✓✔✗✖✅❌] | \[\d+/\d+\] | :\ \#\s
    | ^\s*\d+:\d+(?:[AP]M)?\s | [{};]\s*$
    | ^(?>.*?\S\ {4,}+\S).*\ {3}\S | ^[^\t]*+\t.*\S\t
    | ^\s*(?:[=─═-]{3,}\ ?\w|\[[\w:./-]{2,40}\]\ \S|Traceback\ \(|Caused\ by:)
    | \w(?:Exception|Error)(?::\ |$) | ^\s*[a-z/][\w./-]{1,60}:\ ?[^\s:][^:]{0,80}:\ [A-Za-z]
    | ^\s*[\w\ ]{1,30}:\ (?:/|[A-Z]:\\)\S+$
    """,
    re.VERBOSE,
)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_CODE_NAME = re.compile(r"[a-z][A-Z][a-z]|\w\(\)|[a-z]_[a-z]|\w\.[a-z]{1,4}:\d|\blines? \d")
_QUOTED = re.compile(r"`[^`]{1,200}`|\"[^\"]{1,400}\"")


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    heading: str = ""
    """The line above the list in which the sentence stands."""
    follows: int | None = None
    """Where the sentence before it on the same line starts."""
    qualified_until: int | None = None
    """Where an exception that follows it ends, as in "Never retry. Except on Windows"."""


def masked(text: str) -> str:
    """The same length, with code, quotations and brackets blanked out so that nothing cuts them."""
    return _VERBATIM.sub(lambda found: "_" * len(found[0]), text)


def sentences(text: str) -> Iterator[Sentence]:
    for start, end, heading in _written_lines(text):
        line = text[start:end]
        at, previous = 0, None
        for stop in [*(found.end() for found in _END.finditer(masked(line))), len(line)]:
            piece = line[at:stop]
            first = start + at + len(piece) - len(piece.lstrip())
            last = first + len(piece.strip())
            if re.fullmatch(r"\([^()]+\)", piece.strip()):  # an aside is a sentence too
                first, last = first + 1, last - 1
            if 0 < last - first <= LONGEST_SENTENCE:
                yield Sentence(first, last, heading, previous)
                previous = first
            for aside in _ASIDE.finditer(text, first, last):
                if cues(aside[1]) & {"henceforth", "we do", "taste", "general rule"}:
                    yield Sentence(*aside.span(1), heading)
            at = stop


class _Outline:
    """The headings that are open while a prompt is read line by line."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def read(self, marker: str, words: str) -> str:
        """What stands above this line, if it is an item of a list."""
        bullet = marker.lstrip("\ufeff \t")
        depth = len(marker) - len(bullet) if bullet else -1
        self._open = [each for each in self._open if each[0] < depth]
        above = [title for _, title in self._open]
        title = words.strip("#* ")
        if title.endswith((":", "：")) or (not bullet and _is_title(words)):
            self._open.append((depth, title))
        return " ".join([*filter(_changes_meaning, above[:-1]), *above[-1:]])


def _is_title(line: str) -> bool:
    unpunctuated = len(line) <= LONGEST_BARE_HEADING and not _END.search(line)
    return bool(_TITLE.match(line)) or (unpunctuated and _changes_meaning(line))


def _changes_meaning(heading: str) -> bool:
    return reads_as("qualifying heading", heading) or reads_as("disowning heading", heading)


def _written_lines(text: str) -> Iterator[tuple[int, int, str]]:
    fence, outline = None, _Outline()
    open_line: tuple[int, int, str] | None = None
    for found in LINE.finditer(text):
        line = found[0].rstrip()
        if open_line and _continues(text[open_line[0] : open_line[1]], line):
            open_line = (open_line[0], found.start() + len(line), open_line[2])
            continue
        if open_line:
            yield open_line
            open_line = None
        if mark := _FENCE.match(line):
            if fence is None and line.count(mark[1]) == 1:
                fence = mark[1]
            elif fence == mark[1]:
                fence = None
        elif line and fence is None and not is_logged(line):
            marker = _MARKER.match(line)
            indent = marker.end() if marker else 0
            heading = outline.read(line[:indent], line[indent:])
            if not _TITLE.match(line):
                open_line = (found.start() + indent, found.start() + len(line), heading)
    if open_line:
        yield open_line


def _continues(line: str, following: str) -> bool:
    """Whether an editor wrapped one sentence over these two lines."""
    last = line.rpartition("\n")[2].rstrip()
    return (
        60 <= len(last) <= 100
        and len(line) < LONGEST_LINE
        and re.search(r"(?:,|\b(?:the|an?|of|to|and|or|in|for|with|that|not|be|is|use))$", last)
        is not None
        and following.lstrip()[:1].isalpha()
    )


def own_sentences(prompt: str) -> Iterator[Sentence]:
    """Without pastes, what is taken back, and whatever follows "here is the feedback:"."""
    prompt = prompt[:LONGEST_PROMPT]
    if reads_as("machine", prompt):
        return
    pastes = pasted(prompt)
    typed = (one for one in sentences(prompt) if not any(one.start in paste for paste in pastes))
    for sentence, following in pairwise(chain(islice(typed, MOST_SENTENCES), [Sentence(0, 0)])):
        written = prompt[sentence.start : sentence.end]
        after = prompt[following.start : following.end]
        if reads_as("text to work on", written):
            return
        if reads_as("disowning heading", sentence.heading) or _takes_back(after, written):
            continue
        if following.follows == sentence.start and reads_as("exception", after):
            yield replace(sentence, qualified_until=following.end)
        elif sentence.follows is None or not reads_as("exception", written):
            yield sentence
        if reads_as("handover", written) and not cues(written) & {"henceforth", "each time"}:
            return


def _takes_back(sentence: str, before: str) -> bool:
    """A bare "That is wrong" is usually about the client's work, unless it answers a quotation."""
    return reads_as("retraction", sentence) or (
        reads_as("denial", sentence) and reads_as("hearsay", before)
    )


def is_logged(line: str) -> bool:
    return len(line) > LONGEST_LINE or _LOGGED.search(line.rstrip()) is not None


def pasted(message: str) -> list[range]:
    """The stretches that nobody typed, apart from fenced code."""
    unfenced = _FENCED.sub(lambda found: " " * len(found[0]), message)
    lines = [found for found in LINE.finditer(unfenced) if found[0].strip()]
    findings = [at for at, line in enumerate(lines) if _is_finding(line[0])]
    stretches = [_with_neighbours(lines, at, at) for at in findings]
    logged = [at for at, line in enumerate(lines) if is_logged(line[0])]
    if len(logged) < LEAST_LOGGED:
        return stretches + [_with_neighbours(lines, at, at) for at in logged]
    # Only some lines of a log look like one. People type above it and below it, seldom within.
    last = next(
        (at - 1 for at in range(logged[-1] + 1, len(lines)) if _speaks(lines[at][0])),
        len(lines) - 2,
    )
    return [*stretches, _with_neighbours(lines, logged[0], max(last, logged[-1]))]


def _with_neighbours(lines: list[re.Match[str]], first: int, last: int) -> range:
    """A paste runs on to a blank line, or to a line in which somebody speaks."""

    def belongs(at: int, above: int) -> bool:
        return lines[above].end() == lines[above + 1].start() and not _speaks(lines[at][0])

    while first > 0 and belongs(first - 1, first - 1):
        first -= 1
    while last + 1 < len(lines) and belongs(last + 1, last):
        last += 1
    return range(lines[first].start(), lines[last].end())


def _speaks(line: str) -> bool:
    """Programs seldom say "I" or "please", ask a question, or write anything but English."""
    said = _QUOTED.sub("", line[:LONGEST_LINE]).strip()
    foreign = any(letter.isalpha() and not letter.isascii() for letter in said)
    return foreign or "?" in said or reads_as("personal", said)


def _is_finding(line: str) -> bool:
    """A bot's paragraph describes named code in finished sentences, and nobody speaks in it."""
    line = line.strip()
    return (
        len(line) >= SHORTEST_FINDING
        and (len(_CODE_NAME.findall(line)) >= 2 or "review" in cues(line))
        and not line[0].islower()
        and not _speaks(line)
        and not reads_as("order", line)
    )
