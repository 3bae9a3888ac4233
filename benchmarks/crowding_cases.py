"""Generated projects in which a flood of like episodes can crowd out an old rule.

The topics and rules were written by a model for this benchmark.
"""

import random
from dataclasses import dataclass
from pathlib import Path

import yaml

DAY = 86400
BUDGETS = (512, 768, 1024, 1536, 2048, 3072, 4096)
RULE_COUNTS = (4, 12, 24, 40, 60, 80)
_ASKS = ("{}", "please {}", "{} next", "can you {}?", "now {}, same as before", "{} and run checks")
_REPORTS = ("Done.", "That is in place.", "Finished; the checks pass.", "All set.")


@dataclass(frozen=True)
class Work:
    """One past episode."""

    goal: str
    command: str
    output: str
    exit_code: int | None
    report: str
    days_ago: float


@dataclass(frozen=True)
class Case:
    action: str
    budget: int


@dataclass(frozen=True)
class Scenario:
    name: str
    governing: str
    rules: tuple[str, ...]
    """All of them, the governing one at a random place."""
    flood: tuple[Work, ...]
    useful: Work
    cases: tuple[Case, ...]


def scenarios(seed: int) -> list[Scenario]:
    data = yaml.safe_load((Path(__file__).parent / "data" / "crowding.yaml").read_text())
    chance = random.Random(seed)
    every_rule = [topic["rule"] for topic in data["topics"]] + data["other_rules"]
    counts = [RULE_COUNTS[at % len(RULE_COUNTS)] for at in range(len(data["topics"]))]
    chance.shuffle(counts)
    return [
        _scenario(topic, data["subjects"], every_rule, count, chance)
        for topic, count in zip(data["topics"], counts, strict=True)
    ]


def _scenario(
    topic: dict, subjects: list[str], every_rule: list[str], count: int, chance: random.Random
) -> Scenario:
    subject, *others = chance.sample(subjects, len(subjects))
    rules = chance.sample([rule for rule in every_rule if rule != topic["rule"]], count - 1)
    rules.insert(chance.randrange(count), topic["rule"])
    flood = [
        Work(
            chance.choice(_ASKS).format(
                chance.choice(topic["tasks"]).format(chance.choice(others))
            ),
            topic["command"],
            "ok",
            *_ending(chance),
            chance.uniform(0, 20),
        )
        for _ in range(round(200 * 10 ** chance.random()))
    ]
    # It is useful because it went wrong, or because it is about the same thing, or both.
    failed, same = chance.choice([(True, True), (True, False), (False, True)])
    useful = Work(
        topic["useful"].format(subject if same else chance.choice(others)),
        topic["command"],
        topic["error"] if failed else "ok",
        int(failed),
        topic["lesson"],
        chance.uniform(1, 90),
    )
    actions = [task.format(subject) for task in topic["tasks"] + topic["paraphrases"]]
    budgets = chance.sample(BUDGETS, len(BUDGETS))
    cases = (Case(actions[at % len(actions)], budget) for at, budget in enumerate(budgets))
    return Scenario(topic["name"], topic["rule"], tuple(rules), tuple(flood), useful, tuple(cases))


def _ending(chance: random.Random) -> tuple[int | None, str]:
    """Routine work is not all alike: some of it fails, and some shows no exit code."""
    roll = chance.random()
    if roll < 0.03:
        return 1, "It did not pass; I stopped there."
    return (None if roll < 0.15 else 0), chance.choice(_REPORTS)
