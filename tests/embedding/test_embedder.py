import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from mind_tui.embedding import encoders
from mind_tui.embedding.embedder import LocalEmbedder, is_compiled, load_embedder
from mind_tui.embedding.model_cache import CachedModel, Manifest

pytest.importorskip("tokenizers", reason="this Python has none of the model's libraries")

DEFAULT = "paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def ones(*_):
    return lambda texts: np.full((len(texts), 4), 0.5, np.float32)


def test_a_missing_model_folder_is_named_in_the_state(empty_cache, tmp_path):
    embedder = load_embedder(str(tmp_path / "nowhere"), wait=True)
    assert embedder.embed(["hello"]) is None
    assert embedder.state == f"model unavailable: {tmp_path / 'nowhere'} is not a folder"


def test_nobody_waits_while_the_model_downloads(empty_cache, monkeypatch):
    begun, release = threading.Event(), threading.Event()

    def slow_compile(self):
        self.model.report("model downloading (12 MB)")
        begun.set()
        release.wait()
        return Manifest(4)

    monkeypatch.setattr(LocalEmbedder, "_compile", slow_compile)
    monkeypatch.setattr(encoders, "CompiledEncoder", ones)
    embedder = load_embedder("some/model")
    begun.wait()
    assert (embedder.embed(["x"]), embedder.state) == (None, "model downloading (12 MB)")
    release.set()
    assert embedder.wait() and embedder.state == "ready"
    assert embedder.embed([]).shape == (0, 4)


def test_a_model_that_could_not_be_compiled_is_served_by_the_original(empty_cache, monkeypatch):
    CachedModel.of("some/model").finish(Manifest(4, fallback="no exporter"))
    monkeypatch.setattr(encoders, "TorchEncoder", ones)
    assert load_embedder("some/model", wait=True).embed(["x"]).shape == (1, 4)
    assert not is_compiled("some/model")


def test_the_original_serves_when_the_compiler_is_killed(empty_cache, monkeypatch):
    def killed(command, **options):
        CachedModel.of("some/model").report("model compiling (once, about a minute)")
        return subprocess.CompletedProcess(command, -9, b"", b"")

    monkeypatch.setattr(subprocess, "run", killed)
    monkeypatch.setattr(encoders, "TorchEncoder", ones)
    assert load_embedder("some/model", wait=True).state == "ready"


@pytest.mark.parametrize("damage", ["unreadable", "wrong numbers"])
def test_a_damaged_model_is_compiled_again(empty_cache, monkeypatch, damage):
    model = CachedModel.of("some/model")
    model.finish(Manifest(4, witness=[1, 0, 0, 0]))
    model.graph.write_text(damage)

    def encoder(model, prompt):
        if model.graph.exists() and damage == "unreadable":
            raise RuntimeError("protobuf parsing failed")
        return ones()

    monkeypatch.setattr(encoders, "CompiledEncoder", encoder)
    monkeypatch.setattr(LocalEmbedder, "_compile", lambda self: Manifest(4, witness=[0.5] * 4))
    assert load_embedder("some/model", wait=True).state == "ready"
    assert not model.graph.exists()


def test_a_folder_that_changes_is_another_model(tmp_path):
    (tmp_path / "weights").write_text("one")
    before = CachedModel.of(str(tmp_path)).name
    (tmp_path / "weights").write_text("another")
    assert CachedModel.of(str(tmp_path)).name != before
    assert CachedModel.of(f"sentence-transformers/{DEFAULT}").name == DEFAULT


def test_the_light_tokenizer_gives_the_librarys_ids(tmp_path):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    from mind_tui.embedding.tokenizer import Unigram, load_tokenizer, save_tokenizer

    pieces = ["<s>", "</s>", "<unk>", "▁", "▁a", "a", "b", "ab", "▁ab", "ba", "bab", "配置", "配"]
    original = Tokenizer(models.Unigram([(p, -1.0 - n * 0.37) for n, p in enumerate(pieces)], 2))
    original.normalizer = normalizers.NFKC()
    original.pre_tokenizer = pre_tokenizers.Metaspace()
    original.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)]
    )
    original.enable_truncation(12)
    save_tokenizer(original, tmp_path / "pieces.json", ("ab",))
    light = load_tokenizer(tmp_path / "pieces.json")
    assert isinstance(light, Unigram)
    for text in ["", "abab ba", "ａｂ  zzz a", "配置配置置", "bab " * 30]:
        assert light(text) == original.encode(text).ids


@pytest.mark.model
def test_the_default_model_is_served_without_torch_and_crosses_languages():
    script = f"""
import sys
from mind_tui.embedding.embedder import load_embedder
rule, same, other = load_embedder({DEFAULT!r}, wait=True).embed(
    ["Run the tests before committing", "提交之前运行测试", "The logo is green"])
assert rule @ same > 0.6 > rule @ other
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.model
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", [DEFAULT, "all-MiniLM-L6-v2"])
def test_this_torch_compiles_a_model_that_agrees_with_the_original(name, tmp_path, monkeypatch):
    downloads = os.environ.get("HF_HOME", f"{os.environ['XDG_CACHE_HOME']}/huggingface")
    monkeypatch.setenv("HF_HOME", downloads)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))  # holds nothing compiled
    embedder = load_embedder(name, wait=True)
    assert embedder.state == "ready"
    manifest = embedder.model.manifest()
    assert manifest.fallback is None and manifest.agreement > 0.98
    # The graph was traced on two texts of one length.
    alone, crowd = embedder.embed(["", "ok"]), embedder.embed(["ok"] * 5 + ["word " * 400])
    assert alone[1] @ crowd[0] > 0.99 > crowd[0] @ crowd[5]


def test_the_runtime_keeps_no_device_id_and_no_events_to_upload(tmp_path):
    script = """
import onnx
from tokenizers import Tokenizer, models
from mind_tui.embedding.encoders import CompiledEncoder
from mind_tui.embedding.model_cache import CachedModel
from mind_tui.embedding.tokenizer import save_tokenizer
model = CachedModel.of("some/model")
model.folder.mkdir(parents=True)
save_tokenizer(Tokenizer(models.WordLevel({"?": 0, "ok": 1}, "?")), model.tokenizer, ["ok"])
onnx.save(onnx.parser.parse_model('''<ir_version: 8, opset_import: ["" : 17]>
    g (int64[n, m] ids) => (float[n, m] vectors) { vectors = Cast<to = 1>(ids) }'''), model.graph)
assert CompiledEncoder(model)(["ok"]).tolist() == [[1.0]]
print(model.folder)
"""
    home = tmp_path / "fresh"
    home.mkdir()
    folder = subprocess.check_output([sys.executable, "-c", script], env={"HOME": home}, text=True)
    assert {str(path.parent) for path in home.rglob("*") if path.is_file()} == {folder.strip()}


def test_the_hub_library_is_told_not_to_report(monkeypatch):
    seen = []
    library = SimpleNamespace(
        SentenceTransformer=lambda *_, **__: seen.append(os.environ["HF_HUB_DISABLE_TELEMETRY"])
    )
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setattr(os, "environ", {"HF_HUB_DISABLE_TELEMETRY": "0"})
    encoders.TorchEncoder("some/model")
    assert seen == ["1"]
