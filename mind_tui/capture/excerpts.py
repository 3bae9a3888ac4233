"""Reduces an event to what may be stored: the speaker's own words, bounded, with no secrets."""

import re
import unicodedata
from dataclasses import replace
from hashlib import blake2b

from mind_tui.clients.authorship import delegated_request, own_words
from mind_tui.domain.work import REQUEST, Event, Launch, Role
from mind_tui.redaction import redact, without_private

TEXT_LIMITS = {Role.HUMAN: 16_000, Role.AGENT: 8_000, Role.TOOL: 3_000}
COMMAND_LIMIT = 2_000
MOST_FILES = 200

_NAME_LIMIT = 200
_PATH_LIMIT = 1_000
_MARGIN = 500  # read past a cut, so that a secret lying across it is seen whole
_GAP = "\n[…]\n"
_ESCAPES = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_SURROGATES = re.compile("[\ud800-\udfff]")
_WRAPPER = re.compile(
    r"(?:<|&lt;)mind-context\b(?:[^<&]++|(?!(?:<|&lt;)/?mind-context)[<&])*+"
    r"(?:<|&lt;)/mind-context(?:>|&gt;)\n?"
)
_ITEM_LINE = re.compile(
    r"^[> \t*-]{0,8}(?:\[[bse]\d+ (?:directive|preference|hypothesis|observation|skill|episode)\b"
    r"[^\]\n]{0,200}\] |Notes from Mind|<mind-context request=|\[/?mind-context\]).*(?:\n  .*)*\n?",
    re.M,
)


def clean(event: Event) -> Event | None:
    """The event as it may be written, or None when nothing of it is worth keeping."""
    role, tool, text, signs = (
        event.role,
        event.tool,
        without_private(event.text),
        event.template_signs,
    )
    # Even with no words left, a headless prompt says whose session this is.
    telling = role is Role.HUMAN and event.launch is not Launch.TERMINAL
    if role is Role.HUMAN:
        turn = _without_echo(text)
        text = own_words(turn)
        if not text and (text := delegated_request(turn)):
            role, tool = Role.TOOL, REQUEST
        elif telling:
            from mind_tui.clients.generated_prompts import signs_of_template

            signs = max(signs, signs_of_template(turn, text, event.cwd))
    text = kept_text(text, role)
    if not (text or event.command or event.files or telling):
        return None
    return replace(
        event,
        client=identifier(event.client),
        session=identifier(event.session),
        source=identifier(event.source),
        turn=event.turn and identifier(event.turn),
        role=role,
        text=text,
        former=event.former
        and kept_text(event.former, Role.TOOL if event.is_aside else Role.HUMAN),
        template_signs=signs,
        lineage=None,
        tool=tool and excerpt(tool, _NAME_LIMIT),
        command=event.command and excerpt(event.command, COMMAND_LIMIT),
        files=tuple(excerpt(path, _PATH_LIMIT) for path in event.files[:MOST_FILES]),
        cwd=event.cwd and masked_path(event.cwd[: 4 * _PATH_LIMIT]),
        remote=event.remote and _without_credentials(event.remote),
        commit=event.commit if re.fullmatch("[0-9a-f]{7,64}", event.commit or "") else None,
        branch=kept_branch(event.branch),
    )


def kept_branch(name: str | None) -> str | None:
    """Clients write "HEAD" when no branch is checked out."""
    kept = " ".join(excerpt(name, _NAME_LIMIT).split()).removeprefix("refs/heads/") if name else ""
    return kept if kept not in ("", "HEAD") else None


def kept_text(text: str, role: Role) -> str:
    text = excerpt(_without_echo(text), TEXT_LIMITS[role])
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def excerpt(text: str, limit: int) -> str:
    """At most `limit` characters without secrets: the start, and the end, where results are."""
    text = without_private(text)
    if len(text) <= limit + 2 * _MARGIN:
        start = end = redact(_storable(text)).strip()
        if len(start) <= limit:
            return start
    else:
        start = redact(_storable(text[: limit // 2 + _MARGIN])).lstrip()[:-_MARGIN]
        end = redact(_storable(text[-limit // 2 - _MARGIN :])).rstrip()[_MARGIN:]
    half = (limit - len(_GAP)) // 2
    return (start[:half] + _GAP + end[-half:]).strip()


def identifier(name: str) -> str:
    """An id as given; or its digest, which is as unique, if it cannot be stored as it is."""
    if len(name) > _NAME_LIMIT or not name.isprintable():
        return _digest(name)
    labelled = f"id {name}"  # so that being random does not make it a secret
    return name if len(name) < 14 or redact(labelled) == labelled else _digest(name)


def masked_path(path: str) -> str:
    """The path as it is; or, if a secret is part of it, a stand-in that is as unique."""
    masked = redact(_storable(path))
    return path if masked == path else f"{masked}-{_digest(path)[:8]}"


def _without_echo(text: str) -> str:
    """Mind's own context, with or without its wrapper, is not news."""
    if "mind-context" in text:
        text = _WRAPPER.sub("", text)
    if "] " in text or "Notes from Mind" in text:
        text = _ITEM_LINE.sub("", text)
    return text


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def _storable(text: str) -> str:
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    if not text.isascii():
        text = _SURROGATES.sub("\ufffd", text)
    return text.replace("\0", "").replace("\r\n", "\n")


def _without_credentials(remote: str) -> str:
    return re.sub(r"^((?>.*?://)).*@", r"\1", _storable(remote[:_PATH_LIMIT])).partition("?")[0]
