"""A lesson that a client reports, as a skill."""

import hashlib
import re

from mind_tui.domain.skills import SkillContent
from mind_tui.errors import MindError
from mind_tui.redaction import redact
from mind_tui.skills.content import slug

MAX_LESSON = 20_000

_OCCASION = re.compile(r"\b(?:when(?:ever)?|before|after|if)\s(?:[^,;:.\n]|\.(?=\w)){3,200}", re.I)


def from_lesson(text: str, trigger: str | None = None) -> SkillContent:
    """Without a trigger, the lesson's own "when", "before" or "after" clause serves as one."""
    if len(text) + len(trigger or "") > MAX_LESSON:
        raise MindError(f"A lesson is limited to {MAX_LESSON:,} characters.")
    if not text.strip():
        raise MindError("The lesson is empty.")
    # Before anything is cut or respelt, which would hide a secret from later redaction.
    text, trigger = redact(text.strip()), redact((trigger or "").strip())
    if trigger:
        occasion = re.sub(r"(?i)^use\s+(?:this\s+)?", "", trigger)
    elif clause := _OCCASION.search(text):
        occasion = clause[0][0].lower() + clause[0][1:].rstrip()
        trigger = f"Use {occasion}."
    else:
        occasion = " ".join(text.split()[:10])[:200].rstrip(".")
        trigger = f"Use when this bears on the task: {occasion}."
    # Two lessons for one occasion are not revisions of each other.
    mark = hashlib.sha256(" ".join(text.lower().split()).encode(errors="replace")).hexdigest()[:4]
    return SkillContent(f"{slug(occasion)[:58] or 'lesson'}-{mark}", trigger, text)
