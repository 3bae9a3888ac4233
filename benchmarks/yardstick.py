"""The `python -c pass` that start-up and search times are multiples of."""

import sysconfig
import venv
from pathlib import Path

import mind_tui

SCRIPT = """\
#!{python}
import re
import sys
from mind_tui.hook.main import main
sys.argv[0] = re.sub(r"(-script\\.pyw|\\.exe)?$", "", sys.argv[0])
sys.exit(main())
"""


def plain_install(folder: Path) -> Path:
    """An interpreter and `mind-hook` as pip leaves them after installing the wheel.

    An editable install doubles the time of `python -c pass`, which would flatter every ratio.
    """
    venv.create(folder, symlinks=True, clear=True)
    paths = (Path(mind_tui.__file__).parents[1], sysconfig.get_path("purelib"))
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    (packages / "paths.pth").write_text("".join(f"{path}\n" for path in paths))
    script = folder / "bin" / "mind-hook"
    script.write_text(SCRIPT.format(python=folder / "bin" / "python"))
    script.chmod(0o755)
    return folder / "bin"
