"""Installs Mind with the best set of packages that has wheels here. The Makefile runs it.

    install.py run|dev   into this virtual environment; `dev` adds the tests' tools
    install.py tool      onto the path, by uv or pipx

It runs before anything is installed, so it has only the standard library and pip.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from importlib import metadata
from pathlib import Path

from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.version import Version

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PINS = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
MODEL = [Requirement(line).name for line in PROJECT["optional-dependencies"]["model"]]
NEEDED = {
    requirement.name: requirement
    for requirement in map(Requirement, PROJECT["dependencies"])
    if requirement.marker is None or requirement.marker.evaluate()
}
CPU_INDEX = os.environ.get("TORCH_CPU_INDEX", "https://download.pytorch.org/whl/cpu")
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
PROGRESS = re.compile(r"Collecting |Downloading |Installing collected ")
WORDS_ALONE = (
    "The model's libraries have no wheels for this Python on this platform, so words alone "
    "will search. See docs/install.md."
)


def cpu_torch(folder: Path) -> str | None:
    """A constraint that names a CPU build. On Linux the default one brings gigabytes of CUDA."""
    if sys.platform != "linux" or "torch" not in NEEDED:
        return None
    sources: list[list[str]] = [[]]
    if CPU_INDEX:
        sources.append(["--index-url", CPU_INDEX, "--timeout", "5", "--retries", "0", "--no-input"])
    for source in sources:
        for version in _cpu_versions(source):
            print(f"Fetching torch {version}", flush=True)
            # Alone, so that PyTorch's index supplies no other package.
            options = ["--no-deps", "--only-binary", ":all:", "--dest", str(folder), *source]
            done = _quietly("download", *options, f"torch=={version}")
            if done.returncode == 0:
                return f"torch @ {next(folder.glob(f'torch-{version}-*.whl')).as_uri()}"
            if not _is_unsatisfiable(done.stderr):
                break
    return None


def _cpu_versions(source: list[str]) -> list[Version]:
    """Those that Mind admits and this Python can use: the pinned one, then the newest first."""
    listing = _quietly("index", "versions", "--only-binary", ":all:", *source, "torch").stdout
    names = listing.partition("Available versions: ")[2].partition("\n")[0].split(", ")
    found = [Version(name) for name in names if name.endswith("+cpu")]
    admitted = [version for version in found if version in NEEDED["torch"].specifier]
    return sorted(admitted, key=lambda version: (_is_pinned(version), version), reverse=True)


def _is_pinned(torch: Version) -> bool:
    return f"torch=={torch.public}" in PINS


def _torch_for_this_environment(folder: Path) -> str | None:
    """A torch that is installed stays if it is the pinned one, or the only CPU build to be had."""
    try:
        present = Version(metadata.version("torch"))
    except metadata.PackageNotFoundError:
        return cpu_torch(folder)
    if _is_pinned(present):
        return None
    will_do = present.local == "cpu" and "torch" in NEEDED and present in NEEDED["torch"].specifier
    return cpu_torch(folder) or (f"torch=={present}" if will_do else None)


def _quietly(*arguments: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([*PIP, *arguments], capture_output=True, text=True, errors="replace")


def _is_unsatisfiable(complaint: str) -> bool:
    """pip says "no matching distribution" of an index that it could not reach, too."""
    unmet = re.search("No matching distribution|ResolutionImpossible", complaint)
    return unmet is not None and "Retry(total=0" not in complaint


def _install(*arguments: str, last: bool = False) -> bool:
    """False if nothing fits. Any other failure ends the script: a lesser install is no remedy."""
    command, said = [*PIP, "install", *arguments], ""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as pip:
        for line in pip.stdout or ():
            if PROGRESS.match(line):
                print(line.strip().partition(":")[0][:100], flush=True)
            else:
                said += line
    if pip.returncode and (last or not _is_unsatisfiable(said)):
        sys.exit(said)
    return pip.returncode == 0


def _constraints(path: Path, lines: list[str], torch: str | None) -> str:
    if torch:
        lines = [*(line for line in lines if not line.startswith("torch==")), torch]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return str(path)


def into_environment(dev: bool, scratch: Path) -> bool:
    """The pinned versions, else the newest, else all but the model. Whether the model is in."""
    os.chdir(ROOT)
    project = ["--editable", ".[dev]" if dev else "."]
    torch = _torch_for_this_environment(scratch)
    pinned = _constraints(scratch / "pinned.txt", PINS, torch)
    if _install("--only-binary", ":all:", "--constraint", pinned, *project):
        return "torch" in NEEDED
    print("A pinned version has no wheel here. Taking the newest versions that do.", flush=True)
    loose = _constraints(scratch / "loose.txt", [], torch)
    wheels = ["--prefer-binary", "--only-binary", ",".join(MODEL)]
    if _install(*wheels, "--constraint", loose, *project, last="torch" not in NEEDED):
        return "torch" in NEEDED
    rest = [str(requirement) for name, requirement in NEEDED.items() if name not in MODEL]
    tools = PROJECT["optional-dependencies"]["dev"] if dev else []
    _install("--prefer-binary", *rest, *tools, last=True)
    _install("--no-deps", *project, last=True)
    return False


def onto_path() -> bool:
    """With the Python that this environment was made from. Whether the model is in."""
    if not (shutil.which("uv") or shutil.which("pipx")):
        sys.exit(f"Neither uv nor pipx is installed. `make install` puts mind in {sys.prefix}/bin.")
    kept = Path(sys.prefix, "cpu-torch")  # both tools look there again when they upgrade
    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir()
    torch = _constraints(kept / "constraints.txt", [], cpu_torch(kept))
    if shutil.which("uv"):
        command = ["uv", "tool", "install", "--reinstall-package", PROJECT["name"]]
        command += ["--constraints", Path(torch).as_uri()]
    else:
        command = ["pipx", "install", f"--pip-args=--constraint {shlex.quote(torch)}"]
    python = os.path.realpath(sys.executable)
    if status := subprocess.call([*command, "--force", "--python", python, str(ROOT)]):
        sys.exit(status)
    return "torch" in NEEDED


def main(target: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        whole = (
            onto_path() if target == "tool" else into_environment(target == "dev", Path(scratch))
        )
    if not whole:
        print(WORDS_ALONE)


if __name__ == "__main__":
    main(sys.argv[1])
