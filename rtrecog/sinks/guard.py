"""Keeping one output's failure from the others."""

import logging
from collections.abc import Callable
from typing import Any

from rtrecog.errors import UserError
from rtrecog.results import FrameResult
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.status import Status

log = logging.getLogger(__name__)


class Guarded(Sink):
    """A sink that cannot write is reported, and tried again with each frame. Closing it then raises."""

    def __init__(self, sink: Sink, place: object) -> None:
        self._sink, self._place = sink, place
        self._cause = ""

    def write(self, frame: Frame, result: FrameResult) -> None:
        self._attempt(self._sink.write, frame, result)

    def finish(self, frame: Frame, result: FrameResult) -> None:
        self._attempt(self._sink.finish, frame, result)

    def note(self, status: Status) -> None:
        self._sink.note(status)

    def idle(self) -> None:
        self._attempt(self._sink.idle)

    def close(self) -> None:
        self._attempt(self._sink.close)
        if self._cause:
            raise UserError(f"{self._place} is incomplete ({self._cause}). Check the free space there.")

    def _attempt(self, step: Callable[..., None], *arguments: Any) -> None:
        try:
            step(*arguments)
        except OSError as error:
            if not self._cause:
                self._cause = error.strerror or str(error)
                log.warning("Cannot write to %s (%s). The other outputs go on.", self._place, self._cause)
