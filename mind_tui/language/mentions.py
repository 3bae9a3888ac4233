"""The particular things that a text names: files, identifiers, tickets and errors."""

import re

from mind_tui.language.tokens import words

MOST_ERRORS = 4
SAME_ERROR = 4
"""Words in a row. Fewer are shared by unrelated errors, as in "no such file"."""

_ADDRESS = re.compile(r"\b\w++://\S+")
_LABEL = r"(?!(?:UTF|SHA|ISO|RFC|AES|GPT|HTTP)-?\d)(?:[A-Z]{2,10}-\d+|[A-Z]{1,6}\d{3,5})|\#\d{2,}"
_NAME = re.compile(
    rf"(?<![\w.-])(?:{_LABEL}"
    r"""
      | [\w-]{2,}(?:\.[\w-]+)*\.(?!com|org|net|io)[a-z][a-z0-9]{0,4}  # a file
      | E[A-Z]{7,}                                      # an errno
      | [A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+          # snake_case
      | [a-z]{2,}(?:[A-Z][a-z0-9]+)+                    # camelCase
      | (?:[A-Z][a-z0-9]+){3,} | Test[A-Z]\w+           # two humps may be a product's name
      | (?:[A-Z][a-z0-9]+){2}(?=[`(])
    )(?![\w/-])""",
    re.VERBOSE | re.ASCII,
)
_ERROR = re.compile(
    r"(?:(?:Error|Exception|\berror|\bERROR|\bERR!|\bfatal|\bpanic)(?:\[\w+\]| \w+\d)?: ?"
    r"|\bFAIL(?:ED)?:? |^E {2,})(.{6,200})",
    re.MULTILINE,
)
_BRANCH = re.compile(r"(?<![\w.])\w[\w.]*+[/-][\w./-]*\w")
_ONLY_AN_ENDING = re.compile(r"exit(?:ed with)? (?:code|status):? \d+\W*$")


def names(text: str) -> list[str]:
    """As written, in order. Of a path, the last part."""
    return list(dict.fromkeys(_NAME.findall(_ADDRESS.sub(" ", text))))


def branches(text: str) -> list[str]:
    """What could be one. A plain word is not taken for a branch."""
    return _BRANCH.findall(text)


def is_label(name: str) -> bool:
    """A ticket or an error's code names one matter, where a file or a function has many."""
    return re.fullmatch(_LABEL, name) is not None


def has_name(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text, re.A))


def errors(text: str) -> list[str]:
    """What programs say went wrong, without the label before it."""
    found = (each.strip() for each in _ERROR.findall(text) if not _ONLY_AN_ENDING.search(each))
    return list(dict.fromkeys(found))[:MOST_ERRORS]


def is_same_error(error: str, text: str) -> bool:
    """Numbers are passed over, since lines and durations change from run to run."""
    said, whole = (" ".join(w for w in words(each) if not w.isdigit()) for each in (error, text))
    return said.count(" ") + 1 >= SAME_ERROR and said in whole
