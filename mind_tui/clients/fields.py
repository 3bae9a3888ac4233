"""Reads the fields of records whose shape nobody promises: a wrong type counts as absent."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

Record = Mapping[str, Any]

_YEAR_3000 = 32_503_680_000


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def json_object(value: object) -> Record:
    """An object, or one that was written into a string as JSON."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            return mapping(json.loads(value, strict=False))
        except (ValueError, RecursionError):
            return {}
    return mapping(value)


def integer(value: object) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,10}(\.0+)?\s*", value):
        value = float(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if type(value) is int and abs(value) < 2**40 else None


def text_of(content: object) -> str:
    """The text of a string, of a list of content blocks, or of a result that holds either."""
    if isinstance(content, dict):
        content = content.get("content") or content.get("text") or content.get("result")
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str) and part)
    return string(content)


def timestamp(value: object) -> float | None:
    """Seconds since the epoch, from ISO 8601 (UTC when it names no zone) or a Unix time."""
    if isinstance(value, str) and re.fullmatch(r"[0-9]{9,13}(\.[0-9]+)?", value):
        value = float(value)
    if isinstance(value, str):
        try:
            parsed = datetime.fromisoformat(value.strip().upper().replace(" UTC", "Z"))
            value = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            return None
        return value if 0 <= value < _YEAR_3000 else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if not 0 <= value < _YEAR_3000 * 1000:
        return None
    return value / 1000 if value >= _YEAR_3000 else float(value)
