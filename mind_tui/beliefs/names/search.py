"""Looking names up: in the working tree, then in its history, then on other branches."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from mind_tui.beliefs.names.locations import COMMIT, Holders, NameChange, WordLocator, locators
from mind_tui.beliefs.names.tree import Branch, GitTree
from mind_tui.domain.names import UNCOUNTED, Name, NameFinding, NameKind, Presence

_TOO_SLOW = NameFinding(Presence.UNKNOWN, place="not found before the search had to stop")
_LONG_HISTORY = NameFinding(Presence.UNKNOWN, place="not found, nor in the recent history")
_NO_HISTORY = NameFinding(Presence.UNKNOWN, place="not found, and this folder has no history")
_SHALLOW = NameFinding(Presence.UNKNOWN, place="not found, and this clone's history is shallow")
_IGNORED = NameFinding(Presence.UNKNOWN, place="not here, and git ignores it")
_NEVER = NameFinding(Presence.NEVER)
_BRANCH_HISTORY = "--max-count=5000"


class Earlier(NamedTuple):
    """What the last look found, and the commit that was checked out then."""

    finding: NameFinding
    head: str

    @property
    def read_history(self) -> bool:
        gave_up = self.finding.place == _LONG_HISTORY.place
        return gave_up or self.finding.presence in (Presence.GONE, Presence.NEVER)


class NameSearch:
    def __init__(self, tree: GitTree, now: float, whole_paths: Collection[str] = ()) -> None:
        """`whole_paths` once stood at the root, so a namesake in another folder is not they."""
        self._tree, self._now, self._whole_paths = tree, now, whole_paths
        self._dated: Callable[[str], tuple[str, float] | None] = cache(tree.dated)
        self._unsettled: set[Name] = set()
        """Names of which some answer was cut short."""
        self._uncounted: set[Name] = set()

    def find(
        self, names: Collection[Name], earlier: Mapping[Name, Earlier]
    ) -> dict[Name, NameFinding]:
        # What was seen in another repository at this path says nothing about this one.
        here = self._tree.position
        earlier = {
            n: one for n, one in earlier.items() if one.head == here or self._dated(one.head)
        }
        found = self._here(names)
        missing = {name for name in names if name not in found}
        found |= dict.fromkeys(missing & self._unsettled, _TOO_SLOW)
        missing -= self._unsettled
        past = self._past(missing, earlier)
        self._unsettled.clear()
        elsewhere = self._elsewhere(past)
        documents = self._documents(missing)
        for name in missing:
            finding = past[name]
            if name in elsewhere:
                finding = replace(finding, presence=Presence.ELSEWHERE, place=elsewhere[name])
            elif name in self._unsettled:
                finding = _TOO_SLOW
            elif finding.presence is Presence.GONE and self._is_ignored(name):
                finding = _IGNORED
            found[name] = replace(finding, document=documents.get(name, ""))
        return found

    def _here(self, names: Collection[Name]) -> dict[Name, NameFinding]:
        tree, holders = self._tree, self._holders(names)
        for name in names:
            if name.sort is NameKind.PATH and tree.holds(name.text):
                holders[name] = {name.text}
        if tree.head:
            # A sparse checkout lacks files, and a search of the folder skips ignored ones.
            rest = [name for name in names if name not in holders]
            for name, paths in self._holders(rest, tree.head).items():
                if kept := {path for path in paths if not self._is_dirty(path)}:
                    holders[name] = kept
        found = {
            name: NameFinding(Presence.FOUND, len(paths), self._place(name, paths))
            for name, paths in holders.items()
        }
        tips = {branch.name: branch for branch in reversed(tree.branches)}
        for name in names:
            branch = tips.get(name.text.removeprefix("origin/"))
            # A branch often lends its name to a folder, and is often written like one.
            if branch and name not in found and (name.sort is NameKind.BRANCH or "/" in name.text):
                found[name] = NameFinding(Presence.FOUND, commit=branch.tip, seen_at=branch.time)
        return {name: replace(one, seen_at=one.seen_at or self._now) for name, one in found.items()}

    def _place(self, name: Name, paths: Collection[str]) -> str:
        if name in self._uncounted and name.sort is NameKind.IDENTIFIER:
            return UNCOUNTED
        return "" if len(paths) > 1 else min(paths)

    def _past(
        self, names: Collection[Name], earlier: Mapping[Name, Earlier]
    ) -> dict[Name, NameFinding]:
        tree, found = self._tree, dict[Name, NameFinding]()
        if tree.head:
            uncommitted = self._holders(names, tree.head) if tree.dirty else {}
            found = {name: self._gone(tree.head) for name in uncommitted}
            found |= self._deleted_branches([name for name in names if name not in found])
            # The history up to the last look has been read for what was missing then, too.
            unread: dict[str, list[Name]] = defaultdict(list)
            for name in set(names) - set(found):
                last = earlier.get(name)
                unread[last.head if last and last.read_history else ""].append(name)
            for read, group in unread.items():
                span = f"{read}..HEAD" if read else "HEAD"
                for name, commit, added in self._changes(
                    group, "log", f"--format={COMMIT}%H", span
                ):
                    if name not in found:
                        found[name] = self._gone(commit if added else f"{commit}^")
        return {name: found.get(name) or self._untraced(name, earlier.get(name)) for name in names}

    def _untraced(self, name: Name, last: Earlier | None) -> NameFinding:
        """History shows nothing, but Mind may have seen it uncommitted, or on a dropped branch."""
        if last and last.finding.presence in (Presence.FOUND, Presence.GONE):
            return NameFinding(
                Presence.GONE, commit=last.finding.commit, seen_at=last.finding.seen_at
            )
        if name.sort is NameKind.PATH and name.text in self._whole_paths:
            return NameFinding(Presence.GONE)
        if name in self._unsettled or (last and last.finding.place == _LONG_HISTORY.place):
            return _LONG_HISTORY
        return _SHALLOW if self._tree.is_shallow else _NEVER if self._tree.in_git else _NO_HISTORY

    def _elsewhere(self, past: Mapping[Name, NameFinding]) -> dict[Name, str]:
        """The trunk, or a branch whose own work brings the name in.

        That an older branch has not yet caught up with its removal does not keep a name alive.
        """
        found: dict[Name, str] = {}
        if trunk := self._tree.trunk:
            found = dict.fromkeys(self._holders(past, trunk.tip), trunk.name)
        for branch in self._tree.unmerged:
            asked = [n for n, one in past.items() if n not in found and not _outlived(one, branch)]
            changes = self._changes(asked, "diff", f"HEAD...{branch.tip}", optional=True)
            added = {change.name for change in changes if change.added}
            fork = self._tree.git("merge-base", "HEAD", branch.tip).text.strip() if added else ""
            inherited = self._holders(added, fork) if fork else {}
            found |= dict.fromkeys(added - set(inherited), branch.name)
        return found

    def _deleted_branches(self, names: Collection[Name]) -> dict[Name, NameFinding]:
        return {
            name: self._gone(tip)
            for name in names
            if name.sort is NameKind.BRANCH and (tip := self._former_tips.get(name.text))
        }

    @cached_property
    def _former_tips(self) -> dict[str, str]:
        """Branches that were checked out here or merged, with the commit at which each was left."""
        tips: dict[str, str] = {}
        for line in self._tree.git("log", "--merges", _BRANCH_HISTORY, "--format=%P %s").lines:
            if merged := re.match(
                r"\w+ (\w+) Merge (?:branch '|pull request \S+ from \S+?/)([^' ]+)", line
            ):
                tips.setdefault(merged[2], merged[1])
        moves = self._tree.git("log", "--walk-reflogs", _BRANCH_HISTORY, "--format=%H %gs").lines
        for move, before in pairwise(moves):
            if left := re.match(r"\w+ checkout: moving from (\S+)", move):
                tips.setdefault(left[1], before.partition(" ")[0])
        return tips

    def _documents(self, names: Collection[Name]) -> dict[Name, str]:
        words = [name for name in names if name.sort is NameKind.IDENTIFIER]
        holders = WordLocator(self._tree, words, in_talk=True).holders() if words else {}
        return {
            name: min(paths) if len(paths) == 1 else f"{len(paths):,} documents"
            for name, paths in holders.items()
        }

    def _holders(self, names: Collection[Name], commit: str = "") -> Holders:
        found, whole = Holders(), True
        for locator in locators(self._tree, names):
            for name, paths in locator.holders(commit).items():
                is_whole = name.sort is NameKind.PATH and name.text in self._whole_paths
                if kept := paths & {name.text} if is_whole else paths:
                    found.setdefault(name, set()).update(kept)
            whole &= locator.whole
        if not whole and found:  # a common word may have used up the output
            self._uncounted.update(found)
            return found | self._holders([name for name in names if name not in found], commit)
        if not whole:
            self._unsettled.update(names)
        return found

    def _changes(
        self, names: Collection[Name], *command: str, optional: bool = False
    ) -> Iterator[NameChange]:
        for locator in locators(self._tree, names):
            yield from locator.changes(*command)
            if not locator.whole and not optional:
                self._unsettled.update(names)

    def _gone(self, revision: str) -> NameFinding:
        commit, at = self._dated(revision) or ("", None)
        return NameFinding(Presence.GONE, commit=commit, seen_at=at)

    def _is_dirty(self, path: str) -> bool:
        dirty = self._tree.dirty
        return path in dirty or any(one.startswith(f"{path}/") for one in dirty)

    def _is_ignored(self, name: Name) -> bool:
        """What is no longer committed but made locally, such as `.env`, has not left."""
        if name.sort is not NameKind.PATH or not self._tree.in_git:
            return False
        return bool(self._tree.git("check-ignore", "--", name.text, f"{name.text}/").text)


def _outlived(finding: NameFinding, branch: Branch) -> bool:
    """A branch that was merged by squashing still looks unmerged, but the name lasted longer."""
    return bool(finding.commit) and (finding.seen_at or 0) > branch.time
