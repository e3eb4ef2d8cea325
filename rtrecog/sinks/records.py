"""Results and events as JSON Lines and as CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rtrecog.results import FrameResult
from rtrecog.sinks.lines import Lines
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame

Record = dict[str, Any]

OBJECT_COLUMNS = (
    "frame",
    "time",
    "id",
    "x",
    "y",
    "width",
    "height",
    "state",
    "label",
    "best",
    "score",
    "angle",
)
EVENT_COLUMNS = ("event", "frame", "time", "id", "label")

_JSON_STARTS = '{"frame": ', '{"event": '
_NOT_TEXT = re.compile(r"\s*[=+\-@]|['\t\r]|[\d\s.,:/%$()eE+-]*\d[\d\s.,:/%$()+-]*$|(?i:true|false)$")


@dataclass
class Origin:
    """What records say about where and when they were made. A batch changes `name` as it goes."""

    name: str | None = None
    live: bool = False

    def fields(self) -> Record:
        # A camera's `time` starts again with every run, so its records also get the time of day.
        clock = datetime.now().astimezone().isoformat(timespec="milliseconds") if self.live else None
        return {key: value for key, value in (("source", self.name), ("clock", clock)) if value}


def frame_records(result: FrameResult) -> list[Record]:
    return [result.to_json()]


def object_records(result: FrameResult) -> list[Record]:
    when = {"frame": result.frame, "time": round(result.time, 3)}
    return [when | sighting.to_json() | sighting.box._asdict() for sighting in result.objects]


def event_records(result: FrameResult) -> list[Record]:
    return [event.to_json() for event in result.events]


class Table(NamedTuple):
    """Which records a file holds, and how they are written: as CSV if there are `columns`."""

    records: Callable[[FrameResult], list[Record]]
    columns: tuple[str, ...] = ()

    def header(self, origin: Origin) -> str:
        return _csv_line([*self.columns, *origin.fields()]) if self.columns else ""

    def text(self, result: FrameResult, origin: Origin) -> str:
        return "".join([self._line(record, origin.fields()) for record in self.records(result)])

    def _line(self, record: Record, extra: Record) -> str:
        if self.columns:
            return _csv_line([*(record[column] for column in self.columns), *extra.values()])
        return json.dumps(record | extra) + "\n"


class RecordWriter(Sink):
    def __init__(self, lines: Lines, table: Table, origin: Origin) -> None:
        self._lines, self._table, self._origin = lines, table, origin
        if lines.fresh:
            lines.write(table.header(origin))

    def write(self, frame: Frame, result: FrameResult) -> None:
        self._lines.write(self._table.text(result, self._origin))

    def finish(self, frame: Frame, result: FrameResult) -> None:
        if self._table.records is event_records:
            self.write(frame, result)

    def idle(self) -> None:
        self._lines.write("")

    def close(self) -> None:
        self._lines.close()


def is_from_replay(path: Path) -> bool:
    """Whether a file holds nothing but a replay's records. A camera's have a clock, so one cell more."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        first = file.readline(10_000_000)
        if not first or first.startswith(_JSON_STARTS):
            return all(
                line.startswith(_JSON_STARTS) and '"clock": ' not in line
                for line in chain([first], file)
                if line
            )
        header = tuple(first.rstrip().split(","))
        ours = header in [
            (*own, *extra) for own in (OBJECT_COLUMNS, EVENT_COLUMNS) for extra in ((), ("source",))
        ]
        return ours and all(len(row) == len(header) for row in csv.reader(file))


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_as_text, cells))
    return line.getvalue()


def _as_text(cell: object) -> object:
    """An apostrophe stops a spreadsheet from taking a name for a formula, a number or a date."""
    return f"'{cell}" if isinstance(cell, str) and _NOT_TEXT.match(cell) else cell
