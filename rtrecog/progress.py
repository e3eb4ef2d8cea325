"""How long jobs report their progress without knowing who watches."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, items: Iterable[T], description: str, total: float | None = None) -> Iterable[T]: ...


def silently(items: Iterable[T], description: str, total: float | None = None) -> Iterable[T]:
    return items
