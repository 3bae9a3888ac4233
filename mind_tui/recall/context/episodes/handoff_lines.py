"""The lines of a handoff. Each holds only its own episode's words, so each can be muted."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mind_tui.domain.items import Status
from mind_tui.domain.work import Episode
from mind_tui.language.display import count
from mind_tui.recall.context.episodes.excerpts import passage, trimmed
from mind_tui.recall.context.episodes.last_work import LastResult, LastWork, left_to_do, prose
from mind_tui.recall.context.episodes.screening import offered
from mind_tui.recall.context.episodes.summary import EpisodeSummary, quoted
from mind_tui.recall.context.episodes.withheld_claims import is_quoted
from mind_tui.recall.context.offers import Offer
from mind_tui.society.budget import HANDOFF

GOAL, REQUEST, LAST_WORDS, TO_DO, FILES = 280, 140, 240, 360, 5
"""Characters, and a count, when there is room."""
SCALES = (1.0, 0.6, 0.3, 0.0)


class Speaker:
    """What one episode may say in a handoff."""

    def __init__(self, told: EpisodeSummary, *, is_unread: bool) -> None:
        self.told, self.task = told, told.episode
        is_turned_down = told.silenced and told.silenced.status is not Status.CANDIDATE
        self._trusts_client = not (told.read_the_web or is_turned_down)
        self._cards = _future_cards(self.task) if is_unread else []

    def request(self, room: int) -> str:
        def allowed(sentence: str) -> bool:
            return self.told.may_quote(sentence) and not is_quoted(sentence, self._cards)

        return self.told.asked(passage(self.told.requests, {}, room, allowed).text)

    def result(self, result: LastResult, most_names: int) -> str:
        run, counted = result.run, result.tally
        ran = self.told.ran(replace(run, exit_code=run.exit_code or 0))
        if not ran:
            return ""
        ran = ran.removesuffix(" exited 0.") + " ran" if run.exit_code is None else ran[:-1]
        counts = ((counted.failed, "failed"), (counted.passed, "passed"))
        shown = ", ".join(f"{number} {what}" for number, what in counts if number)
        names = [name for name in counted.failing if self.told.may_quote(name)][:most_names]
        parts = [f"{ran}: {shown}." if shown else f"{ran}."]
        if names and result.has_failed:
            parts.append(f"Failing: {', '.join(names)}.")
        if result.is_edited:
            parts.append("Files were edited after that run.")
        elif result.is_rerun:
            parts.append("That was not its last run.")
        return " ".join(parts)

    def to_dos(self, items: Sequence[str], room: int) -> str:
        shown: list[str] = []
        for item in (trimmed(each, room) for each in items if self._may_plan(each)):
            if sum(map(len, shown)) + len(item) > room:
                break
            shown.append(item)
        if not shown:
            return f"The client's to-do list had {count(len(items), 'open item')}." * bool(items)
        more = f" and {len(items) - len(shown)} more" * (len(items) > len(shown))
        return f"Open on the client's to-do list: {', '.join(quoted('', s) for s in shown)}{more}."

    def last_words(self, said_room: int, left_room: int) -> list[str]:
        told = self.told
        if told.read_the_web:
            return ["The client's account is left out, since it drew on the web."]
        left = left_to_do(self.task.report) if told.account else []
        items = [each if each[-1] in ".!?;。:" else f"{each};" for each in left]
        to_do = passage(items, {}, left_room, self._may_plan).text.removesuffix(";")
        whole = prose(self.task.report) if len(told.account) > 1 else told.account
        rest = [each for each in whole if each not in left]
        said = passage(rest, {}, said_room, self._may_report).text if said_room else ""
        return [quoted("The client said: ", said), quoted("Left to do, by its account: ", to_do)]

    def _may_report(self, sentence: str) -> bool:
        return self.told.may_report(sentence) and not is_quoted(sentence, self._cards)

    def _may_plan(self, sentence: str) -> bool:
        return (
            self._trusts_client
            and self.told.may_report(sentence, to_do=True)
            and not is_quoted(sentence, self._cards)
        )


def fitted(
    work: LastWork, goals: Sequence[Episode], cast: Sequence[Speaker], space: int
) -> list[Offer]:
    """The fullest telling that leaves half the space to rules, or else the shortest."""
    lines: list[Offer] = []
    for scale in SCALES:
        lines = [line for each in cast[::-1] if (line := _line(work, goals, each, scale))]
        size = sum(line.size for line in lines)
        if size <= (space // 2 if scale > SCALES[2] else space):
            return lines
    if any(line.size <= space for line in lines):
        return lines
    goal = next(each for each in cast if each.task == goals[0])
    frame = owed(goal.told, ['The user said: ""'], ["last work"], brief=True).size
    room = max(20, space - frame)
    while room > 20 and len(goal.request(room).encode()) - len('The user said: ""') > space - frame:
        room = room * 2 // 3
    asked = goal.request(room)
    return [owed(goal.told, [asked], ["last work"], brief=True)] if asked else lines


def owed(told: EpisodeSummary, parts: Iterable[str], why: Sequence[str], *, brief: bool) -> Offer:
    return replace(offered(told, parts, why, brief=brief), kind=HANDOFF)


def placed(what: str, task: Episode) -> str:
    return f"{what} on {task.branch}" if task.branch else what


def _line(work: LastWork, goals: Sequence[Episode], speaker: Speaker, scale: float) -> Offer | None:
    told, task, result = speaker.told, speaker.task, work.result
    is_last, files = task == work.last, max(1, int(FILES * scale))
    parts = [speaker.request(max(60, int((GOAL if task in goals else REQUEST) * scale)))]
    if task == work.change:
        earlier = (path for each in reversed(work.tasks) for path in each.files)
        others = [path for path in dict.fromkeys(earlier) if path not in task.files]
        room = files - len(task.files)
        more = told.changed(max(0, room), others).removeprefix("Changed")
        parts += [told.changed(files), more and f"Before that, changed{more}"]
        parts.append("Then ran `git commit`." * work.is_committed)
    if result and task == result.task:
        parts.append(speaker.result(result, int(3 * scale)))
    items = [item.words for item in work.to_dos if item.episode == task.number]
    parts.append(speaker.to_dos(items, max(60, int(TO_DO * scale))))
    if is_last and work.is_cut_off:
        parts.append("The client had not reported when the record ends.")
    elif is_last:
        parts += speaker.last_words(int(LAST_WORDS * scale), max(60, int(TO_DO * scale)))
    if not any(parts):
        return None
    # An outcome that later work has overtaken would pass for the present state.
    has_outcome = is_last and scale > 0 and (result is None or not result.is_edited)
    stage = "start of that work" if task == work.tasks[0] else "earlier in that work"
    why = [placed("last work", task), f"in {task.client}"] if is_last else [stage]
    return owed(told, parts, [*why, *["unverified"] * (not has_outcome)], brief=not has_outcome)


def _future_cards(task: Episode) -> list[str]:
    """What will wait for review once learning has read the task."""
    from mind_tui.language.sentences.claims import find_claims
    from mind_tui.language.sentences.statements import find_statements

    found = (*find_statements(task.goal), *find_claims(task.report))
    return [statement.quote for statement in found if not statement.weak]
