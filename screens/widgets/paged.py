"""A long result as a sequence, fetched a page at a time."""

from collections.abc import Callable, Sequence
from typing import Generic, Self, TypeVar

T = TypeVar("T")

PAGE = 32
_PAGES_KEPT = 16


class Paged(Generic[T]):
    def __init__(self, total: int, fetch: Callable[[int, int], Sequence[T]]) -> None:
        """`fetch(offset, limit)` is called only for rows that are drawn."""
        self.total = total
        self.counted = True
        """False while `total` is only a lower bound or an earlier count."""
        self.tail: Sequence[T] = ()
        """Further rows, after those that are fetched."""
        self._fetch = fetch
        self._pages: dict[int, Sequence[T]] = {}

    @classmethod
    def uncounted(cls, fetch: Callable[[int, int], Sequence[T]], near: int, guess: int) -> Self:
        """Counting reads every match and a page does not, so a page can be shown first."""
        rows, number = cls(0, fetch), near // PAGE
        while not (page := rows._page(number)) and number:
            number, guess = number // 2, 0
        rows.counted = len(page) < PAGE
        rows.total = max(number * PAGE + len(page), 0 if rows.counted else guess)
        return rows

    def __len__(self) -> int:
        return self.total + (len(self.tail) if self.counted else 0)

    def __getitem__(self, index: int) -> T:
        """Raises IndexError when another process has shortened the result since it was counted."""
        if index >= self.total:
            return self.tail[index - self.total]
        return self._page(index // PAGE)[index % PAGE]

    def _page(self, number: int) -> Sequence[T]:
        if number not in self._pages:
            if len(self._pages) >= _PAGES_KEPT:
                del self._pages[next(iter(self._pages))]
            self._pages[number] = self._fetch(number * PAGE, PAGE)
        return self._pages[number]
