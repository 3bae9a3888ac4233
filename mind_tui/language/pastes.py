"""Where a message holds what a program wrote: a log, a stack trace, a reviewing bot's finding."""

import re

from mind_tui.language.cues import cues, reads_as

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
