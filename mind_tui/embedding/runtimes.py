"""The models' libraries: which of them this Python has, and keeping them from sending telemetry."""

import os
import sys
from importlib.util import find_spec

NEWEST_PYTHON = (3, 14)
"""On which they are installed. The markers in pyproject.toml say the same."""


OPT_OUTS = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


def can_run_compiled() -> bool:
    return _has("onnxruntime", "tokenizers")


def can_run_original() -> bool:
    return _has("sentence_transformers", "torch")


def can_compile() -> bool:
    return can_run_compiled() and can_run_original() and _has("onnx", "onnxscript")


def why_absent() -> str:
    if sys.platform == "darwin" and os.uname().machine != "arm64":
        return "its libraries have no build for Intel Macs"
    if sys.version_info[:2] > NEWEST_PYTHON:
        return "its libraries need Python {}.{} or older".format(*NEWEST_PYTHON)
    return "its libraries are not installed; see docs/install.md"


def _has(*modules: str) -> bool:
    return all(map(find_spec, modules))


def opt_out() -> None:
    """Call before importing them. onnxruntime's own switch comes after its first event."""
    os.environ.update(OPT_OUTS)
