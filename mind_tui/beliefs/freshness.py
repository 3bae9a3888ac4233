"""The last look at a belief before it is sent: is it still true of this working tree, today?"""

import os
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence

from mind_tui.beliefs import probes
from mind_tui.beliefs.cited_files import (
    cited_files,
    digest,
    is_surely_a_file,
    needs_its_files,
    on_a_branch,
)
from mind_tui.config import Config
from mind_tui.domain.checks import Caveat, Check, Probe
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import Flag, Item, Kind
from mind_tui.language.kinds import is_passing
from mind_tui.language.time.dates import last_day
from mind_tui.store.checks import CheckRows, CitedFiles
from mind_tui.store.database import Store
from mind_tui.store.projects import Projects

PASSING_DAYS = 14
"""How long "PR 12 is pending" may be taken to hold."""

_BRANCH_MEMORY_SECONDS = 60
STALE = "stale"


class Freshness:
    def __init__(self, store: Store, config: Config) -> None:
        self._config = config
        self._checks = CheckRows(store)
        self._files = CitedFiles(store)
        self._projects = Projects(store)
        self._elsewhere: dict[tuple[str, str], bool] = {}
        self._asked_git_at = 0.0

    def inspect(self, items: Sequence[Item], root: str | None, now: float) -> dict[int, Caveat]:
        """A caveat for each item that has one. `root` is the working tree of the request."""
        beliefs = [item for item in items if item.kind is not Kind.SKILL]
        numbers = [item.number for item in beliefs]
        root = root if root and os.path.isdir(root) else None
        checks: dict[int, list[Check]] = defaultdict(list)
        for check in self._checks.of_items(numbers):
            checks[check.item].append(check)
        noted = self._files.of_items(numbers) if root else {}
        absent = self._absent(beliefs, noted, root) if root else {}
        found = {}
        for item in beliefs:
            own, files = checks[item.number], noted.get(item.number, {})
            # A check that the person wrote says better than a digest whether the file still agrees.
            watched = {} if any(check.approved for check in own) else files
            caveat = (
                _ended(item, now)
                or self._failed_check(item, own, root)
                or absent.get(item.number)
                or _outrun(item)
                or passing_state(item, now)
                or (_changed(item, watched, root) if root else None)
                or self._aged(item, now)
            )
            if caveat:
                found[item.number] = caveat
        return found

    def _failed_check(self, item: Item, checks: list[Check], root: str | None) -> Caveat | None:
        for check in checks:
            if check.approved and check.condition.probe is not Probe.COMMAND:
                tree = root if root and item.project_id else check.folder
                reading = probes.read_file(check.condition, tree)
            else:
                reading = None
            if reading is None or reading.passed is None:
                reading = self._checks.last_verdict(check)
            if reading and reading.passed is False:
                return Caveat(True, f"Its check {check.id} failed: {reading.summary}.")
        return None

    def _aged(self, item: Item, now: float) -> Caveat | None:
        """The background sweep says the same, but there may be no daemon to run it."""
        if item.kind.is_personal or Flag.STALE in item.flags:
            return None
        config = self._config.about("stale_after_days")
        if config.projects and item.project_id:
            config = config.for_project(self._projects.get(item.project_id))
        days = int((now - max(last_known_true(item), item.updated_at)) // DAY)
        aged = days >= config.stale_after_days
        return Caveat(False, f"Nothing has confirmed it for {days} days.", STALE) if aged else None

    def _absent(
        self, items: Sequence[Item], noted: Mapping[int, Mapping[str, str]], root: str
    ) -> dict[int, Caveat]:
        lacking = [
            (item, path)
            for item in items
            if item.project_id
            for path in cited_files(item.text)
            if needs_its_files(item.text) and not os.path.exists(os.path.join(root, path))
        ]
        unseen = {path for item, path in lacking if path not in noted.get(item.number, {})}
        elsewhere = self._on_other_branches(root, unseen)
        found = {}
        for item, path in lacking:
            if path in elsewhere or path in noted.get(item.number, {}):
                reason = f"It cites {path}, which is not in this working tree."
                found[item.number] = Caveat(True, reason)
            elif is_surely_a_file(path) and not item.kind.is_personal:
                reason = f"There is no {path}; the path may be partial, mistyped or out of date."
                found.setdefault(item.number, Caveat(False, reason, "file not found"))
        return found

    def _on_other_branches(self, root: str, paths: set[str]) -> set[str]:
        if time.monotonic() - self._asked_git_at > _BRANCH_MEMORY_SECONDS:
            self._elsewhere, self._asked_git_at = {}, time.monotonic()
        known = self._elsewhere
        unknown = {path for path in paths if (root, path) not in known}
        held = on_a_branch(root, unknown)
        known.update({(root, path): path in held for path in unknown})
        return {path for path in paths if known[root, path]}


def note_files(store: Store, item: Item, *, vouched: bool = True) -> None:
    """Record the cited files as they are now, to compare with later.

    Unless someone has just vouched for the belief, what was noted earlier stays.
    """
    files = CitedFiles(store)
    cited = cited_files(item.text) if item.kind is not Kind.SKILL else ()
    before = files.of_items([item.number]).get(item.number, {})
    root = files.root_of(item.project_id) if cited else None
    noted = {}
    for path in cited if root else ():
        current = digest(root or "", path, item.text)
        # A file that is on another branch just now is still the belief's file.
        if kept := (current or before.get(path)) if vouched else (before.get(path) or current):
            noted[path] = kept
    if noted != before:
        files.replace(item.number, noted)


def release_absent_files(store: Store, item: Item) -> None:
    files = CitedFiles(store)
    noted, root = files.of_items([item.number]).get(item.number, {}), files.root_of(item.project_id)
    if root and os.path.isdir(root):
        present = (path for path in noted if os.path.exists(os.path.join(root, path)))
        files.replace(item.number, {path: noted[path] for path in present})


def changed_file(item: Item, noted: Mapping[str, str], root: str) -> str | None:
    """The first cited file whose content has moved on. Only a fact can be overtaken like that."""
    if item.kind.is_personal:
        return None
    for path, before in noted.items():
        if digest(root, path, item.text) not in (before, None):
            return path
    return None


def date_labels(item: Item) -> list[str]:
    """What a reader on another day needs to understand its words."""
    said = item.said_at and time.strftime("said %Y-%m-%d", time.localtime(item.said_at))
    return [label for label in (said, item.ends_at and f"until {last_day(item.ends_at)}") if label]


def last_known_true(item: Item) -> float:
    return max(item.created_at, item.said_at or 0, item.revalidated_at or 0)


def _outrun(item: Item) -> Caveat | None:
    """A rule is the person's to withdraw, so it is only labelled."""
    if not item.is_outrun:
        return None
    return Caveat(not item.kind.is_personal, f"{item.stale_reason}.", STALE)


def _changed(item: Item, noted: Mapping[str, str], root: str) -> Caveat | None:
    path = None if Flag.STALE in item.flags else changed_file(item, noted, root)
    return Caveat(False, f"{path} has changed since it was confirmed.", STALE) if path else None


def _ended(item: Item, now: float) -> Caveat | None:
    """A hook does not write, so it may come before the belief has gone back to review."""
    if item.ends_at is None or not item.has_ended(now):
        return None
    return Caveat(True, f"It held only until {last_day(item.ends_at)}.")


def passing_state(item: Item, now: float) -> Caveat | None:
    """For one that has no end of its own."""
    # Accepting it later does not make it true later, so the date is that of the words.
    said_at = item.said_at or item.created_at
    # The wording is read last, as that costs a hook the most.
    if item.ends_at or now - said_at < DAY / 2 or not is_passing(item.text):
        return None
    date = time.strftime("%Y-%m-%d", time.localtime(said_at))
    aged = now - last_known_true(item) > PASSING_DAYS * DAY
    # A rule is only ever dated: it is the person's to withdraw.
    if aged and not item.kind.is_personal and Flag.PINNED not in item.flags:
        return Caveat(True, f"It describes a passing state, as of {date}.")
    return None if item.said_at else Caveat(False, "It describes a passing state.", f"as of {date}")
