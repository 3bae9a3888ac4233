"""Keeps the folders that the person asked for in step with the active skills.

Mind removes a file only if it wrote that file and the bytes are still the same.
"""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from mind_tui.domain.ids import Prefix
from mind_tui.domain.skills import SkillContent, WrittenFile
from mind_tui.files.links import leads_to, way_out
from mind_tui.skills.content import content_hash
from mind_tui.skills.folder import CLIENT_FOLDERS, folder_files, write_file
from mind_tui.store.skills import InstallRows


def sync(rows: InstallRows, active: Mapping[int, SkillContent]) -> list[str]:
    """Returns what it did, for the person to read."""
    wanted = {(one.skill, one.root): one.number for one in rows.requests() if one.skill in active}
    lines: list[str] = []
    present = set()
    for (skill, root), group in groupby(sorted(rows.files(), key=_place), key=_place):
        files = list(group)
        if (skill, root) in wanted and files[0].content_hash == content_hash(active[skill]):
            present.add((skill, root))
        else:
            lines += _remove(rows, skill, root, files)
    for skill, root in sorted(wanted.keys() - present):
        lines += _write(rows, skill, Path(root), active[skill])
        if not any(_place(file) == (skill, root) for file in rows.files()):
            rows.drop_request(wanted[skill, root])  # or every later verdict would say so again
    return lines


def _place(file: WrittenFile) -> tuple[int, str]:
    return file.skill, file.root


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _write(rows: InstallRows, skill: int, root: Path, content: SkillContent) -> list[str]:
    if not root.is_dir():
        return [f"{Prefix.SKILL.of(skill)} was not written: {root} is gone."]
    whole = content_hash(content)

    def note(path: Path, digest: str) -> None:
        rows.add_file(WrittenFile(skill, whole, str(root), str(path.relative_to(root)), digest))

    lines = []
    # One of the two is often a link to the other.
    folders = {os.path.realpath(root / each): root / each / content.name for each in CLIENT_FOLDERS}
    for folder in folders.values():
        if outside := way_out(folder, root):
            lines.append(f"Did not write {folder}: it {leads_to(outside)}.")
            continue
        if os.path.lexists(folder):
            lines.append(f"Left {folder} as it is: Mind did not write what is there.")
            continue
        try:
            for file in folder_files(content):
                target = folder / file.path
                for parent in reversed([p for p in target.parents if not os.path.lexists(p)]):
                    parent.mkdir()
                    note(parent, "")
                write_file(folder, file)
                note(target, _digest(file.data))
            lines.append(f"Wrote {folder}.")
        except OSError as error:
            lines.append(f"Could not write {folder}: {error.strerror}.")
    return lines


def _remove(rows: InstallRows, skill: int, root: str, files: list[WrittenFile]) -> list[str]:
    lines, removed, stuck = [], 0, False
    for file in reversed(files):
        path = Path(root, file.path)
        if outside := way_out(path.parent, root):
            lines += [f"Kept {path}: its folder {leads_to(outside)}."] * bool(file.digest)
            continue
        if not file.digest:
            with suppress(OSError):  # something of the person's is in it
                path.rmdir()
            continue
        try:
            if path.is_symlink() or _digest(path.read_bytes()) != file.digest:
                lines.append(f"Kept {path}, which you changed; clients can still read it.")
            else:
                path.unlink()
                removed += 1
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            continue
        except OSError as error:
            lines.append(f"Could not remove {path}: {error.strerror}.")
            stuck = True
    if not stuck:
        rows.drop_files(skill, root)
    if removed:
        lines.insert(0, f"Removed what Mind wrote for {Prefix.SKILL.of(skill)} in {root}.")
    return lines
