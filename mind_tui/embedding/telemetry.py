"""Keeps the model libraries from reporting to their makers, which they do by default."""

import os

OPT_OUTS = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


def opt_out() -> None:
    """Call before importing them. onnxruntime's own switch comes after its first event."""
    os.environ.update(OPT_OUTS)
