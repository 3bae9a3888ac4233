"""Did it work? For each accepted rule, the sessions that had it and those in which it lapsed."""

from collections import defaultdict
from datetime import date, timedelta

from mind_tui.domain.adherence import Adherence, LapseKind, WeeklyCounts
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import Item, Kind, Status
from mind_tui.domain.work import Project
from mind_tui.language.display import count
from mind_tui.store.adherence import AdherenceRows
from mind_tui.store.database import Store

WEEKS = 8
"""In a trend."""
_LOOK_BACK = 16 * 7 * DAY


class AdherenceCounts:
    def __init__(self, store: Store) -> None:
        self._store, self._rows = store, AdherenceRows(store)

    def of(self, item: Item) -> Adherence:
        with self._store.reading():
            deliveries = tuple(self._rows.deliveries(item.number))
            lapses = tuple(self._rows.lapses(item.number)) if deliveries else ()
            return Adherence(deliveries, lapses, self._rows.sees_breaking(item.number))

    def for_card(self, item: Item) -> Adherence | None:
        """None if it was never sent, unless it is a rule that waits to be."""
        if item.kind is Kind.SKILL:
            return None
        found = self.of(item)
        is_rule = item.kind.is_personal or found.sees_breaking
        return found if found.sent or (is_rule and item.status is Status.ACCEPTED) else None

    def trend(self, project: Project | None) -> list[WeeklyCounts]:
        """The latest weeks that had sessions, the oldest first. Without a project, of them all."""
        kinds: dict[tuple[str, str], set[LapseKind]] = defaultdict(set)
        with self._store.reading():
            recipients = self._rows.recipients(project.id if project else None, _LOOK_BACK)
            for lapse in self._rows.all_lapses(recipients[0].time) if recipients else ():
                kinds[lapse.client, lapse.session].add(lapse.kind)
        weeks: dict[date, list[set[LapseKind]]] = defaultdict(list)
        for each in recipients:
            weeks[monday_of(each.time)].append(kinds[each.client, each.session])
        return [
            WeeklyCounts(
                monday,
                len(sessions),
                repeated=sum(LapseKind.REPEATED in seen for seen in sessions),
                broken=sum(bool(seen - {LapseKind.REPEATED}) for seen in sessions),
                lapsed=sum(map(bool, sessions)),
            )
            for monday, sessions in weeks.items()
        ][-WEEKS:]


def monday_of(moment: float) -> date:
    day = date.fromtimestamp(moment)
    return day - timedelta(days=day.weekday())


def summary(found: Adherence) -> str:
    """For the card. What Mind could not see is said, so that silence does not pass for success."""
    if not found.sent:
        return "No session has had it yet."
    sessions = count(found.sent, "session")
    if found.loaded == found.sent:
        had = f"{sessions} loaded it from a file"
    else:
        had = f"Sent to {sessions}" + f" ({found.loaded:,} by a file)" * bool(found.loaded)
    outcome = [f"said again in {found.repeated or 'none'}"]
    unseen = []
    if found.sees_breaking or found.broken:
        outcome.append(f"broken in {found.broken or 'none'}")
    if stopped := found.sessions_with(LapseKind.STOPPED):
        outcome.append(f"stopped by its guard in {stopped}")
    if unrecorded := found.sent - found.recorded:
        unseen.append(f"{unrecorded:,} left no record.")
    if not found.sees_breaking:
        unseen.append("Mind cannot see it broken without a guard.")
    return " ".join([f"{had}: {', '.join(outcome)}.", *unseen])
