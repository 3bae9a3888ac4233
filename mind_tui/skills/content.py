"""A skill's content: its limits, its stored form, its hash and its one line of context."""

import base64
import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from mind_tui.domain.skills import BundledFile, SkillContent
from mind_tui.errors import MindError
from mind_tui.redaction import redact

MAX_NAME = 64
MAX_TRIGGER = 1024
MAX_STEPS_BYTES = 250_000
MAX_FILES = 500
MAX_FILES_BYTES = 8_000_000
INLINE_STEPS_BYTES = 600
"""Steps up to this size travel in the context line; longer ones are fetched when needed."""

_ONLY_BY_HAND = r"""(?im)^["']?disable-model-invocation["']?[ \t]*+:\s*+["']?(?:true|yes|on|1)\b"""


def slug(words: str) -> str:
    """A name as the Agent Skills format allows it; empty when nothing of it is left."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", words) if not unicodedata.combining(c))
    name = "-".join(re.findall(r"[a-z0-9]+", plain.lower()))
    return name if len(name) <= MAX_NAME else name[: MAX_NAME + 1].rsplit("-", 1)[0][:MAX_NAME]


def tidy(content: SkillContent) -> SkillContent:
    """The form in which a skill is stored: checked, free of secrets, and spelt one way."""
    if len(content.steps.encode(errors="replace")) > MAX_STEPS_BYTES:
        raise MindError(f"The steps are over the limit of {MAX_STEPS_BYTES:,} bytes.")
    name = slug(redact(content.name))
    trigger = " ".join(_clean(content.trigger).split())
    steps = _clean(content.steps).strip("\n").rstrip()
    if not name:
        raise MindError("A skill needs a name with Latin letters or digits, such as reset-test-db.")
    if not trigger:
        raise MindError("A skill needs a trigger (`description`) that says when it applies.")
    if len(trigger) > MAX_TRIGGER:
        raise MindError(
            f"The trigger (`description`) has {len(trigger):,} characters; "
            f"the limit is {MAX_TRIGGER:,}."
        )
    if not steps:
        raise MindError("A skill needs steps: there is nothing below its frontmatter.")
    check_bundle(len(content.files), sum(len(file.data) for file in content.files))
    files = tuple(sorted(map(_tidy_file, content.files), key=lambda file: file.path))
    return SkillContent(name, trigger, steps, files, _clean(content.settings).strip())


def check_bundle(files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_FILES_BYTES:
        raise MindError(
            f"A skill's bundle is limited to {MAX_FILES} files and {MAX_FILES_BYTES:,} bytes."
        )


def text_of(file: BundledFile) -> str | None:
    """None for a binary file."""
    try:
        return None if b"\0" in file.data else file.data.decode()
    except UnicodeDecodeError:
        return None


def encode_file(file: BundledFile, rewrite: Callable[[str], str] = str) -> dict[str, str | bool]:
    """For the store and the team file. Text is kept as text, so that `forget` can find it."""
    fields: dict[str, str | bool] = {"path": file.path, "executable": file.executable}
    if (text := text_of(file)) is not None:
        return fields | {"text": rewrite(text)}
    return fields | {"base64": base64.b64encode(file.data).decode()}


def decode_file(fields: Mapping[str, str]) -> BundledFile:
    data = fields["text"].encode() if "text" in fields else base64.b64decode(fields["base64"])
    return BundledFile(_inside(fields["path"]), data, bool(fields.get("executable")))


def to_body(content: SkillContent) -> str:
    body = {
        "name": content.name,
        "trigger": content.trigger,
        "steps": content.steps,
        "files": [encode_file(file) for file in content.files],
        "settings": content.settings,
    }
    return json.dumps(body, ensure_ascii=False, sort_keys=True)


def from_body(body: str | None) -> SkillContent:
    try:
        stored = json.loads(body or "")
        files = tuple(map(decode_file, stored["files"]))
        # The name becomes a folder, and a restored store may have been edited by hand.
        name = slug(stored["name"]) or "unnamed"
        return SkillContent(name, stored["trigger"], stored["steps"], files, stored["settings"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise MindError(f"The stored content of this skill cannot be read ({error!r}).") from None


def content_hash(content: SkillContent) -> str:
    """Stored with every trial: changing what it covers would void them all."""
    digest = hashlib.sha256()
    parts = [p.encode() for p in (content.name, content.trigger, content.steps, content.settings)]
    for file in content.files:
        parts += [file.path.encode(), b"x" if file.executable else b"-", file.data]
    for part in parts:
        digest.update(b"%d:%b" % (len(part), part))
    return digest.hexdigest()


def context_line(content: SkillContent, key: str = "") -> str:
    """What search finds and a client is offered. Steps are sent whole or not at all.

    `key` is what `mind skill cat` must be given for them, if the name will not do.
    """
    trigger = content.trigger + ("" if content.trigger[-1:] in ".!?。" else ".")
    steps = " ".join(content.steps.split())
    # On one line, the commands of a code block would run together.
    if len(steps.encode()) > INLINE_STEPS_BYTES or content.files or "```" in steps:
        fetch = f"mind skill cat {key or content.name}"
        return f"{content.name}: {trigger} For the steps, run `{fetch}`."
    return f"{content.name}: {trigger} Steps: {steps}"


def is_manual(body: str) -> bool:
    """Whether its author says that only a person may call it, in Claude Code's way or Codex's."""
    if "invocation" not in body:
        return False
    content = from_body(body)
    policies = (file.data for file in content.files if file.path == "agents/openai.yaml")
    return bool(re.search(_ONLY_BY_HAND, content.settings)) or any(
        re.search(rb"(?m)^[ \t]*+allow_implicit_invocation:[ \t]*+false", each) for each in policies
    )


def _clean(text: str) -> str:
    return redact(re.sub(r"\r\n?", "\n", text).replace("\0", "").encode(errors="replace").decode())


def _inside(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or parts[0].startswith("/") or ".." in parts or path.lower() == "skill.md":
        raise MindError(f"{path!r} cannot be the name of a bundled file.")
    return path


def _tidy_file(file: BundledFile) -> BundledFile:
    if _clean(_inside(file.path)) != file.path:
        raise MindError("The name of a bundled file holds a secret or is not text; rename it.")
    if (text := text_of(file)) is not None:
        return replace(file, data=redact(text).encode())
    # Redacting would corrupt it. Dropping NULs lets UTF-16 text be searched too.
    runs = re.findall(rb"[ -~]{12,}", file.data.replace(b"\0", b""))
    words = b"\n".join(runs).decode()
    if redact(words) != words:
        raise MindError(f"The binary file {file.path} seems to hold a secret; take it out.")
    return file
