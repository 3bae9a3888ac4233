"""How often search finds the evidence: LoCoMo and DevMemBench, with the model and without.

python -m benchmarks.retrieval --data PATH
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.memories import Question, Remembering, read_locomo
from benchmarks.stores import Said, default_model, evidence_found, import_events, open_at
from mind_tui.domain.meaning import Embedder

_UNANSWERABLE = "abstention"
_OFF_TOPIC = (
    "Translate this poem into French",
    "What is a good name for a black cat?",
    "Plan a week of walking in the Alps",
    "Write a shader that draws rain on glass",
    "Tune the PID loop of the drone's yaw motor",
    "Explain the causes of the First World War",
    "Port the bootloader to RISC-V",
    "Make the chess engine search one ply deeper",
    "Draft a letter to my landlord about the boiler",
    "Why does the LaTeX bibliography come out empty?",
)


def locomo(data: Path, scratch: Path, modes: dict[str, Embedder | None]) -> None:
    """Each conversation is a project, its first speaker the person and the other the agent."""
    questions: list[Question] = []
    answers: dict[str, list[list[str | None]]] = defaultdict(list)
    for talk in read_locomo(data):
        events = [
            Said(t.id, t.session, "human" if t.opens else "agent", t.text) for t in talk.turns
        ]
        questions += talk.questions
        for name, embedder in modes.items():
            with open_at(scratch / f"{talk.name} {name}", embedder) as mind:
                import_events(mind, events)
                answers[name] += [
                    [hit.source for hit in mind.search(question.text, 10)]
                    for question in talk.questions
                ]
    print(f"| LoCoMo, {len(questions)} questions | Evidence turns in the top 10 |\n|---|---:|")
    for name in modes:
        print(f"| {name} | {evidence_found(questions, answers[name]):.1f}% |")


def devmembench(data: Path, scratch: Path, modes: dict[str, Embedder | None]) -> None:
    """Its answers are labelled by session, so a hit counts for the session that it came from."""
    sessions = json.loads((data / "devmembench" / "sessions.json").read_bytes())
    questions = json.loads((data / "devmembench" / "questions.json").read_bytes())
    events = [
        Said(
            f"{session['sessionId']}/{place}",
            session["sessionId"],
            "human" if message["role"] == "user" else "agent",
            message["content"],
        )
        for session in sessions
        for place, message in enumerate(session["messages"])
    ]
    table: dict[str, list[float]] = defaultdict(list)
    for name, embedder in modes.items():
        scores: dict[str, list[float]] = defaultdict(list)
        with open_at(scratch / f"devmembench {name}", embedder) as mind:
            import_events(mind, events)
            for question in questions:
                kind, wanted = question["questionType"], set(question["haystackSessionIds"])
                is_silent = not mind.context(question["question"]).text
                if kind == _UNANSWERABLE:
                    scores["Context is empty: unanswerable"].append(is_silent)
                    continue
                hits = mind.search(question["question"], 10)
                found = {hit.source.partition("/")[0] for hit in hits if hit.source}
                for row in (kind, "all answerable"):
                    scores[f"Sessions in the top 10: {row}"].append(
                        len(found & wanted) / len(wanted)
                    )
                scores["Context is empty: answerable"].append(is_silent)
            for action in _OFF_TOPIC:
                scores["Context is empty: off-topic actions"].append(not mind.context(action).text)
        for row, values in scores.items():
            table[f"{row} ({len(values)})"].append(100 * mean(values))
    print(f"| DevMemBench | {' | '.join(modes)} |\n|---|{'---:|' * len(modes)}")
    for row in sorted(table, key=lambda row: (row.startswith("Context"), row)):
        print(f"| {row} | {' | '.join(f'{value:.1f}%' for value in table[row])} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds locomo/ and devmembench/")
    parser.add_argument("--cached", action="store_true", help="reuse vectors from .bench/")
    options = parser.parse_args()
    model = Remembering(default_model()) if options.cached else default_model()
    modes = {"With the model": model, "Words alone": None}
    with tempfile.TemporaryDirectory() as scratch:
        locomo(options.data, Path(scratch), modes)
        print()
        devmembench(options.data, Path(scratch), modes)


if __name__ == "__main__":
    main()
