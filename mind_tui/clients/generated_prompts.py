"""Signs that a program wrote a prompt. A person may show any one of them, so they are counted."""

import os
import re
from hashlib import blake2b

from mind_tui.repository import locate

_LONG = 100
_OPENING = 80
_READ = 8000
_CASTS_A_ROLE = re.compile(
    r"^[#> *]{0,8}(?:You are (?:an?|the|now|\w+ing) |You will be |Act as "
    r"|Your (?:job|task|role) is)",
    re.M,
)
_DICTATES_THE_REPLY = re.compile(
    r"\b(?:answer|respond|reply)\b[^.\n]{0,40}\b(?:only|json|xml|nothing else)\b"
    r"|\b(?:output|return) (?:only|exactly|nothing but|strict)\b",
    re.I,
)
_DESCRIBES_THE_PERSON = re.compile(
    r"\buser(?:'s)? (?:prompt|request|message)\b|\bthis user\b"
    r"|\b(?:title|summary|suggestions) (?:for|of) (?:this|the) (?:\w+ )?"
    r"(?:task|conversation|chat|thread|session|user)\b",
    re.I,
)
_CARRIES_A_PAYLOAD = re.compile(
    r"\A(?!\s*<).{20,}?</[\w-]{1,80}>|\bthe following\b.{0,300}\n\n", re.S
)
_HEADING = re.compile(r"^(?:#{1,4} \S|[A-Z][\w ]{0,40}:$)", re.M)
_TEMPORARY = re.compile(r"(?:/private)?(?:/tmp|/var/tmp|/var/folders/[^/]+/[^/]+/T)(?:/[^/]+)?")


def signs_of_template(turn: str, words: str, cwd: str | None) -> int:
    """`words` is what remains of the `turn` without the blocks that a tool added."""
    start = words[:_READ]
    signs = [
        _CASTS_A_ROLE.search(start),
        _DICTATES_THE_REPLY.search(start),
        _DESCRIBES_THE_PERSON.search(start),
        _CARRIES_A_PAYLOAD.search(turn[:_READ] + turn[_READ:][-_LONG:]),
        len(words) > 6 * _LONG and len(_HEADING.findall(start)) > 1,
    ]
    return sum(map(bool, signs)) + _signs_of_folder(cwd, words)


def template_of(words: str, signs: int) -> str:
    """A digest that other runs of the same template share. Empty for a short prompt.

    With no other sign, a shared opening may be a front end's preamble to a person's words.
    """
    if len(words) < _LONG:
        return ""
    fixed = " ".join(re.sub(r"\d+", "", words).split())
    return blake2b((fixed[:_OPENING] if signs else fixed).encode(), digest_size=8).hexdigest()


def _signs_of_folder(cwd: str | None, words: str) -> int:
    """Tools run the model in a folder made for the purpose: temporary, or among their own files."""
    folder = os.path.normpath(cwd or os.sep)
    temporary = _TEMPORARY.fullmatch(folder)
    hidden = f"{os.sep}." in folder and "worktrees" not in folder
    if not (temporary or hidden) or locate(folder).common_dir:
        return 0
    return 2 if temporary and len(words) >= _LONG else 1
