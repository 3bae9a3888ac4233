"""How many prompts with something durable yield a card, and how many empty ones do.

    python -m benchmarks.extraction [--data PATH] [--part test|tuning] [--no-model] [--errors]

PATH holds `prompts/labelled.jsonl` and `prompts/unlabelled.jsonl`. Without it, only the written
prompts are measured. Errors are listed for the tuning part alone, so that the test part stays one.
"""

import argparse
import hashlib
import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.train_durability import DATA, trained_embedder
from mind_tui.domain.meaning import Embedder
from mind_tui.language.lexicon import read_sections
from mind_tui.language.statements import find_statements


@dataclass(frozen=True)
class Prompt:
    text: str
    durable: bool


def real_prompts(data: Path, part: str) -> Iterator[Prompt]:
    """The clearly labelled prompts of that part's repositories, each text once."""
    ours = tomllib.loads((DATA / f"prompt-labels-{part}.toml").read_text(encoding="utf-8"))
    by_hash = {name: label for label, names in ours["labels"].items() for name in names.split()}
    seen: set[str] = set()
    for file in ("labelled.jsonl", "unlabelled.jsonl"):
        for line in (data / "prompts" / file).read_bytes().splitlines():
            row = json.loads(line)
            name = hashlib.sha256(row["text"].encode()).hexdigest()[:12]
            label = row["label"] if row.get("clear") else by_hash.get(name, "unclear")
            if row["repo"] in ours["repositories"] and label != "unclear" and name not in seen:
                seen.add(name)
                yield Prompt(row["text"], label != "none")


def written_prompts(part: str) -> Iterator[Prompt]:
    for label, lines in read_sections(DATA / f"prompts-{part}.txt").items():
        yield from (Prompt(line.replace("¶", "\n"), label != "none") for line in lines)


def share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.1%})"


def measure(prompts: list[Prompt], embedder: Embedder | None, errors: list[str]) -> str:
    found = [(prompt, find_statements(prompt.text, embedder)) for prompt in prompts]
    errors += [
        f"taken: {[(card.text, card.confidence) for card in cards]}"
        if cards
        else f"missed: {prompt.text[:300]!r}"
        for prompt, cards in found
        if bool(cards) != prompt.durable
    ]
    return " | ".join(
        share(
            [
                any(weak_too or not card.weak for card in cards)
                for prompt, cards in found
                if prompt.durable == durable
            ]
        )
        for weak_too in (True, False)
        for durable in (True, False)
    )


def options_for_parts(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("--part", choices=("test", "tuning"), default="test")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    if options.errors and options.part == "test":
        parser.error("--errors needs --part tuning")
    return options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    options = options_for_parts(parser)
    sets = {"written": list(written_prompts(options.part))}
    if options.data:
        sets = {"real": list(real_prompts(options.data, options.part)), **sets}
    print("| Prompts | Model | Durable, any card | Empty, any card | Durable, main | Empty, main |")
    print("|---|---|---|---|---|---|")
    errors: list[str] = []
    for embedder in [None] if options.no_model else [None, trained_embedder()]:
        errors.clear()
        for name, prompts in sets.items():
            counts = measure(prompts, embedder, errors)
            print(f"| {name} | {'yes' if embedder else 'no'} | {counts} |")
    if options.errors:
        print("", *errors, sep="\n")


if __name__ == "__main__":
    main()
