"""Results in words: each change as it happens, and a closing summary."""

import sys
from collections import defaultdict
from dataclasses import dataclass, field

from rtrecog.results import Event, FrameResult
from rtrecog.sinks.lines import Lines
from rtrecog.sinks.sink import EventSink
from rtrecog.sources.frame import Frame
from rtrecog.status import Status, totals_in_words

STRANGER = "(unknown object)"
LISTED_VISITS = 6


def timestamp(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{f'{hours}:{minutes:02}' if hours else minutes}:{tenths / 10:04.1f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Changes(EventSink):
    """A line for each event."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._wipe = "\r\x1b[K" if sys.stdout.isatty() else ""  # A progress bar may be on the line.

    def write(self, frame: Frame, result: FrameResult) -> None:
        self._lines.write("".join([self._wipe + _sentence(event) for event in result.events]))

    def idle(self) -> None:
        self._lines.write("")

    def close(self) -> None:
        self._lines.close()


def _sentence(event: Event) -> str:
    words = filter(None, [event.label or STRANGER, event.zone, event.line, event.direction])
    return f"{timestamp(event.time):>9}  {event.event:<8}  {'  '.join(words)}\n"


@dataclass
class _Visits:
    """Only the first few are kept, so that weeks of them take no more memory."""

    count: int = 0
    seconds: float = 0.0
    first: list[tuple[float, float]] = field(default_factory=list)

    def add(self, start: float, end: float) -> None:
        self.count += 1
        self.seconds += end - start
        self.first = sorted([*self.first, (start, end)])[:LISTED_VISITS]

    def __str__(self) -> str:
        spans = ", ".join(f"{timestamp(start)}-{timestamp(end)}" for start, end in self.first)
        spans += ", ..." if self.count > LISTED_VISITS else ""
        return f"{counted(self.count, 'visit')}, {self.seconds:.1f} s: {spans}"


class Summary(EventSink):
    """What was seen when, and the totals."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._frames, self._start, self._end = 0, 0.0, 0.0
        self._arrivals: dict[int, float] = {}
        self._visits: defaultdict[str, _Visits] = defaultdict(_Visits)
        self._totals: list[str] = []

    def note(self, status: Status) -> None:
        self._totals = totals_in_words(status.totals, STRANGER)

    def write(self, frame: Frame, result: FrameResult) -> None:
        if not self._frames:
            self._start = frame.time
        self._frames, self._end = self._frames + 1, frame.time
        self.finish(frame, result)

    def finish(self, frame: Frame, result: FrameResult) -> None:
        for event in result.events:
            if event.event == "appeared":
                self._arrivals[event.id] = event.time
            elif event.event == "left":
                self._visits[event.label or STRANGER].add(
                    self._arrivals.pop(event.id, event.time), event.time
                )

    def __str__(self) -> str:
        span = f"{counted(self._frames, 'frame')}, {timestamp(self._start)} to {timestamp(self._end)}"
        width = max(map(len, self._visits), default=0)
        rows = [f"  {name:<{width}}  {visits}" for name, visits in self._visits.items()]
        return "\n".join([f"{self._name}: {span}", *(rows or ["  No object was seen."]), *self._totals])
