"""The word lists in `data/`, and the regular expressions made from them.

A file is made of `[name]` sections. In a section of phrases, `|` with a space on each side or a
line's end separates regular expressions, which are matched against folded text as whole words.
A run of `\\w` in them reaches at most `LONGEST_WORD` characters.
"""

import re
from functools import cache
from pathlib import Path

from mind_tui.language.tokens import fold

DATA = Path(__file__).with_name("data")
LONGEST_WORD = 100
"""A phrase may start at any ideograph, so an endless run would be read again from each of them."""

_LETTER = "[a-z0-9_а-я]"
# Not `\b`: an ideograph is a letter to `re`, and stands directly beside Latin words.
_EDGE = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_ASCII_EDGE = r"(?:(?<!\w)|(?!\w))"


def read_sections(path: Path) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in map(str.strip, path.read_text(encoding="utf-8-sig").splitlines()):
        if heading := re.fullmatch(r"\[([\w ~+-]+)\]", line):
            lines = sections.setdefault(heading[1], [])
        elif line and not line.startswith("# "):
            lines.append(line)
    return sections


def _folded(line: str) -> str:
    """Escapes keep their case: `\\S` is not `\\s`."""
    return re.sub(r"(\\.)|[^\\]+", lambda part: part[1] or fold(part[0]), line)


@cache
def entries(file: str) -> dict[str, list[list[str]]]:
    """Each section's lines, and each line's entries, folded."""
    return {
        name: [_folded(line).split(" | ") for line in lines]
        for name, lines in read_sections(DATA / f"{file}.txt").items()
    }


def expressions(file: str, name: str) -> list[str]:
    def bounded(run: re.Match[str]) -> str:
        return rf"\w{{{run[1] or int(run[0].endswith('+'))},{LONGEST_WORD}}}"

    lines = entries(file)[name]
    return [re.sub(r"\\w(?:[*+]|\{(\d+),\})", bounded, each) for line in lines for each in line]


@cache
def phrases(file: str, name: str, *, for_ascii: bool = False) -> re.Pattern[str]:
    """`for_ascii` leaves out the other scripts, which take most of the time to compile."""
    listed = expressions(file, name)
    if for_ascii:
        latin = "|".join(entry for entry in listed if not _is_in_another_script(entry))
        return re.compile(f"{_ASCII_EDGE}(?:{latin or '(?!)'}){_ASCII_EDGE}")
    return re.compile(f"{_EDGE}(?:{'|'.join(listed)}){_EDGE}")


def _is_in_another_script(entry: str) -> bool:
    letters = [each for each in re.sub(r"\\.", "", entry) if each.isalpha()]
    return bool(letters) and not any(map(str.isascii, letters))
