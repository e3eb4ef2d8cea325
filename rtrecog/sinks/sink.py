"""What every sink offers, and the signal that ends a run."""

from abc import ABC, abstractmethod
from time import monotonic
from typing import Self

from rtrecog.results import FrameResult
from rtrecog.sources.frame import Frame
from rtrecog.status import Status

GRACE_SECONDS = 0.4


class Sink(ABC):
    """Takes each frame with its result, on the station's thread. It must not change the frame's pixels."""

    @abstractmethod
    def write(self, frame: Frame, result: FrameResult) -> None: ...

    def finish(self, frame: Frame, result: FrameResult) -> None:  # noqa: B027
        """The last frame again, with only the events that end the visits: the source has ended, or died."""

    def note(self, status: Status) -> None:  # noqa: B027
        """Called at the start, and whenever the status has changed, ahead of the frame that changed it."""

    def idle(self) -> None:  # noqa: B027
        """Called ten times a second while no frame comes."""

    def close(self) -> None:  # noqa: B027
        """Complete the output."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class EventSink(Sink):
    """A sink for the events, which also gets the closing ones."""

    def finish(self, frame: Frame, result: FrameResult) -> None:
        self.write(frame, result)


class Stop:
    """A request to end the run. It takes no lock, so a signal handler or any thread can make it."""

    def __init__(self) -> None:
        self._since: float | None = None

    def request(self) -> None:
        if self._since is None:
            self._since = monotonic()

    @property
    def requested(self) -> bool:
        return self._since is not None

    @property
    def overdue(self) -> bool:
        """The time for a reader that is stuck is up."""
        return self.older_than(GRACE_SECONDS)

    def older_than(self, seconds: float) -> bool:
        """All sinks count from the request, so their waits do not add up."""
        return self._since is not None and monotonic() - self._since > seconds
