"""Describing a capture's views while it is still under way, so that little is left to do once it is kept."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial

from rtrecog.features.describer import Describer
from rtrecog.model.samples import Early, Pose, describe_early
from rtrecog.settings.recognition import TrainingSettings
from rtrecog.storage.captures import as_stored
from rtrecog.threads import in_background
from rtrecog.views import Capture

type Sketch = Callable[[], Capture]
"""Outlines one frame on its own."""


class Ahead:
    def __init__(self, describer: Describer, settings: TrainingSettings) -> None:
        self._describer, self._settings = describer, settings
        self._jobs: dict[float, Future[dict[Pose, Early]]] = {}
        self._running: list[Future[dict[Pose, Early]]] = []

    def follow(self, sketches: Mapping[float, Sketch], threads: int) -> None:
        """Of the frames that are kept so far, by time. Up to so many other threads describe one each."""
        self._running = [job for job in self._running if not job.done()]
        jobs = {time: job for time, job in self._jobs.items() if time in sketches}
        for time in sorted(sketches.keys() - jobs.keys())[: max(0, threads - len(self._running))]:
            jobs[time] = in_background(partial(self._described, sketches[time]))
            self._running.append(jobs[time])
        self._jobs = jobs

    def known(self, describer: Describer) -> dict[Pose, Early]:
        """Nothing if the gallery has meanwhile gone over to another kind of features."""
        jobs = self._jobs.values() if describer.kind == self._describer.kind else ()
        return {pose: early for job in jobs for pose, early in job.result().items()}

    def _described(self, sketch: Sketch) -> dict[Pose, Early]:
        capture = sketch()
        views = as_stored(Capture(capture.views)).views
        early = (describe_early(view, self._describer, self._settings, capture.scenes) for view in views)
        return next(early, {})
