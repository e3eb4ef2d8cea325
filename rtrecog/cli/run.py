"""`rtrecog run`."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rtrecog.cli.console import progress, say
from rtrecog.cli.galleries import current_model
from rtrecog.cli.options import (
    ConfigOption,
    CsvOption,
    EndOption,
    EventsOption,
    GalleryOption,
    JsonlOption,
    ModelOption,
    MqttOption,
    NoWindowOption,
    OverwriteOption,
    RecordOption,
    RoiOption,
    SnapshotsOption,
    StartOption,
    WebhookOption,
    settings_from,
    with_receivers,
)
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.window import display_available
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.model.file import load_model
from rtrecog.progress import silently
from rtrecog.settings import Settings
from rtrecog.sinks.guard import Guarded
from rtrecog.sinks.lines import STANDARD_OUTPUT, open_lines
from rtrecog.sinks.narration import Changes, Summary
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Sink, Stop
from rtrecog.sources.addresses import without_secrets
from rtrecog.sources.opening import is_recording, stretch
from rtrecog.station.loop import Station
from rtrecog.station.opening import open_station
from rtrecog.station.outputs import Outputs
from rtrecog.station.signals import stopping_on_signals
from rtrecog.storage.locations import Locations, locate

SOURCE_HELP = (
    "A camera's number (default 0), a video, a folder of pictures, or an rtsp:// or http:// address."
)


def run(
    recordings: Annotated[list[str] | None, Argument(metavar="SRC", help="The same as --source.")] = None,
    source: Annotated[list[str] | None, Option(metavar="SRC", help=SOURCE_HELP)] = None,
    no_window: NoWindowOption = False,
    jsonl: JsonlOption = None,
    csv: CsvOption = None,
    events: EventsOption = None,
    record: RecordOption = None,
    snapshots: SnapshotsOption = None,
    mqtt: MqttOption = None,
    webhook: WebhookOption = None,
    start: StartOption = None,
    end: EndOption = None,
    roi: RoiOption = None,
    workers: Annotated[int | None, Option(min=1, max=256, help="Processes for many recordings.")] = None,
    dask: Annotated[str | None, Option(metavar="URL", help="A Dask scheduler for many recordings.")] = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Name the objects that a camera or a recording shows. Several recordings make a batch."""
    specs = [*(source or []), *(recordings or [])] or ["0"]
    settings = with_receivers(settings_from(config, roi=roi), mqtt, webhook)
    places, outputs = locate(gallery, model), Outputs(jsonl, csv, events, record, snapshots)
    outputs.check(specs, places, config, settings.outputs.font)
    say(f"Model: {current_model(gallery, model)}")
    command = _Run(settings, places, outputs, start, end, overwrite)
    if len(specs) > 1 or dask:
        command.batch(specs, workers, dask)
    else:
        command.single(specs[0], no_window)


class _Run:
    """What a single run and a batch share: the settings, the model and the outputs."""

    def __init__(
        self,
        settings: Settings,
        places: Locations,
        outputs: Outputs,
        start: float | None,
        end: float | None,
        overwrite: bool,
    ) -> None:
        self._settings, self._places, self._outputs = settings, places, outputs
        self._playback, self._pen, self._stop = stretch(start, end), Pen(settings.outputs.font), Stop()
        self._overwrite = overwrite

    def single(self, spec: str, no_window: bool) -> None:
        windowed = not no_window and display_available()
        if not no_window and not windowed:
            say("There is no display, so no window: set DISPLAY for one, or add --no-window.")
        with ExitStack() as held:
            station = held.enter_context(
                open_station(spec, self._places, self._settings, self._stop, self._playback)
            )
            source, signals = station.source, held.enter_context(stopping_on_signals(self._stop))
            summary = Summary(source.name)
            station.sinks += [summary, *self._open_sinks(held, Origin.of(source))]
            if windowed or not self._outputs.use_standard_output:
                shown = self._viewer(station) if windowed else self._changes(source.live)
                station.sinks.append(held.enter_context(shown))
            station.run(silently if windowed else progress)
            say(str(summary))
        if signals and not source.live:  # A signal is how a camera's run ends; a recording's is cut short.
            raise Exit(128 + signals[0])

    def _viewer(self, station: Station) -> Sink:
        from rtrecog.station.teaching import Teacher
        from rtrecog.station.viewer import Viewer

        teacher = Teacher(self._gallery, self._settings) if station.source.live else None
        return Viewer(station, self._pen, teacher)

    def _gallery(self) -> Gallery:
        return Gallery(self._places.gallery, self._settings, model=self._places.model)

    def _changes(self, live: bool) -> Sink:
        lines = open_lines(STANDARD_OUTPUT, self._stop, self._settings.outputs.backlog if live else None)
        return Guarded(Changes(lines), "standard output")

    def _open_sinks(self, held: ExitStack, origin: Origin) -> list[Sink]:
        sinks = self._outputs.open(self._settings.outputs, origin, self._pen, self._stop, self._overwrite)
        return [held.enter_context(sink) for sink in sinks]

    def batch(self, specs: list[str], workers: int | None, dask: str | None) -> None:
        from rtrecog.station.batch import Job, reports
        from rtrecog.station.workers import dask_workers, local_workers

        self._check_batch(specs)
        load_model(self._places.model)  # A damaged one is named once, not by every worker.
        model, (start, end, _) = self._places.model.absolute(), self._playback
        jobs = [Job(spec, Path(spec).absolute(), model, self._settings, start, end) for spec in specs]
        pool = (
            dask_workers(dask)
            if dask
            else local_workers(min(len(jobs), workers or os.process_cpu_count() or 1))
        )
        origin, read = Origin(specs[0]), 0
        with pool as (executor, count), stopping_on_signals(self._stop) as signals, ExitStack() as held:
            sinks = self._open_sinks(held, origin)
            for report in progress(
                reports(jobs, executor, count, self._stop, sinks), "Recordings", len(jobs)
            ):
                origin.name, summary = report.name, Summary(report.name)
                report.pass_on([summary, *sinks])
                if report.status:
                    summary.note(report.status)
                outcome = f"Failed: {report.error}" if report.error else str(summary)
                say("\n".join([*report.warnings, outcome]))
                read += not report.error
        if signals:
            say(f"Stopped after {read} of {len(jobs)} recordings.")
            raise Exit(128 + signals[0])
        if read < len(jobs) and not self._stop.requested:
            raise UserError(f"{len(jobs) - read} of {len(jobs)} recordings failed: see the lines above.")

    def _check_batch(self, specs: Iterable[str]) -> None:
        for spec in specs:
            if not is_recording(spec):
                raise UserError(f"{without_secrets(spec)} is not a file: start one `run` for each camera.")
        if self._outputs.record or self._outputs.snapshots:
            raise UserError("--record and --snapshots take one source: start one `run` for each recording.")
