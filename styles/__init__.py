"""The console's stylesheets and themes."""

from pathlib import Path


def sheet(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.tcss")
