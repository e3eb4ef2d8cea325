"""`rtrecog run`."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rtrecog.cli.console import progress, say
from rtrecog.cli.options import (
    ConfigOption,
    EndOption,
    GalleryOption,
    ModelOption,
    NoWindowOption,
    RoiOption,
    StartOption,
    settings_from,
)
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.window import display_available
from rtrecog.errors import UserError
from rtrecog.progress import silently
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.settings import Settings
from rtrecog.settings.loading import changed
from rtrecog.sinks.lines import STANDARD_OUTPUT, open_lines
from rtrecog.sinks.narration import Changes, Summary, counted
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Sink, Stop
from rtrecog.sources.addresses import without_secrets
from rtrecog.sources.opening import is_recording, open_source, stretch
from rtrecog.station.loop import Station
from rtrecog.station.model_file import ModelFile
from rtrecog.station.outputs import Outputs
from rtrecog.station.signals import stopping_on_signals
from rtrecog.storage.archive import no_model
from rtrecog.storage.locations import Locations, locate

SOURCE_HELP = (
    "A camera's number (default 0), a video, a folder of pictures, or an rtsp:// or http:// address."
)


def run(
    recordings: Annotated[list[str] | None, Argument(metavar="SRC", help="The same as --source.")] = None,
    source: Annotated[list[str] | None, Option(metavar="SRC", help=SOURCE_HELP)] = None,
    no_window: NoWindowOption = False,
    jsonl: Annotated[Path | None, Option(metavar="FILE|-", help="Write a JSON line for each frame.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE|-", help="Write a row for each object seen.")] = None,
    events: Annotated[Path | None, Option(metavar="FILE|-", help="Write arrivals and departures.")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Save the annotated video.")] = None,
    snapshots: Annotated[Path | None, Option(metavar="DIR", help="Save a picture of each event.")] = None,
    mqtt: Annotated[str | None, Option(metavar="URL", envvar="RTRECOG_MQTT", help="Publish events.")] = None,
    webhook: Annotated[
        str | None, Option(metavar="URL", envvar="RTRECOG_WEBHOOK", help="POST events.")
    ] = None,
    start: StartOption = None,
    end: EndOption = None,
    roi: RoiOption = None,
    workers: Annotated[int | None, Option(min=1, max=256, help="Processes for many recordings.")] = None,
    dask: Annotated[str | None, Option(metavar="URL", help="A Dask scheduler for many recordings.")] = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
) -> None:
    """Name the objects that a camera or a recording shows. Several recordings make a batch."""
    specs = [*(source or []), *(recordings or [])] or ["0"]
    receivers = {name: address for name, address in (("mqtt", mqtt), ("webhook", webhook)) if address}
    settings = changed(settings_from(config, roi=roi), {"outputs": receivers})
    places, outputs = locate(gallery, model), Outputs(jsonl, csv, events, record, snapshots)
    inputs = [*map(Path, filter(is_recording, specs)), places.model, config, settings.outputs.font]
    outputs.check([path for path in inputs if path], places.gallery)
    if not places.model.exists():
        raise no_model(places.model)
    command = _Run(settings, places, outputs, start, end)
    if len(specs) > 1 or dask:
        command.batch(specs, workers, dask)
    else:
        command.single(specs[0], no_window)


class _Run:
    """What a single run and a batch share: the settings, the model and the outputs."""

    def __init__(
        self, settings: Settings, places: Locations, outputs: Outputs, start: float | None, end: float | None
    ) -> None:
        self._settings, self._places, self._outputs = settings, places, outputs
        self._playback, self._pen, self._stop = stretch(start, end), Pen(settings.outputs.font), Stop()
        self._model_file = ModelFile(places.model)
        model = self._model_file.load()
        self._recognizer = Recognizer(model, settings.recognition) if model else None
        say(f"Model: {places.model} ({counted(len(model.names) if model else 0, 'object')})")

    def single(self, spec: str, no_window: bool) -> None:
        windowed = not no_window and display_available()
        if not no_window and not windowed:
            say("There is no display, so no window: set DISPLAY for one, or add --no-window.")
        with ExitStack() as held:
            source = open_source(spec, self._settings.camera, self._playback.start, self._playback.end)
            signals = held.enter_context(stopping_on_signals(self._stop))
            held.enter_context(source)
            summary = Summary(source.name)
            sinks = self._open_sinks(held, Origin(source.name if source.live else None, source.live))
            station = Station(
                source,
                self._recognizer,
                [summary, *sinks],
                model_file=self._model_file,
                settings=self._settings.recognition,
                stop=self._stop,
            )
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

        teacher = Teacher(self._places, self._settings) if station.source.live else None
        return Viewer(station, self._pen, teacher)

    def _changes(self, live: bool) -> Sink:
        return Changes(
            open_lines(STANDARD_OUTPUT, self._stop, self._settings.outputs.backlog if live else None)
        )

    def _open_sinks(self, held: ExitStack, origin: Origin) -> list[Sink]:
        sinks = self._outputs.open(self._settings.outputs, origin, self._pen, self._stop)
        return [held.enter_context(sink) for sink in sinks]

    def batch(self, specs: list[str], workers: int | None, dask: str | None) -> None:
        from rtrecog.station.batch import Job, reports
        from rtrecog.station.workers import dask_workers, local_workers

        self._check_batch(specs)
        model, (start, end, _) = self._places.model.absolute(), self._playback
        jobs = [Job(spec, Path(spec).absolute(), model, self._settings, start, end) for spec in specs]
        pool = dask_workers(dask) if dask else local_workers(min(len(jobs), workers or os.cpu_count() or 1))
        origin, read = Origin(specs[0]), 0
        with pool as (executor, count), stopping_on_signals(self._stop) as signals, ExitStack() as held:
            sinks = self._open_sinks(held, origin)
            for report in progress(
                reports(jobs, executor, count, self._stop, sinks), "Recordings", len(jobs)
            ):
                origin.name, summary = report.name, Summary(report.name)
                report.pass_on([summary, *sinks])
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
