"""What `mind doctor` says, without leaving the console."""

from functools import partial

from mind_tui.admin.doctor import Diagnosis, diagnose
from mind_tui.admin.health import Level
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.reader import Reader
from mind_tui.screens.text import BAD, GOOD, MUTED, STRONG, WARN, PaneLine, text, wrap

_LEVELS = {Level.OK: GOOD, Level.WARNING: WARN, Level.FAILURE: BAD}


def show_health(controller: Controller) -> None:
    reader = Reader(controller, "Health", lambda width, height: [text(("Looking…", MUTED))])

    def lines(diagnosis: Diagnosis, width: int, height: int) -> list[PaneLine]:
        page: list[PaneLine] = []
        for finding in diagnosis.findings:
            level = text((f"{finding.level:<9}", _LEVELS[finding.level]))
            first, *rest = wrap(text((finding.subject, STRONG), "  ", finding.detail), width - 9)
            page += [level + first, *(more.pad_left(9) for more in rest)]
            if finding.remedy:
                page += wrap((finding.remedy, MUTED), width, indent=9)
        return page

    controller.open(reader)
    controller.tasks.job(
        partial(diagnose, controller.mind.home),
        lambda found: reader.reading.pane.show(partial(lines, found)),
        reloads=False,
    )
