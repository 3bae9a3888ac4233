"""Every format that `mind import` reads. The first to recognise a file gets it."""

from mind_tui.transfer.importing.instructions import FILE, INSTRUCTIONS
from mind_tui.transfer.importing.job import FileResult, Format, ImportJob, Sample
from mind_tui.transfer.importing.restore import BACKUP_FILES, EXPORTS
from mind_tui.transfer.importing.sessions import SESSION_FORMATS, is_qwens
from mind_tui.transfer.importing.team import TEAM_FILES


def _load_skill(job: ImportJob) -> FileResult:
    from mind_tui.skills.folder import read_folder

    project = job.own_project(by_place=False)
    content, remarks = read_folder(job.path.parent)
    item = job.mind.skills.add(content, project.id, FILE, channel="file")
    return FileResult(note="; ".join([f"skill {item.id}, {item.status}", *remarks]))


SKILL_FOLDERS = Format("Skills", lambda sample: sample.path.name == "SKILL.md", _load_skill)
FORMATS: tuple[Format, ...] = (
    EXPORTS,
    BACKUP_FILES,
    TEAM_FILES,
    SKILL_FOLDERS,
    INSTRUCTIONS,
    *SESSION_FORMATS,
)


def format_of(sample: Sample) -> Format | None:
    return next((each for each in FORMATS if each.recognises(sample)), None)


def describe_unknown(sample: Sample) -> str:
    """What a file is instead, as far as can be told. Clients keep many that look like sessions."""
    fields = {name for record in sample.records for name in record}
    if is_qwens(sample):
        return "a Qwen Code transcript, which Mind does not read"
    if "hook_event_name" in fields:
        return "hook payloads, not a transcript"
    if "type" in fields and fields & {"session_id", "thread_id"}:
        return "a client's command-line output, not a transcript"
    if "hooks" in fields or '"hooks"' in sample.opening or sample.path.suffix == ".toml":
        return "settings, not a transcript"
    if fields & {"role", "text"}:
        return "not an event log, whose lines need id, session, time, role and text"
    return "not a format that Mind imports"
