"""A routine written as a skill: a name and a trigger that say when it applies, and its steps."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import combinations
from pathlib import PurePosixPath

from mind_tui.domain.remarks import Mood, Remark
from mind_tui.domain.skills import SkillContent
from mind_tui.language.sentences.remarks import as_remark
from mind_tui.language.tokens import STOP_WORDS, is_unspaced
from mind_tui.learning.copied_text import CopiedText
from mind_tui.learning.routines.command_wording import usual_commands
from mind_tui.learning.routines.grouping import Routine, usual_steps
from mind_tui.learning.routines.occurrences import Occurrence, sessions, subject_terms
from mind_tui.learning.routines.pitfalls import pitfalls
from mind_tui.recall.context.skill_requests import is_asked_for
from mind_tui.shell.commands import Purpose, Step, is_destructive, uses_network
from mind_tui.skills.content import slug
from mind_tui.skills.drafting import relative_to, stands_alone
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.projects import Projects

_MOST_EXAMPLES = 6
_LONGEST_TYPED = 100
_MOST_COMPARED = 40
_MOST_RECENT = 500
_MOST_WORDS = 12
_MOST_UNSPACED = 40
_PARTICULAR = re.compile(r"\d|[/@`<>]")


def describe(routine: Routine, history: Sequence[Occurrence], store: Store) -> SkillContent | None:
    """None if nothing is seen to call for it."""
    found, steps = routine.occurrences, usual_steps(routine.occurrences)
    names = _in_order(found[-_MOST_COMPARED:], steps)
    asked = _requests(routine, history, store)
    marks = [steps[name].step for name in routine.marks & steps.keys()]
    needs_asking = any(map(_needs_asking, marks))
    changed = _changed(found, routine.marks, earlier=True)
    before = [file for file in changed if not needs_asking and _calls_for(file, routine, store)]
    doing = " ".join(dict.fromkeys(PurePosixPath(name.split()[:2][-1]).stem for name in names))
    after = f"after changing {before[0]}" if before else ""
    is_unexplained = needs_asking or bool(changed and not before)
    if asked and (routine.cue or is_unexplained or _opens_the_work(routine)):
        title = slug(asked[0]) if asked[0].isascii() or slug(asked[0]).count("-") > 1 else ""
        trigger = f"{_when_asked(asked)}{f', and {after}' * bool(after)}."
        name = title if "-" in title else f"{slug(asked[0])} run {doing}"
    elif before:
        name, trigger = (
            f"after changing {PurePosixPath(before[0]).name} run {doing}",
            f"Use {after}.",
        )
    elif is_unexplained or all(step.only_asks for step in marks):
        return None
    else:
        name, trigger = (
            f"before finishing run {doing}",
            "Use before finishing a task in this project.",
        )
    lines = _steps(routine, names)
    text = skill_steps(lines, pitfalls(routine.everywhere, names))
    return SkillContent(name, trigger, text)


def is_own(store: Store, occurrence: Occurrence, remark: Remark) -> bool:
    """Whether the person came up with it. A short request comes back because they type it."""
    if occurrence.prompt is None:
        return False
    copied, span = CopiedText(store, occurrence.prompt), (remark.start, remark.end)
    is_template = len(occurrence.prompt.text) > _LONGEST_TYPED and copied.is_template(*span)
    return not (is_template or copied.is_echo(*span) or copied.is_quotation(*span))


def with_requests(trigger: str, requests: Sequence[str]) -> str:
    """A mined trigger with other requests in place of those that it quotes, if it quotes any."""
    _, quote, rest = trigger.rpartition('"')
    return _when_asked(requests) + rest if quote and requests else trigger


def _when_asked(requests: Sequence[str]) -> str:
    """Quoted, so that a prompt must have all the words of one, and not just any of them."""
    return "Use when asked " + " or ".join(f'"{one}"' for one in requests)


def skill_steps(steps: Sequence[str], traps: Sequence[str]) -> str:
    """The body of a mined skill."""
    lines = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    return "\n".join((*lines, *(["", "Pitfalls:"] if traps else []), *(f"- {t}" for t in traps)))


def _steps(routine: Routine, names: Sequence[str]) -> list[str]:
    found = routine.occurrences
    lines = []
    for name in names:
        runs = [(each, one) for each in found for one in each.worked if one.name == name]
        lines.append(f"Run `{'`, then run `'.join(usual_commands(runs))}`.")
    edited = [each for each in found if each.edits]
    if 2 * len(edited) > len(found):
        # Before the first step that most of them ran only after an edit.
        at = next((at for at, name in enumerate(names) if _follows_edit(edited, name)), len(names))
        files = [f"`{file}`" for file in _changed(found, routine.marks, earlier=False)[:3]]
        if at:
            what = f"Edit {', '.join(files)}." if files else "Make the changes that are called for."
            lines.insert(at, what)
    return lines


def _needs_asking(step: Step) -> bool:
    """No edit calls for publishing or wiping, however often one came first."""
    only_fetches = step.only_asks or step.purpose is Purpose.INSTALL
    return is_destructive(step.text) or (uses_network(step.text) and not only_fetches)


def _opens_the_work(routine: Routine) -> bool:
    """What follows an edit is called for by the edit, whatever was asked."""
    found = routine.occurrences
    late = sum(bool(o.edits) and o.edits[0][0] < _start(o, routine.marks) for o in found)
    return 2 * late < len(found)


def _start(each: Occurrence, marks: Collection[str]) -> int:
    return min((one.place for one in each.worked if one.name in marks), default=0)


def _place(each: Occurrence, name: str) -> int | None:
    """Among its operations. A check counts where it last ran, as it is run until it passes."""
    places = [at for at, one in enumerate(each.worked) if one.name == name]
    return places[-1 if each.worked[places[0]].is_check else 0] if places else None


def _in_order(found: Sequence[Occurrence], names: Collection[str]) -> list[str]:
    """Each after the steps that came before it in most of the sessions that ran both."""
    lead: Counter[tuple[str, str]] = Counter()
    for each in found:
        ran = sorted((at, name) for name in names if (at := _place(each, name)) is not None)
        lead.update(combinations((name for _, name in ran), 2))
    return sorted(names, key=lambda a: sum(lead[b, a] > lead[a, b] for b in names))


def _follows_edit(edited: Sequence[Occurrence], name: str) -> bool:
    later = [
        each.worked[at].place > each.edits[0][0]
        for each in edited
        if (at := _place(each, name)) is not None
    ]
    return 2 * sum(later) > len(later)


def _changed(found: Sequence[Occurrence], marks: Collection[str], *, earlier: bool) -> list[str]:
    """The files that two sessions in three changed before the routine began, or after."""

    def paths(each: Occurrence) -> list[str]:
        start = _start(each, marks)
        return [path for place, path in each.edits if (place < start) is earlier]

    def kinds(each: Occurrence) -> list[str]:
        return list(filter(None, map(_kind, paths(each))))

    for features in (paths, kinds) if earlier else (paths,):
        seen = _sessions_with(found, features)
        if common := [one for one in seen if 3 * seen[one] >= 2 * sessions(found)]:
            return sorted(common, key=lambda one: (-seen[one], one))
    return []


def _kind(path: str) -> str:
    return (suffix := PurePosixPath(path).suffix) and f"{suffix} files"


def _calls_for(file: str, routine: Routine, store: Store) -> bool:
    """Whether the routine follows most changes to it, and no fewer than it follows its words."""
    found = routine.everywhere
    project = Projects(store).get(found[0].episode.project_id)
    changing = {
        episode.session_id
        for episode in Episodes(store).recent(project.id, _MOST_RECENT)
        for path in episode.files
        if file in (posixpath.normpath(relative_to(project.root, path)), _kind(path))
    }
    followed = sessions(each for each in found if each.session in changing)
    asking = sessions(each for each in found if routine.cue and routine.cue <= each.terms)
    return 2 * followed > len(changing) and followed >= asking


def _sessions_with(
    found: Iterable[Occurrence], features: Callable[[Occurrence], Iterable[str]]
) -> dict[str, int]:
    seen = defaultdict(set)
    for each in found:
        for feature in features(each):
            seen[feature].add(each.session)
    return {feature: len(among) for feature, among in seen.items()}


def _requests(routine: Routine, history: Sequence[Occurrence], store: Store) -> list[str]:
    """The person's requests for it, the most typical first, and then those that these miss."""
    found = routine.everywhere[-_MOST_COMPARED:]
    seen = _sessions_with(found, lambda o: subject_terms(" ".join(r.wording for r in o.remarks)))
    recurring = {term for term in seen if seen[term] >= max(2, sessions(found) / 4)}
    ranked = []
    for each in (each for each in found if routine.cue or stands_alone(each.episode)):
        worded = [(_quote(remark, recurring), remark) for remark in each.remarks]
        scored = [(_typicality(quote, seen), quote, remark) for quote, remark in worded]
        if scored and (best := max(scored, key=lambda one: one[0]))[0]:
            ranked.append((*best, each))
    times = Counter(quote for _, quote, _, _ in ranked)
    ranked.sort(key=lambda one: (-one[0], -times[one[1]], len(one[1]), one[1]))
    ranked.sort(key=lambda one: one[2].mood is not Mood.ORDER)  # the first names the skill
    examples: list[str] = []
    askers = set()
    for _, quote, _, each in (one for one in ranked if is_own(store, one[3], one[2])):
        askers.add(each.session)
        # So long a request is that of one occasion.
        is_long = bool(examples) and len(quote.split()) > _MOST_WORDS
        if is_long or is_asked_for(_when_asked(examples), each.episode.goal):
            continue
        asking = _asking(quote, history)
        is_ambiguous = any(one.episode.number in routine.elsewhere for one in asking)
        leads_here = each in asking and 2 * len(asking.intersection(routine.everywhere)) >= len(
            asking
        )
        if (leads_here or not examples) and not is_ambiguous:
            examples.append(" ".join(quote.split()[:_MOST_WORDS]))
    return examples[:_MOST_EXAMPLES] if len(askers) > 1 else []


def _asking(request: str, history: Sequence[Occurrence]) -> set[Occurrence]:
    """Those that would have been sent a skill that quotes it."""
    terms = subject_terms(request)
    saying = (each for each in history if terms <= each.terms)
    return {each for each in saying if is_asked_for(f'"{request}"', each.episode.goal)}


def _typicality(quote: str, seen: dict[str, int]) -> float:
    """High when it holds the words that recur, and few that do not."""
    terms = subject_terms(quote)
    return sum(seen.get(term, 1) - 0.9 for term in terms) / (len(terms) + 2)


def _quote(remark: Remark, recurring: set[str]) -> str:
    """The whole request without that occasion's values, or an order without its afterthought."""
    wording = remark.wording
    if any(map(is_unspaced, wording)):
        return " ".join(re.sub(r"#?\d[\d.]*+", "", wording).split())[:_MOST_UNSPACED]
    opening = re.split(r"(?<=\S)(?:,| and)\s", wording)[0]
    usual = subject_terms(wording) & recurring
    if len(usual) > 1 and usual <= subject_terms(opening) and as_remark(opening).mood is Mood.ORDER:
        wording = opening
    clauses = " ".join(wording.replace('"', "").split()).split(", ")
    return ", ".join(filter(None, map(_without_values, clauses))).strip(",;:")


def _without_values(clause: str) -> str:
    words = [word for word in clause.split() if not _PARTICULAR.search(word)]
    while words and words[-1].lower() in STOP_WORDS:
        words.pop()
    return " ".join(words)
