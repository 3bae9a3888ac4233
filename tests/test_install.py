"""The Makefile's installer, with the real pip, on a made-up project and indexes of empty wheels."""

import os
import shutil
import socket
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a CPU build")

SCRIPT = Path(__file__).parent.parent / ".make/install.py"
PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "app"
dependencies = ["words", "torch>=2,<3"]
optional-dependencies = {model = ["torch>=2,<3"], dev = []}
"""
BACKEND = """
import os, shutil
def build_editable(folder, *_, **__):
    return os.path.basename(shutil.copy("app/app-1-py3-none-any.whl", folder))
"""


def publish(index, name, version, *needs):
    folder, info = index / name, f"{name}-{version}.dist-info"
    folder.mkdir(parents=True, exist_ok=True)
    head = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {n}" for n in needs)]
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{info}/METADATA", "\n".join(["Metadata-Version: 2.1", *head]))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    links = (f'<a href="{path.name}">{path.name}</a>' for path in folder.glob("*.whl"))
    (folder / "index.html").write_text("<!DOCTYPE html>" + "".join(links))


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True, with_pip=True)
    return folder


@pytest.fixture
def install(tmp_path, bare):
    """install(usual="torch-2.1", cpu="torch-2.1+cpu"): what ends up installed, and the output."""
    root, prefix = tmp_path / "a project", tmp_path / "venv"
    (root / ".make").mkdir(parents=True)
    shutil.copy(SCRIPT, root / ".make")
    (root / "pyproject.toml").write_text(PROJECT)
    (root / "backend.py").write_text(BACKEND)
    (root / "constraints.txt").write_text("torch==2.1\nwords==1\n")
    publish(root, "app", "1", "words", "torch>=2,<3")
    shutil.copytree(bare, prefix, symlinks=True)

    def run(usual, cpu="", **variables):
        for index, wheels in (("usual", usual), ("cpu", cpu)):
            for wheel in wheels.split():
                publish(tmp_path / index, *wheel.split("-"), *["words"] * ("torch" in wheel))
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": os.environ["HOME"],
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": (tmp_path / "usual").as_uri(),
            "TORCH_CPU_INDEX": (tmp_path / "cpu").as_uri(),
        }
        command = [prefix / "bin/python", root / ".make/install.py", "run"]
        done = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
        found = {path.stem for path in prefix.glob("lib/*/site-packages/*.dist-info")}
        return {name for name in found if not name.startswith(("pip", "setuptools", "app"))}, done

    return run


@pytest.fixture
def dead_index():
    with socket.socket() as held:  # bound, so that nothing else listens there
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


def test_a_cpu_build_that_pip_already_has_comes_first(install):
    found, _ = install("words-1 torch-2.1 torch-2.2+cpu", cpu="torch-2.1+cpu")
    assert found == {"words-1", "torch-2.2+cpu"}


def test_the_cpu_index_gives_the_pinned_torch_and_no_other_package(install):
    found, _ = install("words-2 torch-2.1", cpu="words-1 words-9 torch-2.1+cpu torch-2.2+cpu")
    assert found == {"words-2", "torch-2.1+cpu"}


def test_without_the_pinned_torch_the_newest_admitted_is_taken_and_kept(install):
    expected = {"words-1", "torch-2.3+cpu"}
    cpu = "torch-2.2+cpu torch-2.3+cpu torch-3.0+cpu"
    assert install("words-1 words-2 torch-2.1", cpu)[0] == expected
    assert install("", TORCH_CPU_INDEX="")[0] == expected


def test_a_cpu_index_that_does_not_answer_is_passed_over_quietly(install, dead_index):
    found, done = install("words-1 words-2 torch-2.1", TORCH_CPU_INDEX=dead_index)
    assert (found, done.returncode, done.stderr) == ({"words-1", "torch-2.1"}, 0, "")


def test_where_the_model_has_no_wheels_the_rest_is_installed(install):
    found, done = install("words-1 torch-1.0")
    assert (found, done.returncode) == ({"words-1"}, 0)
    assert "words alone will search" in done.stdout


def test_a_network_failure_is_not_taken_for_a_missing_wheel(install, dead_index):
    found, done = install("words-1", PIP_EXTRA_INDEX_URL=dead_index, PIP_RETRIES="1")
    assert (found, done.returncode) == (set(), 1)
    assert "ERROR" in done.stderr and "words alone" not in done.stdout
