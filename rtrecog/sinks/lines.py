"""Places to write lines of text: a file, or standard output with its slow and vanishing readers."""

import errno
import logging
import os
import select
import stat
import sys
from collections import deque
from pathlib import Path
from typing import BinaryIO, Protocol

from rtrecog.sinks.sink import Stop

log = logging.getLogger(__name__)

STANDARD_OUTPUT = Path("-")


class Lines(Protocol):
    def write(self, text: str) -> None:
        """Write whole lines. Empty text only checks on the reader."""

    def close(self) -> None: ...


def open_lines(path: Path, stop: Stop, backlog: int | None = None) -> Lines:
    """With a `backlog`, the source is live: a file is added to, and a pipe's reader is never waited for.

    Lines go out as UTF-8 with no buffer between, so Windows cannot change their ends.
    """
    if path == STANDARD_OUTPUT:
        stream = _standard_output()
        sys.stdout.flush()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        stream = path.open("ab" if backlog else "wb", buffering=0)
    can_poll = _is_pipe(stream) and hasattr(select, "poll")
    return PipeLines(stream, stop, backlog) if can_poll else FileLines(stream, stop)


def _standard_output() -> BinaryIO:
    return getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)


def _is_pipe(stream: BinaryIO) -> bool:
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


class FileLines:
    """Each line is written at once, so that a crash loses nothing, and wholly or not at all."""

    def __init__(self, stream: BinaryIO, stop: Stop) -> None:
        self._stream, self._stop, self._is_pipe = stream, stop, _is_pipe(stream)

    def write(self, text: str) -> None:
        data, written = text.encode(errors="backslashreplace"), 0
        try:
            while written < len(data):
                written += self._stream.write(data[written:])
        except OSError as error:
            if self._is_pipe and error.errno in (errno.EPIPE, errno.EINVAL):  # EINVAL is Windows' word.
                self._stop.request()
                return
            if written and self._stream.seekable():
                self._stream.truncate(self._stream.seek(-written, os.SEEK_CUR))
            raise

    def close(self) -> None:
        if self._stream is not _standard_output():
            self._stream.close()


class PipeLines:
    """Writes only when the pipe has room, so a stuck reader blocks neither a camera nor Ctrl-C."""

    def __init__(self, stream: BinaryIO, stop: Stop, backlog: int | None) -> None:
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
        if self._stream is not _standard_output():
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
