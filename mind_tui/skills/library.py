"""Skills: proposing, editing and activating them. The gate here is the only way to active."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.rules import storable
from mind_tui.beliefs.service import Beliefs
from mind_tui.beliefs.writer import describe
from mind_tui.config import Config
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import Actor, Item, Kind, Source, Status, Tie
from mind_tui.domain.live_trials import LiveTrial
from mind_tui.domain.review import Card, Proposal, Seen, Testimony
from mind_tui.domain.skills import SkillContent, SkillUse
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, NeedsReason, NotFound, Refused
from mind_tui.files.links import LeadsOut, leads_to, way_out
from mind_tui.skills import installs, news
from mind_tui.skills.content import content_hash, context_line, from_body, slug, tidy, to_body
from mind_tui.skills.folder import (
    CLIENT_FOLDERS,
    difference,
    with_bundle_list,
    with_normalised_settings,
)
from mind_tui.skills.gate import AnyTrial, Gate, GateState, gate, reason_to_deactivate
from mind_tui.skills.lessons import from_lesson
from mind_tui.skills.live_trials import LiveTrials
from mind_tui.skills.risks import Risk, risks
from mind_tui.store.database import Store
from mind_tui.store.journal import Journal, JournalWriter
from mind_tui.store.live_trials import LiveTrialRows
from mind_tui.store.models.items import ItemRow, LinkRow
from mind_tui.store.models.meta import MetaKey
from mind_tui.store.models.skills import SkillApprovalRow, SkillInstallRow
from mind_tui.store.skills import InstallRows, SkillRows, TrialRows

if TYPE_CHECKING:
    from mind_tui.skills.trials import Trials


@dataclass(frozen=True, slots=True)
class SkillCard:
    card: Card
    content: SkillContent
    gate: Gate
    trials: tuple[AnyTrial, ...]
    risks: tuple[Risk, ...]
    sources: tuple[int, ...]
    """The episodes that it was learned from."""
    uses: tuple[SkillUse, ...]
    written_to: tuple[str, ...]
    anyway: str
    """The reason for which it is active after an inconclusive trial."""
    returned: str
    """Why it is back in review, if it is."""

    @property
    def item(self) -> Item:
        return self.card.item

    @property
    def running(self) -> LiveTrial | None:
        return next((t for t in self.trials if isinstance(t, LiveTrial) and t.is_running), None)


class Skills:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._beliefs = Beliefs(store)
        self._rows, self._trial_rows = SkillRows(store), TrialRows(store)
        self._installs, self._live_rows = InstallRows(store), LiveTrialRows(store)
        self.live_trials = LiveTrials(store)

    @cached_property
    def trials(self) -> "Trials":
        from mind_tui.skills.trials import Trials  # the harness is not needed for a verdict

        return Trials(self._store, self._config, self.sync_files)

    # Reading

    def get(self, key: str, project: Project | None = None) -> Item:
        """By id, or by name within the project and global scope."""
        if re.fullmatch(r"\[?[sb]\d+\]?", key.strip().lower()):
            item = self._beliefs.get(key)
            if item.kind is not Kind.SKILL:
                raise NotFound(f"{item.id} is a belief, not a skill.")
            return item
        named = self._rows.named(slug(key), project.id if project else None)
        if not named:
            raise NotFound(f"There is no skill {key[:80]!r} here. `mind skill list` shows them.")
        return min(
            named, key=lambda item: (item.status is not Status.ACCEPTED, not item.status.is_live)
        )

    def gate(self, item: Item) -> Gate:
        return gate(content_hash(from_body(item.body)), self._trials_of(item))

    def card(self, id: str) -> SkillCard:
        card = self._beliefs.card(id)
        item, content = card.item, from_body(card.item.body)
        trials = self._trials_of(item)
        approvals = self._rows.approvals(item.number) if item.status is Status.ACCEPTED else []
        history = self._beliefs.history(id) if item.status is Status.CANDIDATE else []
        moves = [entry for entry in history if entry.verb not in ("evidence", "revalidate")]
        roots = (file.root for file in self._installs.files() if file.skill == item.number)
        return SkillCard(
            card=card,
            content=content,
            gate=gate(content_hash(content), trials),
            trials=tuple(trials),
            risks=risks(content),
            sources=tuple(self._rows.sources(item.number)),
            uses=tuple(self._rows.uses(item.number)),
            written_to=tuple(dict.fromkeys(roots)),
            anyway=approvals[-1].reason if approvals else "",
            returned=moves[0].reason if moves and moves[0].verb == "return to review" else "",
        )

    def trial(self, id: str) -> AnyTrial:
        number = parse(id, Prefix.TRIAL)[1]
        if trial := self._trial_rows.find(number) or self._live_rows.find(number):
            return trial
        raise NotFound(f"There is no trial {id}.")

    def _trials_of(self, item: Item) -> list[AnyTrial]:
        """Of both kinds, in the order in which they ended or else began."""
        found: list[AnyTrial] = [*self._trial_rows.of_skill(item.number)]
        found += self._live_rows.of_skill(item.number)
        return sorted(found, key=lambda t: (t.finished_at or t.started_at, t.number))

    def changes(self, item: Item, since: int | None = None) -> tuple[int, list[str]]:
        """The diff from a revision: by default, the latest one that said something else."""
        earlier = {r.number: r for r in self._beliefs.revisions(item.id)}
        if since is None:
            since = max((n for n, r in earlier.items() if r.body != item.body), default=None)
            if since is None:
                raise Refused(f"{item.id} has not been edited, so there is nothing to compare.")
        if since not in earlier:
            raise NotFound(f"{item.id} has no revision {since}; its latest is {item.revision}.")
        return since, difference(from_body(earlier[since].body), from_body(item.body))

    def active(self, key: str, project: Project | None) -> SkillContent:
        """What a client may read: an active skill of its project or of global scope."""
        item = self.get(key, project)
        if item.project_id not in (None, project.id if project else None):
            raise NotFound(f"There is no skill {key[:80]!r} here.")
        if item.status is not Status.ACCEPTED or self._why_not_active(item):
            raise Refused(f"{item.id} is not an active skill.")
        return from_body(item.body)

    def active_text(self, key: str, project: Project | None) -> str:
        return with_bundle_list(self.active(key, project))

    # Proposing

    def add(
        self,
        content: SkillContent,
        project_id: int | None,
        actor: Actor,
        *,
        channel: str = "cli",
        origin: str = "",
        sources: Sequence[int] = (),
        evidence: Sequence[Testimony] = (),
        now: float | None = None,
    ) -> Item:
        """A candidate. Under a name in use, the person revises that skill; others offer a rival."""
        content = tidy(content)
        body = to_body(content)
        with self._store.writing():
            namesakes = [
                item
                for item in self._rows.named(content.name, project_id)
                if item.project_id == project_id
            ]
            live = [item for item in namesakes if item.status.is_live]
            spellings = (body, to_body(with_normalised_settings(content)))
            same = [item for item in (*live, *namesakes) if item.body in spellings]
            if actor.is_human and live and not (same and same[0] in live):
                item = self.edit(live[0].id, actor, content, "added again")
            elif same and (same[0] in live or not actor.is_human):
                item = same[0]
                for testimony in evidence:
                    self._beliefs.proposals.add_evidence(item.id, testimony, actor, now=now)
            elif same and same[0].status is not Status.SUPERSEDED:
                item = self._beliefs.verdicts.restore(same[0].id, actor)
            else:
                proposal = Proposal(
                    text=context_line(content),
                    project_id=project_id,
                    kind=Kind.SKILL,
                    body=body,
                    channel=channel,
                    origin=origin,
                    episode=sources[0] if sources else None,
                    evidence=tuple(evidence),
                )
                item = self._create(proposal, actor, live, now)
                self._rows.add_sources(item.number, sources)
        if actor.is_human:
            self.sync_files()
        return self._beliefs.get(item.id)

    def _create(
        self, proposal: Proposal, actor: Actor, rivals: Sequence[Item], now: float | None
    ) -> Item:
        with Journal(self._store).entry(actor, "propose", now=now) as entry:
            item = self._beliefs.proposals.propose(
                proposal, actor, now=now, by_hand=actor.is_human
            ).item
            entry.summary = describe("propose", item.id, item.text)
            for rival in rivals:
                if rival.status is Status.ACCEPTED:
                    _link(entry, item, rival)
        return item

    def propose(
        self,
        name: str,
        trigger: str,
        steps: str | Sequence[str],
        project: Project | None,
        actor: Actor,
        episode: int | None = None,
    ) -> Item:
        """A client's own proposal, which is its word and nothing more."""
        if not isinstance(steps, str):
            steps = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
        return self._report(SkillContent(name, trigger, steps), project, actor, episode)

    def propose_lesson(
        self,
        text: str,
        project: Project | None,
        actor: Actor,
        trigger: str | None = None,
        episode: int | None = None,
    ) -> Item:
        return self._report(from_lesson(text, trigger), project, actor, episode)

    def _report(
        self, content: SkillContent, project: Project | None, actor: Actor, episode: int | None
    ) -> Item:
        word = Testimony(Source.SELF_REPORT, tidy(content).steps[:300])
        sources = () if episode is None else (episode,)
        project_id = project.id if project else None
        return self.add(content, project_id, actor, channel="mcp", sources=sources, evidence=[word])

    # The person's acts

    def edit(self, ref: str | Seen, actor: Actor, content: SkillContent, reason: str = "") -> Item:
        """A new revision, which no earlier trial vouches for."""
        require_person(actor, "edit a skill")
        content = tidy(content)
        item = self._beliefs.editing.revise_skill(
            ref, actor, context_line(content), to_body(content), reason
        )
        self.sync_files()
        return item

    def activate(
        self, ref: str | Seen, actor: Actor, anyway: str | None = "", revision: int | None = None
    ) -> Item:
        require_person(actor, "activate a skill")
        reason = storable(anyway or "")
        with Journal(self._store).entry(actor, "activate", reason=reason) as entry:
            item = self._beliefs.get(ref if isinstance(ref, Seen) else Seen(ref, revision))
            item = self.get(item.id)
            if (
                not item.needs_review
                and item.status is Status.ACCEPTED
                and not self._why_not_active(item)
            ):
                return item
            trial, content = self._pass_gate(item, reason), from_body(item.body)
            line = storable(context_line(content))
            entry.summary = describe("activate", item.id, line)
            entry.update(ItemRow, item.number, text=line)  # only tried content reaches a client
            entry.insert(
                SkillApprovalRow,
                item_id=item.number,
                trial_id=trial.number,
                line=line,
                reason=reason,
                time=entry.now,
            )
            self._displace_same_name(entry, item, content.name)
            return self._beliefs.verdicts.activate_skill(item.id, actor, reason)

    def _pass_gate(self, item: Item, reason: str) -> AnyTrial:
        verdict = self.gate(item)
        if verdict.state is GateState.SHUT or verdict.trial is None:
            raise Refused(f"{item.id} cannot be activated: {verdict.reason}.")
        if verdict.state is GateState.NEEDS_REASON and not reason:
            raise NeedsReason(
                f"{item.id} is not proven: {verdict.reason}. Activating it takes --anyway REASON."
            )
        return verdict.trial

    def _displace_same_name(self, entry: JournalWriter, item: Item, name: str) -> None:
        """A name is a folder, so one scope has room for one active skill under it."""
        linked = {other.number for other in self._beliefs.card(item.id).supersedes}
        for other in self._rows.named(name, item.project_id):
            rival = other.status is Status.ACCEPTED and other.project_id == item.project_id
            if rival and other.number != item.number:
                entry.update(ItemRow, other.number, status=Status.SUPERSEDED, pinned=False)
                if other.number not in linked:
                    _link(entry, item, other)

    def install(self, id: str, actor: Actor, root: Path) -> list[str]:
        """Keep its folders under `root` for as long as it is active."""
        require_person(actor, "write a skill's folders")
        item, place = self.get(id), str(root.resolve())
        if item.status is not Status.ACCEPTED or self._why_not_active(item):
            raise Refused(f"{item.id} is not active. Only an active skill is written for clients.")
        for folder in CLIENT_FOLDERS:
            if outside := way_out(Path(place, folder), place):
                raise LeadsOut(f"{Path(place, folder)} {leads_to(outside)}. Nothing was written.")
        with Journal(self._store).entry(actor, "install", f"install {item.id}") as entry:
            asked = {(one.skill, one.root) for one in self._installs.requests()}
            if (item.number, place) not in asked:
                entry.insert(
                    SkillInstallRow, item_id=item.number, home=self._installs.home, root=place
                )
            # Asking again brings back folders that the person has since deleted.
            own = [f for f in self._installs.files() if (f.skill, f.root) == (item.number, place)]
            if not any(Path(place, file.path).exists() for file in own if file.digest):
                self._installs.drop_files(item.number, place)
        return self.sync_files() or [f"{item.id} is already written in {place}."]

    def uninstall(self, id: str, actor: Actor) -> list[str]:
        require_person(actor, "remove a skill's folders")
        item = self.get(id)
        with Journal(self._store).entry(actor, "uninstall", f"uninstall {item.id}") as entry:
            for install in self._installs.requests():
                if install.skill == item.number:
                    entry.delete(SkillInstallRow, install.number)
        return self.sync_files() or [f"Mind has written nothing for {item.id}."]

    # After anything

    def sync_files(self) -> list[str]:
        """Send back what is active untried, then match the disk. Returns lines for the person."""
        if not self._rows.active() and not self._installs.files():
            return []
        lines, active = [], {}
        with self._store.writing():
            for item in self._rows.active():
                if reason := self._why_not_active(item):
                    self._beliefs.upkeep.return_to_review(item.id, reason)
                    lines.append(f"{item.id} is back in review: {reason}.")
                else:
                    active[item.number] = from_body(item.body)
            return lines + installs.sync(self._installs, active)

    def review_approvals(self) -> None:
        """Once, in a store whose skills were activated through a laxer gate."""
        with self._store.writing():
            news.add(self._store, *self.sync_files())
            self._store.set_meta(MetaKey.APPROVALS_IN_DOUBT, "")

    def _why_not_active(self, item: Item) -> str | None:
        try:
            digest = content_hash(from_body(item.body))
        except MindError:
            return "its content cannot be read"
        approvals, trials = self._rows.approvals(item.number), self._trials_of(item)
        return reason_to_deactivate(digest, item.text, approvals, trials)


def _link(entry: JournalWriter, item: Item, replaced: Item) -> None:
    entry.insert(LinkRow, item_id=item.number, other_id=replaced.number, tie=Tie.SUPERSEDES)
