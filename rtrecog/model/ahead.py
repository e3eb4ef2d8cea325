"""Describing a capture's views while it is still under way, so that little is left to do once it is kept."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial

from rtrecog.arrays import Floats
from rtrecog.features.describer import Describer
from rtrecog.model.samples import Pose, describe_early
from rtrecog.settings.recognition import TrainingSettings
from rtrecog.storage.captures import as_stored
from rtrecog.threads import in_background
from rtrecog.views import Capture

type Sketch = Callable[[], Capture]
"""Outlines one frame on its own."""


class Ahead:
    def __init__(self, describer: Describer, settings: TrainingSettings) -> None:
        self._describer, self._settings = describer, settings
        self._jobs: dict[float, Future[dict[Pose, Floats]]] = {}
        self._latest: Future[dict[Pose, Floats]] | None = None

    def follow(self, sketches: Mapping[float, Sketch]) -> None:
        """Of the frames that are kept so far, by time. One at a time is described, on another thread."""
        if self._latest and not self._latest.done():
            return
        jobs = {time: job for time, job in self._jobs.items() if time in sketches}
        if (time := min(sketches.keys() - jobs.keys(), default=None)) is not None:
            self._latest = jobs[time] = in_background(partial(self._described, sketches[time]))
        self._jobs = jobs

    def known(self, describer: Describer) -> dict[Pose, Floats]:
        """Nothing if the gallery has meanwhile gone over to another kind of features."""
        jobs = self._jobs.values() if describer.kind == self._describer.kind else ()
        return {pose: vectors for job in jobs for pose, vectors in job.result().items()}

    def _described(self, sketch: Sketch) -> dict[Pose, Floats]:
        capture = sketch()
        views = as_stored(Capture(capture.views)).views
        early = (describe_early(view, self._describer, self._settings, capture.scenes) for view in views)
        return next(early, {})
