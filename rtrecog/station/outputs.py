"""From the outputs that the user asked for to open sinks, without harm to any input."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from rtrecog.drawing.pen import Pen
from rtrecog.errors import UserError, not_ours
from rtrecog.settings.station import OutputSettings
from rtrecog.sinks import earlier, records
from rtrecog.sinks.guard import Guarded
from rtrecog.sinks.lines import STANDARD_OUTPUT, open_lines
from rtrecog.sinks.outbox import Outbox
from rtrecog.sinks.recording import Recording, Snapshots, check_format, is_from_replay
from rtrecog.sinks.records import Origin, RecordWriter, Table
from rtrecog.sinks.sink import Sink, Stop
from rtrecog.sources.opening import is_recording
from rtrecog.sources.pictures import is_picture
from rtrecog.storage.locations import Locations

log = logging.getLogger(__name__)

NOT_FOR_TEXT = {".mp4", ".m4v", ".mov", ".mkv", ".avi", ".webm", ".npz", ".yaml", ".yml"}


@dataclass(frozen=True)
class Outputs:
    """Each field is named after its option."""

    jsonl: Path | None = None
    csv: Path | None = None
    events: Path | None = None
    record: Path | None = None
    snapshots: Path | None = None

    @property
    def use_standard_output(self) -> bool:
        return STANDARD_OUTPUT in (self.jsonl, self.csv, self.events)

    def check(self, specs: Sequence[str], places: Locations, *others: Path | None) -> None:
        """Refuse, before anything is opened, outputs that would land on an input or on each other."""
        inputs = [*map(Path, filter(is_recording, specs)), places.model, *filter(None, others)]
        chosen = {f"--{option}": path for option, path in vars(self).items() if path}
        files = {option: path for option, path in chosen.items() if path != STANDARD_OUTPUT}
        for option, path in files.items():
            if any(_same(path, other) for other in inputs):
                raise UserError(f"{option} {path} would write over an input: give another name.")
            if path.resolve().is_relative_to(places.gallery.resolve()):
                raise UserError(f"{option} {path} is inside the gallery: give a place outside it.")
        for (first, one), (second, other) in combinations(files.items(), 2):
            if _same(one, other):
                raise UserError(f"{first} and {second} both name {one}: give each its own.")
        for path, _ in self._tables():
            if path.is_file() and (path.suffix.lower() in NOT_FOR_TEXT or is_picture(path)):
                raise UserError(
                    f"Results would replace {path}, which is no file of results: give another name."
                )
        if self.record:
            check_format(self.record)

    def open(
        self, settings: OutputSettings, origin: Origin, pen: Pen, stop: Stop, overwrite: bool = False
    ) -> Iterator[Sink]:
        """The checks and the receivers come first, so that a mistake empties no file."""
        if not origin.live and not overwrite:
            self._check_replaceable()
        yield from _receivers(settings, origin, pen, stop)
        backlog = settings.backlog if origin.live else None
        for path, table in self._tables():
            yield _writer(path, table, origin, stop, backlog)
        if self.record:
            yield Guarded(recording := Recording(self.record, pen, origin.live), recording.path)
        if self.snapshots:
            yield Guarded(Snapshots(self.snapshots, pen), self.snapshots)

    def _check_replaceable(self) -> None:
        """A replay starts its files afresh, which only an earlier replay's can afford."""
        for path, _ in self._tables():
            if path.is_file() and path != STANDARD_OUTPUT and not earlier.is_from_replay(path):
                raise not_ours(path)
        if self.record and self.record.is_file() and not is_from_replay(self.record):
            raise not_ours(self.record)

    def _tables(self) -> Iterator[tuple[Path, Table]]:
        if self.jsonl:
            yield self.jsonl, Table(records.frame_records)
        if self.csv:
            yield self.csv, records.OBJECT_TABLE
        if self.events:
            is_csv = self.events.suffix.lower() == ".csv"
            yield self.events, records.EVENT_TABLE if is_csv else Table(records.event_records)


def _writer(path: Path, table: Table, origin: Origin, stop: Stop, backlog: int | None) -> Sink:
    is_file = path != STANDARD_OUTPUT and (path.is_file() or not path.exists())
    if origin.live and is_file and path.exists() and path.stat().st_size:
        columns, opening = earlier.continued(path, table, origin)
    else:
        columns = table.columns_for(origin)
        mark = "\ufeff" if is_file else ""  # Excel reads UTF-8 only after it.
        opening = mark + records.csv_line(columns) if columns else ""
    writer = RecordWriter(open_lines(path, stop, backlog), table, origin, columns, opening)
    return Guarded(writer, "standard output" if path == STANDARD_OUTPUT else path)


def _receivers(settings: OutputSettings, origin: Origin, pen: Pen, stop: Stop) -> Iterator[Sink]:
    if settings.webhook:
        from rtrecog.sinks.webhook import Webhook

        yield Outbox(Webhook(settings.webhook), origin, settings.backlog, stop)
    if settings.mqtt:
        from rtrecog.sinks.board import Board
        from rtrecog.sinks.home_assistant import Discovery
        from rtrecog.sinks.mqtt import Broker

        broker = Broker(settings.mqtt)
        yield Board(
            broker, pen, Discovery(broker, settings.discovery_prefix) if settings.home_assistant else None
        )
        yield Outbox(broker, origin, settings.backlog, stop)
    elif settings.home_assistant:
        log.warning("Home Assistant cannot find this station without a broker: give --mqtt or outputs.mqtt.")


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other) and not one.is_char_device()
    return one.resolve() == other.resolve()
