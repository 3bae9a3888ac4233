"""A trial's result, as evidence on the skill's card."""

from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.items import MIND, Item, Source
from mind_tui.domain.review import Testimony
from mind_tui.domain.skills import TrialVerdict
from mind_tui.skills.gate import AnyResult


def add_result(beliefs: Beliefs, item: Item, trial_id: str, result: AnyResult) -> None:
    helps = result.verdict is TrialVerdict.HELPS
    is_against = result.leans_against and not result.fault
    if beliefs.get(item.id).body == item.body and (helps or is_against):
        quote = f"trial {trial_id} {result.summary}"
        testimony = Testimony(Source.PROGRAM, quote, supports=helps, occasion=trial_id)
        beliefs.proposals.add_evidence(item.id, testimony, MIND)
        if helps:
            beliefs.upkeep.refresh(item.id)
