"""What an earlier run left in a file of records: whether it may be replaced, and how to add to it."""

import csv
import json
import logging
import os
from itertools import chain
from pathlib import Path

from rtrecog.sinks.records import EVENT_TABLE, OBJECT_TABLE, Origin, Table

log = logging.getLogger(__name__)

JSON_STARTS = '{"frame": ', '{"event": '
LONGEST_LINE = 1_000_000


def is_from_replay(path: Path) -> bool:
    """Whether a file holds nothing but a replay's records. A camera's have a clock, so one cell more."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        first = file.readline(LONGEST_LINE)
        if not first or first.startswith(JSON_STARTS):
            return all(
                line.startswith(JSON_STARTS) and '"clock": ' not in line
                for line in chain([first], file)
                if line
            )
        header = tuple(first.rstrip().split(","))
        ours = any(
            header in (table.columns + extra, table.columns + extra + table.later)
            for table in (OBJECT_TABLE, EVENT_TABLE)
            for extra in ((), ("source",))
        )
        return ours and all(len(row) == len(header) for row in csv.reader(file))


def continued(path: Path, table: Table, origin: Origin) -> tuple[tuple[str, ...], str]:
    """The columns for rows that are added to a file, and the text that must come before them."""
    columns = table.columns_for(origin)
    with path.open("rb") as file:
        header = tuple(file.readline(LONGEST_LINE).decode("utf-8-sig", "replace").rstrip().split(","))
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - LONGEST_LINE))
        unended = file.read().rpartition(b"\n")[2]
    is_ours = bool(columns) and header[: len(table.columns)] == table.columns
    if is_ours:
        if lacking := [column for column in table.later if column not in header]:
            log.warning("%s keeps its columns. Start a new file to get %s too.", path, ", ".join(lacking))
        columns = header + tuple(column for column in origin.fields() if column not in header)
    last = unended.decode(errors="replace")
    if last and (_is_half_a_row(last, header) if is_ours else _is_half_json(last)):
        log.warning("%s ended in half a record, which has been removed.", path)
        os.truncate(path, size - len(unended))
        return columns, ""
    return columns, "\n" if last else ""


def _is_half_a_row(line: str, header: tuple[str, ...]) -> bool:
    return line.count(",") < len(header) - 1 or line.count('"') % 2 == 1


def _is_half_json(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return any(start.startswith(line[: len(start)]) for start in JSON_STARTS)
    return False
