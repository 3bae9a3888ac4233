"""Does an old rule, and the one useful episode, survive a flood of like episodes?

python -m benchmarks.crowding [--seed N] [--no-model] [--store FOLDER]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from unittest.mock import patch

from benchmarks import crowding_methods as methods
from benchmarks.crowding_cases import DAY, Case, Scenario, Work, scenarios
from benchmarks.crowding_methods import Asked, Method, Sized
from benchmarks.memories import Remembering
from mind_tui import Mind
from mind_tui.config import Config
from mind_tui.domain.index import IndexKind, partitions_of
from mind_tui.domain.items import HUMAN, Kind
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.review import Proposal
from mind_tui.domain.work import Event, Role
from mind_tui.embedding.embedder import load_embedder
from mind_tui.language.intent import subject_of
from mind_tui.language.tokens import query_terms
from mind_tui.recall.context.choose import Attention
from mind_tui.recall.context.gather import Gatherer
from mind_tui.recall.context.request import ContextRequest
from mind_tui.recall.search.matching import Matcher, Meaning
from mind_tui.store.episodes import Episodes
from mind_tui.store.models.work import EpisodeRow

FORMS = {"task": "{}", "question": "{}. How did we handle this kind of thing last time?"}
"""A plain task is sent no episode that is merely like it, so each case is asked both ways."""
METHODS: dict[str, Method] = {
    "Society": lambda asked: asked.chosen,
    "Half for rules": methods.half_for_rules,
    "Best rule first": methods.best_rule_first,
    "Rules first": methods.rules_first,
    "Top-k": methods.top_k,
    "Offered": lambda asked: [offer.id for offer in asked.offers],
}
TOP_K_DEPTHS = {IndexKind.EPISODE: 256, IndexKind.FAILURE: 64}


def events(name: str, session: str, work: Work, folder: str, now: float) -> list[Event]:
    start = now - work.days_ago * DAY
    common = {"client": "codex", "session": f"{name}-{session}", "cwd": folder}
    ran = {"tool": "shell", "command": work.command, "exit_code": work.exit_code}
    return [
        Event(source="1", time=start, role=Role.HUMAN, text=work.goal, **common),
        Event(source="2", time=start + 20, role=Role.TOOL, text=work.output, **ran, **common),
        Event(source="3", time=start + 40, role=Role.AGENT, text=work.report, **common),
    ]


def build(mind: Mind, scenario: Scenario) -> None:
    now, project = time.time(), mind.own_project()
    for rule in scenario.rules:
        mind.beliefs.verdicts.remember(
            Proposal(rule, project.id, Kind.DIRECTIVE), HUMAN, now=now - 200 * DAY
        )
    past = [("useful", scenario.useful), *enumerate(scenario.flood)]
    mind.capture.record(
        event
        for key, work in past
        for event in events(scenario.name, str(key), work, mind.folder, now)
    )
    while any(part.work() for part in (mind.capture, mind.learner, mind.recall)):
        pass


def ask(mind: Mind, scenario: Scenario, action: str, budget: int) -> Asked:
    with (
        patch.object(Gatherer, "match", autospec=True, side_effect=Gatherer.match) as match,
        patch.object(Attention, "choose", autospec=True, side_effect=Attention.choose) as choose,
    ):
        context = mind.context(action, budget)
    (_, occasion, meaning, *_), (_, focus, offers, space) = match.call_args[0], choose.call_args[0]
    scores = {each.document.id: each.own for each in Gatherer.match(*match.call_args[0])}
    found = {**scores, **episode_scores(mind, occasion, meaning)}
    project = mind.own_project()
    rules = {item.text: item.id for item in mind.beliefs.find("is:accepted", project)}
    named = EpisodeRow.select(EpisodeRow.id).where(EpisodeRow.goal == scenario.useful.goal)
    [useful] = Episodes(mind.store).many(mind.store.scalars(named))

    def sized(ids: Iterable[str]) -> list[Sized]:
        lines = ((id, mind.recall.readable(id, project)) for id in ids)
        return [(id, len(line.encode()) + 1) for id, line in lines if line]

    return Asked(
        rules[scenario.governing],
        useful.id,
        tuple(decision.id for decision in context.trace.decisions if decision.included),
        focus,
        offers,
        space,
        sized(sorted(found, key=lambda id: -found[id])),
        scores,
        sum(size for _, size in sized(rules.values())) <= space,
    )


def episode_scores(mind: Mind, occasion: ContextRequest, meaning: Meaning) -> dict[str, float]:
    """For top-k. They are searched apart from the rules, so that a flood cannot dull a rule."""
    words = query_terms(subject_of(occasion.action))
    partitions = partitions_of(TOP_K_DEPTHS, [occasion.project_id])
    found = Matcher(mind.store).match(words, meaning, partitions, TOP_K_DEPTHS)
    scores = {match.document.number: match.own for match in found}
    episodes = sorted(Episodes(mind.store).many(scores), key=lambda each: -scores[each.number])
    return {episode.id: scores[episode.number] for episode in methods.fold(episodes)}


def overhead(mind: Mind, cases: Sequence[Case]) -> list[tuple[float, float]]:
    """For each warm request of a session: seconds in the society, and in everything else."""
    spent = 0.0

    def timed(method: Callable) -> Callable:
        def run(*arguments: object) -> object:
            nonlocal spent
            start = time.perf_counter()
            result = method(*arguments)
            spent += time.perf_counter() - start
            return result

        return run

    project, pairs = mind.project(), []
    requests = [(form.format(c.action), c.budget) for form in FORMS.values() for c in cases]
    steps = {name: timed(getattr(Attention, name)) for name in ("focus", "choose", "record")}
    with patch.multiple(Attention, **steps):
        for action, budget in [requests[0], *requests]:
            spent, start = 0.0, time.perf_counter()
            mind.recall.context(action, project, budget, "codex", str(time.time_ns()))
            pairs.append((spent, time.perf_counter() - start - spent))
    return pairs[1:]


def row(name: str, method: Method, groups: Sequence[Sequence[Asked]]) -> str:
    cells = []
    for group in groups:
        results = [(asked, method(asked)) for asked in group]
        rule = [asked.governing in chosen for asked, chosen in results]
        useful = [asked.useful in chosen for asked, chosen in results]
        both = [a and b for a, b in zip(rule, useful, strict=True)]
        cells += [f"{sum(hits) / len(group):.1%}" for hits in (rule, useful, both)]
        routine = (
            sum(id.startswith("e") and id != asked.useful for id in chosen)
            for asked, chosen in results
        )
        cells.append(f"{statistics.fmean(routine):.1f}")
    return f"| {name} | {' | '.join(cells)} |"


def duel(asked: Sequence[Asked], rival: Method) -> str:
    """The cases in which only one of the two delivers."""

    def hits(method: Method, wanted: Callable[[Asked], set[str]]) -> set[int]:
        return {at for at, each in enumerate(asked) if wanted(each) <= set(method(each))}

    aims: dict[str, Callable[[Asked], set[str]]] = {
        "the rule": lambda each: {each.governing},
        "both": lambda each: {each.governing, each.useful},
    }
    pairs = {name: (hits(METHODS["Society"], aim), hits(rival, aim)) for name, aim in aims.items()}
    return "; ".join(f"{name} {len(a - b)} to {len(b - a)}" for name, (a, b) in pairs.items())


def report(form: str, asked: Sequence[Asked], attention: Attention) -> None:
    groups = [[a for a in asked if a.rules_fit], [a for a in asked if not a.rules_fit]]
    print(f"## Asked as a {form}\n")
    print(f"{len(groups[0])} cases where the rules fit, {len(groups[1])} where they overflow.\n")
    titles = [
        f"{group}: {measure}"
        for group in ("Fit", "Overflow")
        for measure in ("rule", "episode", "both", "routine lines")
    ]
    header = f"| Method | {' | '.join(titles)} |\n|---|{'---:|' * len(titles)}"
    print(header, *(row(name, method, groups) for name, method in METHODS.items()), sep="\n")
    print("\nCases that only the society delivers, to those that only a baseline does:")
    for name in list(METHODS)[1:-1]:
        print(f"- {name}: {duel(asked, METHODS[name])}")
    whole = row("", METHODS["Society"], groups)
    agents = asked[0].focus.society.agents
    costs = {name: row("", methods.without(attention, name), groups) for name in agents}
    print(f"\n{header}")
    for name, cells in costs.items():
        if cells != whole:
            print(f"| without {name} {cells[2:].lstrip()}")
    idle = [name for name, cells in costs.items() if cells == whole]
    print(f"\nNo figure changes without: {', '.join(idle)}.\n")


def run(folder: Path, seed: int, embedder: Embedder | None) -> None:
    asked: Mapping[str, list[Asked]] = {name: [] for name in FORMS}
    timings: list[tuple[float, float]] = []
    remembering = Remembering(embedder) if embedder else None
    # Only the embedding model is under test; the model that finds conflicts has no part here.
    environ = {"MIND_SEMANTIC": "off"}
    for scenario in scenarios(seed):
        home, project = folder / f"{seed}-{scenario.name}", folder / scenario.name
        project.mkdir(parents=True, exist_ok=True)
        is_built = home.exists()
        with Mind.open(home, project=project, embedder=remembering, environ=environ) as mind:
            if not is_built:
                build(mind, scenario)
            for (name, form), case in product(FORMS.items(), scenario.cases):
                asked[name].append(ask(mind, scenario, form.format(case.action), case.budget))
            attention = Attention(mind.store, mind.config)
        with Mind.open(home, project=project, embedder=embedder, environ=environ) as mind:
            timings += overhead(mind, scenario.cases)
    for name, requests in asked.items():
        report(name, requests, attention)
    added = sorted(society / rest for society, rest in timings)
    own, rest = (1000 * statistics.median(column) for column in zip(*timings, strict=True))
    print(
        f"The society adds {statistics.median(added):.0%} to a warm request at the median "
        f"({own:.1f} ms to {rest:.1f} ms), and {added[len(added) * 95 // 100]:.0%} at p95."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="The society was tuned on seed 1.")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--store", type=Path, help="Keep the generated stores here, to reuse them.")
    options = parser.parse_args()
    embedder = None if options.no_model else load_embedder(Config.model, wait=True)
    with tempfile.TemporaryDirectory() as scratch:
        run((options.store or Path(scratch)).resolve(), options.seed, embedder)


if __name__ == "__main__":
    main()
