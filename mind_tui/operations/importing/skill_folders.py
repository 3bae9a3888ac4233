"""A SKILL.md and the files beside it, imported as a candidate skill."""

from mind_tui.operations.importing.instructions import FILE
from mind_tui.operations.importing.loading import Format, Job, Loaded


def _load(job: Job) -> Loaded:
    from mind_tui.skills.folder import read_folder

    project = job.own_project(by_place=False)
    content, remarks = read_folder(job.path.parent)
    item = job.mind.skills.add(content, project.id, FILE, channel="file")
    return Loaded(note="; ".join([f"skill {item.id}, {item.status}", *remarks]))


SKILL_FOLDERS = Format("Skills", lambda sample: sample.path.name == "SKILL.md", _load)
