"""A local memory for coding agents that does not believe everything it hears.

What `__all__` lists is the Python API; every other module is internal. The names load on first
use, so that a hook pays nothing for them.
"""

TYPE_CHECKING = False  # importing `typing` would cost a hook a third of its time
if TYPE_CHECKING:
    from mind_tui.domain.context import Context, Hit
    from mind_tui.errors import MindError
    from mind_tui.mind import Mind

__version__ = "0.1.0"
__all__ = ["Context", "Hit", "Mind", "MindError"]

_MODULES = {
    "Context": "domain.context",
    "Hit": "domain.context",
    "Mind": "mind",
    "MindError": "errors",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
