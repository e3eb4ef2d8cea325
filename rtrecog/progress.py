"""How long jobs report their progress without knowing who watches."""

from collections.abc import Iterable
from typing import Protocol


class Progress(Protocol):
    def __call__[T](
        self, items: Iterable[T], description: str, total: float | None = None
    ) -> Iterable[T]: ...


def silently[T](items: Iterable[T], description: str, total: float | None = None) -> Iterable[T]:
    return items
