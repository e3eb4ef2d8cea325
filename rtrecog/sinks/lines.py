"""Places to write lines of text: a file, or standard output with its slow and vanishing readers."""

import logging
import os
import select
import stat
import sys
from collections import deque
from pathlib import Path
from typing import Protocol, TextIO

from rtrecog.sinks.sink import Stop

log = logging.getLogger(__name__)

STANDARD_OUTPUT = Path("-")


class Lines(Protocol):
    fresh: bool
    """Nothing was there before, so a table needs its header."""

    def write(self, text: str) -> None:
        """Write whole lines. Empty text only checks on the reader."""

    def close(self) -> None: ...


def open_lines(path: Path, stop: Stop, backlog: int | None = None, encoding: str = "utf-8") -> Lines:
    """With a `backlog`, the source is live: a file is added to, and a pipe's reader is never waited for."""
    if path == STANDARD_OUTPUT:
        stream = sys.stdout
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        stream = path.open("a" if backlog else "w", encoding=encoding, errors="backslashreplace", newline="")
    return PipeLines(stream, stop, backlog) if _is_pipe(stream) else FileLines(stream, stop)


def _is_pipe(stream: TextIO) -> bool:
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except OSError:
        return False
    return hasattr(select, "poll") and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


class FileLines:
    """Each line is flushed, so that the file can be followed and a crash loses nothing."""

    def __init__(self, stream: TextIO, stop: Stop) -> None:
        self._stream, self._stop = stream, stop
        self.fresh = stream is sys.stdout or not stream.seekable() or stream.tell() == 0

    def write(self, text: str) -> None:
        if text:
            try:
                self._stream.write(text)
                self._stream.flush()
            except BrokenPipeError:
                self._stop.request()

    def close(self) -> None:
        if self._stream is not sys.stdout:
            self._stream.close()


class PipeLines:
    """Writes only when the pipe has room, so a stuck reader blocks neither a camera nor Ctrl-C."""

    fresh = True

    def __init__(self, stream: TextIO, stop: Stop, backlog: int | None) -> None:
        self._stream, self._stop, self._descriptor = stream, stop, stream.fileno()
        self._waiting: deque[bytes] = deque(maxlen=backlog)
        self._dropped, self._broken = 0, False
        self._pipe = select.poll()
        self._pipe.register(self._descriptor, select.POLLOUT)

    def write(self, text: str) -> None:
        if text:
            self._dropped += len(self._waiting) == self._waiting.maxlen
            self._waiting.append(text.encode(errors="backslashreplace"))
        self._drain(patient=self._waiting.maxlen is None)

    def close(self) -> None:
        self._drain(patient=True)
        if not self._broken and (lost := self._dropped + len(self._waiting)):
            log.warning("The program that reads the output was too slow: %d lines were dropped.", lost)
        if self._stream is not sys.stdout:
            self._stream.close()

    def _drain(self, patient: bool) -> None:
        try:
            while (room := self._has_room(100 if patient and self._waiting else 0)) or patient:
                if not self._waiting or (not room and self._stop.overdue):
                    return
                if room:
                    line = self._waiting.popleft()
                    while line := line[os.write(self._descriptor, line) :]:
                        pass
        except BrokenPipeError:
            self._broken = True
            self._waiting.clear()
            self._stop.request()

    def _has_room(self, milliseconds: int) -> bool:
        ready = self._pipe.poll(milliseconds)
        if ready and ready[0][1] & (select.POLLERR | select.POLLHUP):
            raise BrokenPipeError
        return bool(ready)
