"""Many recordings at once. A worker replays one whole recording, wherever that worker runs."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from rtrecog.errors import UserError
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.results import FrameResult
from rtrecog.settings import Settings
from rtrecog.sinks.sink import Sink, Stop
from rtrecog.sources.frame import Frame
from rtrecog.sources.opening import open_recording
from rtrecog.sources.recorded import Playback
from rtrecog.station.loop import PATIENCE, Station
from rtrecog.status import Status

NO_PICTURE = np.zeros((0, 0, 3), np.uint8)
AHEAD = 4
"""Recordings under way for each worker. Reports come in order, so this bounds the memory that they take."""


@dataclass(frozen=True)
class Job:
    """Paths are absolute, because a cluster's workers have other working directories."""

    name: str
    path: Path
    model: Path
    settings: Settings
    start: float
    end: float


@dataclass
class Report(Sink):
    """One recording's results, without their pictures."""

    name: str
    results: list[FrameResult] = field(default_factory=list)
    closing: FrameResult | None = None
    status: Status | None = None
    warnings: list[str] = field(default_factory=list)
    error: str | None = None

    def write(self, frame: Frame, result: FrameResult) -> None:
        objects = tuple(replace(sighting, views=(), matches=()) for sighting in result.objects)
        self.results.append(replace(result, objects=objects, image=None))

    def finish(self, frame: Frame, result: FrameResult) -> None:
        self.closing = result

    def note(self, status: Status) -> None:
        self.status = status

    def pass_on(self, sinks: Sequence[Sink]) -> None:
        """Give sinks that need no picture what they would have got from the station."""
        for result in self.results:
            for sink in sinks:
                sink.write(Frame(NO_PICTURE, result.frame, result.time), result)
        if self.closing:
            for sink in sinks:
                sink.finish(Frame(NO_PICTURE, self.closing.frame, self.closing.time), self.closing)


def replay(job: Job) -> Report:
    report = Report(job.name)
    try:
        playback = Playback(job.start, job.end, report.warnings.append)
        with open_recording(job.path, job.settings.camera, playback) as source:
            recognizer = Recognizer(job.model, job.settings.recognition)
            Station(source, recognizer, [report], settings=job.settings).run()
    except (UserError, OSError) as error:
        report.error = str(error)
    return report


def reports(
    jobs: Iterable[Job], executor: Executor, workers: int, stop: Stop, sinks: Sequence[Sink] = ()
) -> Iterator[Report]:
    """A report for each job, in the jobs' order, until a stop is requested. `sinks` idle meanwhile."""
    submitted = ((job, executor.submit(replay, job)) for job in jobs)
    under_way = deque(islice(submitted, AHEAD * workers))
    while under_way and not stop.requested:
        job, future = under_way[0]
        if future.done():
            under_way.popleft()
            under_way.extend(islice(submitted, 1))
            yield _outcome(job, future)
        else:
            wait([future], PATIENCE)
            for sink in sinks:
                sink.idle()


def _outcome(job: Job, future: Future[Report]) -> Report:
    try:
        return future.result()
    except Exception as error:  # Such as a decoder that crashed its process: the rest go on.
        return Report(job.name, error=f"The worker failed on {job.name} ({type(error).__name__}: {error})")
