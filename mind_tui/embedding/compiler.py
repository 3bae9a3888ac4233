"""Download an embedding model and compile it to int8 ONNX. Runs as a child process.

torch and the exporter take a gigabyte and never give it back, so they live and die here. The
result counts only if its vectors agree with the original's.
"""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from filelock import FileLock

from mind_tui.embedding.encoders import CompiledEncoder, TorchEncoder
from mind_tui.embedding.model_cache import DOWNLOADED, WITNESS, CachedModel, Manifest
from mind_tui.embedding.tokenizer import save_tokenizer

LEAST_MEAN_AGREEMENT = 0.97
LEAST_AGREEMENT = 0.92
PROBES = (
    "ok",
    "Run the tests with pytest -x before every commit.",
    "  Why does src/checkout/cart.py raise KeyError on an EMPTY basket?\n",
    "Toda migração precisa de um passo de reversão.",
    "提交之前必须运行所有测试。ｆｕｌｌ　𓀀𓀁 🙂",
    "Сборка падает, если не задана переменная окружения.",
    "The nightly job copies orders to the warehouse and then rebuilds each report. " * 20,
)


def compile_model(model: CachedModel) -> None:
    original = _download(model)
    model.report(f"{DOWNLOADED} (once, about a minute)")
    expected = original(PROBES)
    dimensions = int(expected.shape[1])
    prompt = original.model.prompts.get(original.model.default_prompt_name) or ""
    try:
        _export(original.model, model)
        model.report(f"{DOWNLOADED} (checking the result)")
        cosines = (CompiledEncoder(model, prompt)(PROBES) * expected).sum(axis=1)
        if not (cosines.mean() >= LEAST_MEAN_AGREEMENT and cosines.min() >= LEAST_AGREEMENT):
            raise ValueError(f"int8 vectors stray from the original (cosine {cosines.min():.2f})")
    except Exception as error:  # any architecture can be configured, and each fails in its own way
        model.discard()
        model.finish(Manifest(dimensions, fallback=first_line(error)))
    else:
        witness = original([WITNESS])[0].tolist()
        model.finish(
            Manifest(dimensions, round(float(cosines.mean()), 4), prompt, witness, model.checksum())
        )


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]


def _download(model: CachedModel) -> TorchEncoder:
    if Path(model.source).is_absolute():
        return TorchEncoder(model.source)
    from huggingface_hub import constants

    repository = model.source if "/" in model.source else f"sentence-transformers/{model.source}"
    blobs = Path(constants.HF_HUB_CACHE, "models--" + repository.replace("/", "--"), "blobs")
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.5):
            try:
                size = sum(blob.stat().st_size for blob in blobs.glob("*"))
            except OSError:  # a finished part was renamed under us
                continue
            model.report(f"model downloading ({size // 10**6} MB)")

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        return TorchEncoder(model.source)
    finally:
        done.set()
        watcher.join()


def _export(original: Any, model: CachedModel) -> None:
    """One graph from token ids to the sentence's vector, pooling and dense layers included."""
    import torch
    from onnx_ir.passes.common import ClearMetadataAndDocStringPass
    from onnxruntime.quantization import QuantType, quantize_dynamic

    def forward(self: Any, ids: Any) -> Any:
        features = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        return self.inner(features)["sentence_embedding"]

    whole = type("Whole", (torch.nn.Module,), {"forward": forward})()
    whole.inner = original
    for part in original.modules():
        if hasattr(part, "set_attn_implementation"):
            part.set_attn_implementation("eager")  # the fused kind exports as a slower graph
    tokenizer = original.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(256, original.max_seq_length))
    save_tokenizer(tokenizer, model.tokenizer, PROBES)
    sample = torch.tensor([tokenizer.encode(PROBES[1]).ids] * 2)
    with tempfile.TemporaryDirectory(dir=model.folder) as scratch, torch.no_grad():
        exact = str(Path(scratch, "model.onnx"))
        program = torch.onnx.export(
            whole.eval(),
            (sample,),
            input_names=["ids"],
            output_names=["vectors"],
            dynamic_shapes=([torch.export.Dim.DYNAMIC] * 2,),
            opset_version=20,  # the first with GELU as one operator
            dynamo=True,
            verbose=False,
        )
        ClearMetadataAndDocStringPass()(program.model)  # a stack trace for every node
        program.save(exact, external_data=True)
        # `reduce_range` keeps sums from overflowing on processors without VNNI. Weights in a
        # file of their own are mapped, so the rows of words that never occur are never loaded.
        quantize_dynamic(
            exact,
            model.graph,
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            use_external_data_format=True,
        )


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main(configured: str) -> int:
    threading.Thread(target=_leave_with, args=(os.getppid(),), daemon=True).start()
    model = CachedModel.of(configured)
    try:
        model.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(model.lock):
            if model.manifest() is None:
                model.discard()
                model.report("model downloading")
                compile_model(model)
    except Exception as error:  # the parent shows the cause; a traceback would help nobody
        model.discard()
        print(first_line(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
