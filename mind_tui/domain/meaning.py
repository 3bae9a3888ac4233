"""What the upper layers need from a model, wherever it runs."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # numpy costs a hook 100 ms
    import numpy as np
    from numpy.typing import NDArray


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """The model. Vectors made under different names cannot be compared."""

    @property
    def state(self) -> str:
        """`ready`, or a few words on why not, such as `model loading`. Never waits."""

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32] | None":
        """One unit vector a text, or None at once when the model is not ready."""


class Relation(StrEnum):
    """How one statement bears on another."""

    REPEAT = "repeat"
    CONFLICT = "conflict"
    UNRELATED = "unrelated"
