"""Pythons that lack some of the model's libraries, and share a cache with one that has them."""

import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from mind_tui.embedding import encoders, runtimes
from mind_tui.embedding.embedder import is_compiled, load_embedder
from mind_tui.embedding.model_cache import CachedModel, Manifest

MODEL = "paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture
def installed(monkeypatch):
    monkeypatch.delenv("MIND_SEMANTIC")
    return lambda *names: monkeypatch.setattr(runtimes, "find_spec", names.__contains__)


def test_without_them_words_search_and_every_report_says_why(installed, cli, monkeypatch):
    monkeypatch.delenv("MIND_DAEMON")
    installed()
    cli("remember", "Every migration needs a down step")
    found, why = cli("search", "migration"), runtimes.why_absent()
    assert "down step" in found.out and why in " ".join(found.err.split())
    assert cli("status", "--json").json["search"] == f"text (model unavailable: {why})"
    fetched = cli("model", "fetch")
    assert fetched.code == 1 and why in fetched.err


def test_what_another_python_compiled_is_left_alone(installed, cli):
    installed()
    CachedModel.of(MODEL).finish(Manifest(4))
    assert cli("model", "fetch", "--again").code == 1
    assert not is_compiled(MODEL)
    assert CachedModel.of(MODEL).manifest() == Manifest(4)


@pytest.mark.parametrize("cached", [None, Manifest(4)])
def test_torch_alone_serves_and_leaves_no_mark_in_the_cache(installed, monkeypatch, cached):
    installed("torch", "sentence_transformers")
    if cached:
        CachedModel.of(MODEL).finish(cached)
    monkeypatch.setattr(encoders, "TorchEncoder", lambda _: lambda texts: np.ones((len(texts), 4)))
    assert load_embedder(MODEL, wait=True).state == "ready"
    assert CachedModel.of(MODEL).manifest() == cached


def test_the_cause_is_named_where_it_is_known(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sys, "version_info", (3, 99, 0))
    assert "Python {}.{} or older".format(*runtimes.NEWEST_PYTHON) in runtimes.why_absent()
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr("os.uname", lambda: SimpleNamespace(machine="x86_64"))
    assert "Intel Macs" in runtimes.why_absent()


def test_the_extra_and_the_markers_agree_with_the_code():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    major, minor = runtimes.NEWEST_PYTHON
    marker = f"; python_version < '{major}.{minor + 1}' and "
    marked = [line.partition(";")[0] for line in project["dependencies"] if marker in line]
    assert marked == project["optional-dependencies"]["model"]
