"""What follows when a name leaves the code, and when it comes back.

Only the change is acted on. Whatever the person then does, undoing included, therefore stands.
"""

from collections.abc import Sequence
from dataclasses import replace

from mind_tui.beliefs import rules
from mind_tui.beliefs.changes import Changes, describe
from mind_tui.domain.items import MIND, Item, Source, Testimony, left_the_code
from mind_tui.domain.names import Lookup, Name, Presence
from mind_tui.store.checks import CheckRows
from mind_tui.store.journal import Writer
from mind_tui.store.names import Alarm, NameRows, Watched


class Alarms(Changes):
    def record(self, item: Item, watched: Sequence[Watched], now: float) -> None:
        """Inside a transaction: keep what is now known of the item's names, and act on it."""
        rows = NameRows(self._store)
        before = rows.of_item(item.number)
        # A check that the person wrote says better than a search whether the belief holds.
        checked = any(one.approved for one in CheckRows(self._store).of_items([item.number]))
        after = [_with_alarm(one, item, may_raise=not checked) for one in watched]
        if after != before:
            rows.replace(item.number, after)
        was, raised = _raised(before), _raised(after)
        if ended := [name for name in was if name not in raised]:
            standing = [name for name in raised if _quoted(name) in item.stale_reason]
            reason = f"back, or no longer needed: {', '.join(map(_quoted, ended))}"
            with self._entry(MIND, "withdraw", reason, now) as entry:
                entry.summary = describe("withdraw the doubt about", item.id, item.text)
                for name in ended:
                    for number in rows.objections(item.number, _occasion(name)):
                        entry.delete("evidence", number)
                if item.is_outrun:
                    _mark(entry, item, standing)
        if new := {name: one for name, one in raised.items() if name not in was}:
            self._raise(self.get(item.id), new, raised, now)

    def _raise(
        self, item: Item, new: dict[Name, Watched], raised: dict[Name, Watched], now: float
    ) -> None:
        said = {n: str(Lookup(one.mention, one.finding)) for n, one in new.items() if one.finding}
        with self._entry(MIND, "mark stale", "; ".join(said.values()), now) as entry:
            entry.summary = describe("mark stale", item.id, item.text)
            for name, quote in said.items():
                against = Testimony(Source.PROGRAM, quote, supports=False, occasion=_occasion(name))
                self._testify(entry, item, against, MIND)
            _mark(entry, item, [n for n in raised if n in new or _quoted(n) in item.stale_reason])


def _with_alarm(one: Watched, item: Item, *, may_raise: bool) -> Watched:
    found, name = one.finding, one.mention.name
    if one.mention.needed and (found is None or found.presence is Presence.UNKNOWN):
        return one
    if found and Lookup(one.mention, found).has_left:
        # Checking out an old branch and returning is no second leaving.
        answered = one.alarm is Alarm.DISMISSED and one.alarm_commit == found.commit
        if answered or not (may_raise or one.alarm is Alarm.RAISED):
            return one
        return replace(one, alarm=Alarm.RAISED, alarm_commit=found.commit)
    if one.alarm is not Alarm.RAISED:
        return one
    waits = item.is_outrun and _quoted(name) in item.stale_reason
    return replace(one, alarm=Alarm.NONE if waits else Alarm.DISMISSED)


def _raised(watched: Sequence[Watched]) -> dict[Name, Watched]:
    return {one.mention.name: one for one in watched if one.alarm is Alarm.RAISED}


def _mark(entry: Writer, item: Item, names: Sequence[Name]) -> None:
    entry.update("items", item.number, stale=left_the_code([name.text for name in names]))


def _quoted(name: Name) -> str:
    return f"`{name.text}`"


def _occasion(name: Name) -> str:
    return f"left {rules.fingerprint(_quoted(name))[:16]}"
