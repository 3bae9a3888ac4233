"""A long result as a sequence, fetched a page at a time."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")

PAGE = 64
_PAGES_KEPT = 16


class Paged(Generic[T]):
    def __init__(self, total: int, fetch: Callable[[int, int], Sequence[T]]) -> None:
        """`fetch(offset, limit)` is called only for rows that are drawn."""
        self._total = total
        self._fetch = fetch
        self.tail: Sequence[T] = ()
        """Further rows, after those that are fetched."""
        self._pages: dict[int, Sequence[T]] = {}

    def __len__(self) -> int:
        return self._total + len(self.tail)

    def __getitem__(self, index: int) -> T:
        """Raises IndexError when another process has shortened the result since it was counted."""
        if index >= self._total:
            return self.tail[index - self._total]
        number, place = divmod(index, PAGE)
        if number not in self._pages:
            if len(self._pages) >= _PAGES_KEPT:
                del self._pages[next(iter(self._pages))]
            self._pages[number] = self._fetch(number * PAGE, PAGE)
        return self._pages[number][place]
