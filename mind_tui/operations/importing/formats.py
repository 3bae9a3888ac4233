"""Every format that `mind import` reads. The first to recognise a file gets it."""

from mind_tui.operations.importing.archive import BACKUP_FILES, EXPORTS
from mind_tui.operations.importing.instructions import INSTRUCTIONS
from mind_tui.operations.importing.loading import Format, Sample
from mind_tui.operations.importing.sessions import SESSION_FORMATS, is_qwens
from mind_tui.operations.importing.skill_folders import SKILL_FOLDERS
from mind_tui.operations.importing.team import TEAM_FILES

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
