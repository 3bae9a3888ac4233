"""How many secrets redaction removes, and how much ordinary text it damages.

    python -m benchmarks.redaction [--part test|tuning] [--errors]
    python -m benchmarks.redaction --data PATH   # every change in the real histories

Errors are listed for the tuning part alone, so that the test part stays one.
"""

import argparse
import json
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.secret_cases import ordinary, planted
from mind_tui.redaction import redact, secrets_in


def on_corpora(part: str, errors: bool) -> None:
    secrets, lines = list(planted(part)), ordinary(part)
    left = [case for case in secrets if not case.is_gone_from(redact(case.text))]
    changed = [(kind, text) for kind, text in lines if redact(text) != text]
    gone, forms = len(secrets) - len(left), {case.form for case in secrets}
    print(f"Secrets gone: {gone} of {len(secrets)} ({gone / len(secrets):.1%})")
    print(f"Forms with a miss: {len({case.form for case in left})} of {len(forms)}")
    print(
        f"Ordinary lines changed: {len(changed)} of {len(lines)} ({len(changed) / len(lines):.1%})"
    )
    print("Missed:", dict(Counter(case.kind for case in left)))
    print("Changed:", dict(Counter(kind for kind, _ in changed)))
    if errors:
        for case in {case.form: case for case in left}.values():
            print(f"missed  {redact(case.text)!r}")
        for _, text in changed:
            print(f"changed {text!r} -> {redact(text)!r}")


def on_histories(data: Path) -> None:
    for history in sorted((data / "histories").iterdir()):
        texts = set(_texts(history)) if history.is_dir() else set()
        found = [(text, span) for text in sorted(texts) for span in secrets_in(text)]
        values = {text[start:end]: text[max(start - 50, 0) : start] for text, (start, end) in found}
        changed = len({text for text, _ in found})
        print(f"{history.name}: {changed} of {len(texts)} texts, {len(values)} distinct values")
        for value, before in values.items():
            print(f"  {before!r} {value[:24]!r}")


def _texts(history: Path) -> Iterator[str]:
    """Every string of a history, also those that capture would not keep."""
    if (events := history / "events.jsonl").exists():
        lines = events.read_bytes().splitlines()
    else:
        with tarfile.open(history / "transcripts.tar.xz") as archive:
            files = filter(None, map(archive.extractfile, archive))
            lines = [line for file in files for line in file]
    for line in lines:
        yield from _strings(json.loads(line))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        kept = (inner for name, inner in value.items() if name not in ("signature", "data"))
        yield from _strings(list(kept))
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("test", "tuning"), default="test")
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    if options.errors and options.part == "test":
        parser.error("--errors needs --part tuning")
    if options.data:
        on_histories(options.data)
    else:
        on_corpora(options.part, options.errors)


if __name__ == "__main__":
    main()
