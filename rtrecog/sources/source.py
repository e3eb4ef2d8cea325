"""What every source of frames offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Self

from rtrecog.sources.frame import Frame

JOIN_SECONDS = 0.2
"""How long closing waits for a reading thread, which a stalled device can hold for far longer."""


class Source(ABC):
    """Iterate over it once, inside a `with` block. A thread reads; its errors are raised to the caller."""

    name: str
    """Safe to show: it holds no password."""
    live: bool = False
    mirrored: bool = False
    """People expect to see it as in a mirror. The frames themselves are never flipped."""
    still: bool = False
    """It is a single photo."""
    length: int | None = None
    """Roughly how many frames will come, where the source claims to know."""

    @abstractmethod
    def poll(self, patience: float) -> Iterator[Frame | None]:
        """The frames, and None after every `patience` seconds without one, so that callers stay awake."""

    @abstractmethod
    def close(self) -> None:
        """End the iteration and let go of the device or file. Any thread may call this."""

    def __iter__(self) -> Iterator[Frame]:
        return (frame for frame in self.poll(0.1) if frame is not None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
