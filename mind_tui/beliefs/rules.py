"""The rules of authority, scope and supersession, as pure functions.

Every way of changing a belief goes through these, whichever front end it came from.
"""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

from mind_tui.domain.items import Actor, Flag, Item, Kind, Source, Status, Tie
from mind_tui.domain.meaning import Relation
from mind_tui.domain.review import Scope, Seen, Testimony
from mind_tui.domain.work import TO_DO, Role, StoredEvent
from mind_tui.errors import Changed, Refused
from mind_tui.language.time.dates import last_day
from mind_tui.redaction import redact

LONGEST_TEXT = 4000
LONGEST_QUOTE = 1000
MOST_PATHS = 50

_EXACT = re.compile(r"^[-`]|`[.,]?$")
"""An option or a piece of code, in which case matters."""


def wording(text: str) -> str:
    """A belief's text as it is stored: whole, redacted, and with one kind of line ending."""
    if len(text) > LONGEST_TEXT:
        raise Refused(
            f"A belief holds at most {LONGEST_TEXT:,} characters; this has {len(text):,}. "
            "Split it, or make it a skill."
        )
    if not (stored := storable(text)):
        raise Refused("A belief needs some text.")
    return stored


def storable(text: str) -> str:
    text = text.encode("utf-8", "replace").decode().replace("\0", "").replace("\r\n", "\n")
    return redact(text).strip().lstrip("\ufeff")


def fingerprint(text: str) -> str:
    """The same for texts that differ only in case, spacing and closing punctuation."""
    typed = unicodedata.normalize("NFKC", text).split()
    words = [word if _EXACT.search(word) else word.casefold() for word in typed]
    return hashlib.sha256(" ".join(words).rstrip(".!。 ").encode()).hexdigest()


def tombstone(text: str, project_id: int | None) -> str:
    """What is kept of a forgotten text. Like a belief, it holds in one project or in all."""
    return f"{project_id or 0} {fingerprint(text)}"


def is_rewording(old: str, new: str) -> bool:
    """Whether an edit leaves the claim as it was, so that its proof still holds."""
    from difflib import get_close_matches

    from mind_tui.language.comparison.relations import relate
    from mind_tui.language.tokens import terms

    before, after = set(terms(old)), set(terms(new))
    relation = relate(old, new)
    mostly_kept = len(before & after) >= 0.6 * max(len(before), len(after))
    respelt = all(get_close_matches(term, before - after, 1, 0.7) for term in after - before)
    is_like = relation is Relation.UNRELATED and mostly_kept and respelt
    return relation is Relation.REPEAT or is_like


def checked_scope(scope: Scope) -> Scope:
    paths = (re.sub(r"^(!?)(\./)+", r"\1", _with_slashes(storable(path))) for path in scope.paths)
    kept = tuple(dict.fromkeys(path for path in paths if path))
    if kept and scope.project_id is None:
        raise Refused("Paths belong to a project; a global belief cannot have them.")
    if len(kept) > MOST_PATHS or any(len(path) > 300 for path in kept):
        raise Refused(f"A belief takes at most {MOST_PATHS} paths of 300 characters.")
    return Scope(scope.project_id, kept)


def _with_slashes(pattern: str) -> str:
    """Among slashes, a backslash escapes a bracket, which needs none. Else it is Windows'."""
    return (re.sub(r"\\(?=[][()])", "", pattern) if "/" in pattern else pattern).replace("\\", "/")


def source_for(actor: Actor, claimed: Source) -> Source:
    """Whatever a client calls its evidence, it is the client's own report."""
    return claimed if actor.is_human or actor.name in ("mind", "check") else Source.SELF_REPORT


def testimony_of(item: Item, event: StoredEvent, *, supports: bool) -> Testimony:
    """A recorded event as evidence. It weighs what its speaker weighs, whoever attaches it."""
    if item.project_id not in (None, event.project_id):
        raise Refused(f"{event.id} took place in another project than {item.project_name}.")
    speaker = Role.AGENT if event.tool == TO_DO else event.role
    source = {Role.HUMAN: Source.HUMAN, Role.TOOL: Source.PROGRAM}.get(speaker, Source.SELF_REPORT)
    ended = "" if event.exit_code is None else f" exited {event.exit_code}"
    quote = f"`{event.command}`{ended}: {event.text}" if event.command else event.text
    span = (0, min(len(event.text), LONGEST_QUOTE))
    return Testimony(source, quote.rstrip(": "), supports, event.number, span)


def are_wish_and_guess(one: Item, other: Item) -> bool:
    """A passing "the tests fail" says nothing against "every test must pass"."""
    wish, guess = sorted((one, other), key=lambda item: not item.kind.is_personal)
    return wish.kind.is_personal and not guess.kind.is_personal and Flag.WEAK in guess.flags


def bears_on(kind: Kind, source: Source, supports: bool) -> bool:
    """Only the person's own words can dispute what the person wants."""
    return supports or not kind.is_personal or source is Source.HUMAN


def warning(item: Item) -> str:
    """Why accepting it takes a reason. Empty when it does not."""
    if item.kind.is_personal or item.kind is Kind.SKILL:
        return ""
    unweighed = Flag.CONTESTED in item.flags or item.status is not Status.ACCEPTED
    if item.contradictions and unweighed:
        pieces = "One piece" if item.contradictions == 1 else f"{item.contradictions} pieces"
        return f"{pieces} of evidence {'is' if item.contradictions == 1 else 'are'} against it."
    if item.kind is Kind.HYPOTHESIS and not item.proofs and item.status is not Status.ACCEPTED:
        return "It has only say-so behind it: no check or program output supports it."
    return ""


def ending(item: Item) -> str:
    return "" if item.ends_at is None else f"held only until {last_day(item.ends_at)}"


def require_unchanged(item: Item, seen: Seen) -> None:
    if seen.revision is not None and seen.revision != item.revision:
        change = f"is at revision {item.revision}, not {seen.revision}"
    elif seen.status is not None and seen.status is not item.status:
        change = f"is now {item.status}"
    elif seen.contradictions is not None and item.contradictions > seen.contradictions:
        change = "has new evidence against it"
    else:
        return
    raise Changed(f"{item.id} has changed: it {change}. Nothing was done; look at it again.")


def require_belief(item: Item, instead: str) -> None:
    if item.kind is Kind.SKILL:
        raise Refused(f"{item.id} is a skill. {instead}")


def require_live(item: Item, action: str) -> None:
    if not item.status.is_live:
        raise Refused(f"{item.id} is {item.status}. Restore it before you {action} it.")


def require_accepted(item: Item, done: str) -> None:
    if item.status is not Status.ACCEPTED:
        raise Refused(f"{item.id} is {item.status}; only what is accepted can be {done}.")


def require_waiting(item: Item, conflicts: Sequence[Item]) -> None:
    if not item.needs_review and not conflicts:
        raise Refused(f"{item.id} is {item.status} and waits for no verdict.")


def require_undisputed(item: Item, conflicts: Sequence[Item]) -> None:
    """What is in dispute is not accepted in bulk."""
    if Flag.CONTESTED in item.flags:
        raise Refused(f"{item.id} is contested; decide on it by itself.")
    if item.is_outrun:
        raise Refused(f"{item.id} is stale: {item.stale_reason}; decide on it by itself.")
    if conflicts:
        raise Refused(f"{item.id} conflicts with {conflicts[0].id}; decide on it by itself.")


def replacement_tie(project_id: int | None, old: Item) -> Tie:
    """How a belief in this scope takes the place of `old`.

    A project cannot end a global belief for everyone: it overrides it for itself.
    """
    require_belief(old, "A belief cannot replace it.")
    if old.project_id is None:
        return Tie.SUPERSEDES if project_id is None else Tie.OVERRIDES
    if project_id not in (None, old.project_id):
        raise Refused(f"{old.id} belongs to another project, {old.project_name}.")
    return Tie.SUPERSEDES


def can_absorb(survivor: Item, duplicate: Item) -> str:
    """Why the duplicate cannot be merged into the survivor. Empty when it can."""
    if survivor.number == duplicate.number:
        return f"{duplicate.id} cannot be merged into itself."
    if Kind.SKILL in (survivor.kind, duplicate.kind):
        return "Skills cannot be merged: a trial holds for one content."
    if not (survivor.status.is_live and duplicate.status.is_live):
        return "Only candidates and accepted beliefs can be merged."
    if survivor.project_id not in (None, duplicate.project_id):
        return f"{survivor.id} holds only in {survivor.project_name}, and {duplicate.id} does not."
    if duplicate.status is Status.ACCEPTED and survivor.status is not Status.ACCEPTED:
        return f"{duplicate.id} is accepted and {survivor.id} is not. Merge them the other way."
    return ""
