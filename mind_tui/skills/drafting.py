"""Tasks drafted from recorded episodes, so that writing them is not the obstacle to a trial."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from mind_tui.domain.skills import SkillContent, Task
from mind_tui.domain.work import Episode
from mind_tui.errors import MindError
from mind_tui.language.tokens import terms
from mind_tui.shell.commands import Purpose, main_step, normal_form
from mind_tui.skills.content import slug
from mind_tui.skills.project_copies import git, is_repository, resolve_commit

HEADING = """\
Drafted by Mind from recorded episodes. Read each task before running it: a prompt may lean on
earlier conversation, and a check may need a `setup` command or a test that was written later."""

_ASSENT = re.compile(r"\W*(yes|yeah|yep|no|ok|okay|sure|go ahead|do it|continue)\b", re.I)
_NO_CHECK = (Purpose.LOOK, Purpose.SHELL, Purpose.VCS, Purpose.EDIT, Purpose.INSTALL)


def draft_tasks(
    content: SkillContent,
    episodes: Iterable[Episode],
    sources: Collection[int],
    root: str,
    limit: int,
) -> list[Task]:
    """Episodes in which a command went from failing to passing, those nearest the skill first."""
    subject = set(terms(f"{content.name} {content.trigger} {content.steps}"))

    def shared_terms(episode: Episode) -> int:
        done = " ".join((episode.goal, *episode.files, *(run.command for run in episode.commands)))
        return len(subject.intersection(terms(done[:4000])))

    fixed = [(e, check) for e in episodes if (check := fixed_command(e)) and stands_alone(e)]
    fixed.sort(key=lambda found: (-shared_terms(found[0]), found[0].number in sources))
    return [
        Task(
            name=f"{episode.id}-{slug(' '.join(episode.goal.split()[:4]))[:30]}".rstrip("-"),
            prompt=relative_to(root, episode.goal),
            check=relative_to(root, check),
            commit=_starting_commit(episode, Path(root)),
            episode=episode.id,
            held_out=episode.number not in sources,
        )
        for episode, check in fixed[:limit]
    ]


def stands_alone(episode: Episode) -> bool:
    """A reply such as "yes, all three" means nothing without the conversation."""
    is_reply = len(episode.goal) < 60 and _ASSENT.match(episode.goal)
    return bool(terms(episode.goal[:300])) and not is_reply


def fixed_command(episode: Episode) -> str | None:
    """The command whose last run passed after an earlier one failed; a test, if there is one."""
    failed: set[str] = set()
    fixed: dict[str, tuple[bool, str]] = {}
    for run in episode.commands:
        step, form = main_step(run.command), normal_form(run.command)
        if step is None or step.purpose in _NO_CHECK or run.exit_code is None:
            continue
        if run.exit_code:
            failed.update((form, step.key))
            fixed.pop(form, None)
        elif form in failed or (step.purpose.verifies and step.key in failed):
            fixed[form] = (step.purpose is Purpose.TEST, run.command)
    return max(fixed.values(), key=lambda found: found[0])[1] if fixed else None


def relative_to(root: str, command: str) -> str:
    """The command as it would run in any copy of the project."""
    if len(root) < 2:
        return command
    return re.sub(rf"(?<![\w./-]){re.escape(root.rstrip('/'))}(?![\w.-])", ".", command)


def _starting_commit(episode: Episode, root: Path) -> str | None:
    """Transcripts seldom record it, so fall back on the last commit before the episode."""
    if not is_repository(root) or (episode.commit and resolve_commit(root, episode.commit)):
        return episode.commit
    with suppress(MindError):
        before = f"--before=@{int(episode.started_at)}"
        return git(root, "rev-list", "-1", "--first-parent", before, "HEAD").strip() or None
    return None
