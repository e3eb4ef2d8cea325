"""Results and events as JSON Lines and as CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from rtrecog.boxes import Box
from rtrecog.results import FrameResult
from rtrecog.sinks.lines import Lines
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import Source

type Record = dict[str, Any]

_NOT_TEXT = re.compile(r"\s*[=+\-@]|['\t\r]|[\d\s.,:/%$()eE+-]*\d[\d\s.,:/%$()+-]*$|(?i:true|false)$")


@dataclass
class Origin:
    """What records say about where and when they were made. A batch changes `name` as it goes."""

    name: str | None = None
    live: bool = False

    @classmethod
    def of(cls, source: Source) -> Origin:
        return cls(source.name if source.live else None, source.live)

    def fields(self) -> Record:
        # A camera's `time` starts again with every run, so its records also get the time of day.
        clock = datetime.now().astimezone().isoformat(timespec="milliseconds") if self.live else None
        return {key: value for key, value in (("source", self.name), ("clock", clock)) if value}


def frame_records(result: FrameResult) -> list[Record]:
    return [result.to_json()]


def object_records(result: FrameResult) -> list[Record]:
    when = {"frame": result.frame, "time": round(result.time, 3)}
    return [when | sighting.to_json() for sighting in result.objects]


def event_records(result: FrameResult) -> list[Record]:
    return [event.to_json() for event in result.events]


class Table(NamedTuple):
    """Which records a file holds, and how they are written: as CSV if there are `columns`."""

    records: Callable[[FrameResult], list[Record]]
    columns: tuple[str, ...] = ()
    later: tuple[str, ...] = ()
    """These follow `source` and `clock`, so that no reader finds a column moved."""

    def columns_for(self, origin: Origin) -> tuple[str, ...]:
        return (*self.columns, *origin.fields(), *self.later) if self.columns else ()


OBJECT_TABLE = Table(
    object_records,
    ("frame", "time", "id", *Box._fields, "state", "label", "best", "score", "angle"),
    ("track",),
)
EVENT_TABLE = Table(
    event_records,
    ("event", "frame", "time", "id", "label"),
    ("track", "score", *Box._fields, "duration", "zone", "line", "direction"),
)


class RecordWriter(Sink):
    """Writes CSV if there are `columns`. The `opening` goes out with the first text that can be written."""

    def __init__(
        self, lines: Lines, table: Table, origin: Origin, columns: tuple[str, ...], opening: str
    ) -> None:
        self._lines, self._records, self._origin = lines, table.records, origin
        self._columns, self._opening = columns, opening

    def write(self, frame: Frame, result: FrameResult) -> None:
        self._put("".join([self._line(record | self._origin.fields()) for record in self._records(result)]))

    def finish(self, frame: Frame, result: FrameResult) -> None:
        if self._records is event_records:
            self.write(frame, result)

    def idle(self) -> None:
        self._put("")

    def close(self) -> None:
        with closing(self._lines):
            self._put("")

    def _line(self, record: Record) -> str:
        if not self._columns:
            return json.dumps(record) + "\n"
        record.update(zip(Box._fields, record["box"], strict=True))
        return csv_line(map(record.get, self._columns))

    def _put(self, text: str) -> None:
        self._lines.write(self._opening + text)
        self._opening = ""


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_as_text, cells))
    return line.getvalue()


def _as_text(cell: object) -> object:
    """An apostrophe stops a spreadsheet from taking a name for a formula, a number or a date."""
    return f"'{cell}" if isinstance(cell, str) and _NOT_TEXT.match(cell) else cell
