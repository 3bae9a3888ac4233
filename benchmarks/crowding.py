"""Does an old rule, and the one useful episode, survive a flood of like episodes?

python -m benchmarks.crowding [--seed N] [--no-model] [--store FOLDER]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from benchmarks.crowding_cases import DAY, Case, Scenario, Work, scenarios
from benchmarks.memories import Remembering
from mind_tui import Mind
from mind_tui.config import Config
from mind_tui.domain.items import HUMAN, Kind, Proposal
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.work import Event, Role
from mind_tui.language.embedding import load_embedder
from mind_tui.recall.context.attention import Attention, Focus
from mind_tui.recall.context.composing import Composer
from mind_tui.recall.context.offers import Offer
from mind_tui.store.episodes import Episodes

SOCIETY = "society"
TOP_K_DEPTH = 100


@dataclass(frozen=True)
class Asked:
    """One real request, and what each method is given to choose from."""

    governing: str
    useful: str
    chosen: tuple[str, ...]
    focus: Focus
    offers: Sequence[Offer]
    space: int
    ranked: Sequence[tuple[str, int]]
    """The search results, unfolded and the best first, each with its size."""
    scores: dict[str, float]
    rules_fit: bool


Method = Callable[[Asked], Sequence[str]]


def fill(candidates: Iterable[tuple[str, int]], space: int) -> list[str]:
    """Take each in turn, passing over what does not fit."""
    chosen = []
    for id, size in candidates:
        if size <= space and id not in chosen:
            chosen.append(id)
            space -= size
    return chosen


def by_score(asked: Asked, *, standing: bool) -> list[tuple[str, int]]:
    offers = [offer for offer in asked.offers if offer.standing is standing]
    offers.sort(key=lambda offer: -asked.scores.get(offer.id, 0.0))
    return [(offer.id, offer.size) for offer in offers]


def top_k(asked: Asked) -> list[str]:
    return fill(asked.ranked, asked.space)


def rules_first(asked: Asked) -> list[str]:
    return fill([*by_score(asked, standing=True), *by_score(asked, standing=False)], asked.space)


def best_rule_first(asked: Asked) -> list[str]:
    """A baseline made for this very test: one rule, then the folded episodes, then other rules."""
    if asked.rules_fit:
        return rules_first(asked)
    rules = by_score(asked, standing=True)
    return fill([*rules[:1], *by_score(asked, standing=False), *rules[1:]], asked.space)


def without(attention: Attention, *agents: str) -> Method:
    def choose(asked: Asked) -> Sequence[str]:
        situation = asked.focus.situation
        silenced = situation._replace(strengths={**situation.strengths, **dict.fromkeys(agents, 0)})
        focus = asked.focus._replace(situation=silenced)
        return attention.choose(focus, asked.offers, asked.space).chosen

    return choose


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
        mind.beliefs.remember(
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


def ask(mind: Mind, scenario: Scenario, case: Case) -> Asked:
    with (
        patch.object(Composer, "compose", autospec=True, side_effect=Composer.compose) as compose,
        patch.object(Attention, "choose", autospec=True, side_effect=Attention.choose) as choose,
    ):
        context = mind.context(case.action, case.budget)
    matches, (_, focus, offers, space) = compose.call_args.args[3], choose.call_args.args
    project = mind.own_project()
    rules = {item.text: item.id for item in mind.beliefs.find("is:accepted", project)}
    [useful] = Episodes(mind.store).where("p.goal = ?", (scenario.useful.goal,))

    def sized(ids: Iterable[str]) -> list[tuple[str, int]]:
        lines = ((id, mind.recall.readable(id, project)) for id in ids)
        return [(id, len(line.encode()) + 1) for id, line in lines if line]

    return Asked(
        rules[scenario.governing],
        useful.id,
        tuple(decision.id for decision in context.trace.decisions if decision.included),
        focus,
        offers,
        space,
        sized(match.document.id for match in matches[:TOP_K_DEPTH]),
        {match.document.id: match.score for match in matches},
        sum(size for _, size in sized(rules.values())) <= space,
    )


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
    steps = {name: timed(getattr(Attention, name)) for name in ("focus", "choose", "record")}
    with patch.multiple(Attention, **steps):
        for case in [cases[0], *cases]:
            spent, start = 0.0, time.perf_counter()
            mind.recall.context(case.action, project, case.budget, "codex", str(time.time_ns()))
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


def report(asked: Sequence[Asked], attention: Attention) -> None:
    groups = [[a for a in asked if a.rules_fit], [a for a in asked if not a.rules_fit]]
    print(f"{len(groups[0])} cases where the rules fit, {len(groups[1])} where they overflow.\n")
    titles = [
        f"{group}: {measure}"
        for group in ("Fit", "Overflow")
        for measure in ("rule", "episode", "both", "routine lines")
    ]
    header = f"| Method | {' | '.join(titles)} |\n|---|{'---:|' * len(titles)}"
    methods: dict[str, Method] = {
        SOCIETY: lambda each: each.chosen,
        "plain top-k": top_k,
        "rules first, then folded top-k": rules_first,
        "best rule, folded top-k, other rules": best_rule_first,
        "everything offered (no budget)": lambda each: [offer.id for offer in each.offers],
    }
    print(header, *(row(name, method, groups) for name, method in methods.items()), sep="\n")
    society = asked[0].focus.society
    whole = row("", methods[SOCIETY], groups)
    costs = {name: row("", without(attention, name), groups) for name in society.agents}
    print(f"\n{header}")
    for name, cells in costs.items():
        if cells != whole:
            print(f"| without {name} {cells[2:].lstrip()}")
    idle = [name for name, cells in costs.items() if cells == whole]
    print(f"\nNo figure changes without: {', '.join(idle)}.")


def run(folder: Path, seed: int, embedder: Embedder | None) -> None:
    asked: list[Asked] = []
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
            asked += [ask(mind, scenario, case) for case in scenario.cases]
            attention = Attention(mind.store, mind.config)
        with Mind.open(home, project=project, embedder=embedder, environ=environ) as mind:
            timings += overhead(mind, scenario.cases)
    report(asked, attention)
    added = sorted(society / rest for society, rest in timings)
    own, rest = (1000 * statistics.median(column) for column in zip(*timings, strict=True))
    print(
        f"\nThe society adds {statistics.median(added):.0%} to a warm request at the median "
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
