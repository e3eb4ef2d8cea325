"""Frames in, names and events out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from os import PathLike
from typing import Literal

import numpy as np

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.errors import UserError
from rtrecog.model.model import Model
from rtrecog.recognition.locating import Locator
from rtrecog.recognition.observing import Observation, Picture
from rtrecog.recognition.track import Evidence, Track
from rtrecog.results import Event, FrameResult, Sighting
from rtrecog.settings.recognition import RecognitionSettings
from rtrecog.threads import one_blas_thread
from rtrecog.views import View

LOOK_EVERY = 0.085  # seconds: about ten looks a second at any frame rate, with room for jitter
ASSUMED_RATE = 30


class Recognizer:
    """The caller owns the loop and calls `update` with each frame of one camera or recording."""

    def __init__(self, model: Model, settings: RecognitionSettings | None = None) -> None:
        self.model = model
        self.settings = settings or RecognitionSettings()
        self._locator: Locator | None = None
        self._empty: Image | None = None
        self._tracks: list[Track] = []
        self._ids = count(1)
        self._region = Box(0, 0, 0, 0)
        self._result = FrameResult(-1, 0.0)
        self._looked_at = float("-inf")

    @classmethod
    def load(cls, path: str | PathLike[str], settings: RecognitionSettings | None = None) -> "Recognizer":
        return cls(Model.load(path), settings)

    def update(self, frame: Image, time: float | None = None) -> FrameResult:
        """`frame` is BGR, as OpenCV gives it. `time` is in seconds; without it, frames come 30 a second."""
        number = self._result.frame + 1
        time = number / ASSUMED_RATE if time is None else float(time)
        region, events = self._region_of(frame), list[Event]()
        self._result = FrameResult(number, time, self._result.objects, (), self._result.searching)
        if region != self._region or time < self._looked_at:
            events += self.finish()
            self._region, self._locator = region, None
        if self._locator is None:
            empty = frame if self._empty is None or self._empty.shape != frame.shape else self._empty
            self._locator = Locator(self.settings, Picture(empty[region.slices]), time)
        elif time - self._looked_at < LOOK_EVERY:
            return self._result
        with one_blas_thread():
            events += self._look(self._locator, Picture(frame[region.slices]), time)
        self._looked_at = time
        objects = tuple(self._sighting(track) for track in self._tracks if self._shown(track))
        self._result = FrameResult(number, time, objects, tuple(events), self._locator.searching)
        return self._result

    def finish(self) -> tuple[Event, ...]:
        """End every visit, as at the end of a recording."""
        events = tuple(
            self._event("left", track) for track in self._tracks if track.decision.state != "pending"
        )
        self._tracks = []
        self._result = replace(self._result, objects=())
        return events

    def use(self, model: Model) -> None:
        """Go on with another model. A visit lasts if the new model gives the object the same name."""
        self.model = model
        if self._locator:
            self._locator.sweep()
        for track in self._tracks:
            track.evidence, track.latest = Evidence(model, self.settings), track.latest.outdated()

    def configure(self, settings: RecognitionSettings) -> None:
        if self._locator and settings.locate == self.settings.locate:
            self._locator.settings = settings
        else:
            self._locator = None
        self.settings = settings
        self.use(self.model)

    def relearn_background(self, empty: Image | None = None) -> None:
        """Take `empty`, a whole frame, for the empty scene; without it, the next frame."""
        self._empty, self._locator = empty, None

    def views_of(self, id: int) -> list[View]:
        """The views in the window of an object that is in sight, fit for the gallery."""
        return [View(*crop) for track in self._tracks if track.id == id for crop in track.evidence.crops]

    def _region_of(self, frame: Image) -> Box:
        if (
            not isinstance(frame, np.ndarray)
            or frame.shape[2:] != (3,)
            or frame.dtype != np.uint8
            or not frame.size
        ):
            found = f"{frame.dtype} {frame.shape}" if isinstance(frame, np.ndarray) else repr(type(frame))
            raise ValueError(f"A frame must be a uint8 BGR array of shape (height, width, 3), not {found}.")
        if self.settings.roi is None:
            return Box.of(frame)
        region = Box(*self.settings.roi).within(Box.of(frame))
        if not region.area:
            size = f"{frame.shape[1]}×{frame.shape[0]}"
            raise UserError(
                f"The region {self.settings.roi} lies outside the {size} picture: choose one in it."
            )
        return region

    def _look(self, locator: Locator, picture: Picture, time: float) -> Iterator[Event]:
        observations = locator.look(self.model, picture, time, [track.latest for track in self._tracks])
        matched = _matched(self._tracks, observations)
        for observation in observations:
            if observation not in matched.values():
                self._tracks.append(track := Track(Evidence(self.model, self.settings), observation, time))
                matched[track] = observation
        for track in list(self._tracks):
            yield from self._advance(track, matched.get(track), time, locator.searching)

    def _advance(
        self, track: Track, observation: Observation | None, time: float, searching: bool
    ) -> Iterator[Event]:
        was_pending = track.decision.state == "pending"
        track.see(observation, time, self.settings.strictness, searching)
        if track.decision.over:
            if not was_pending:
                yield self._event("left", track)
            if observation is None:
                self._tracks.remove(track)
            track.decision, track.id = track.decision.successor(time), None
        elif was_pending and track.decision.state != "pending":
            yield self._event("appeared", track)

    def _shown(self, track: Track) -> bool:
        """A search's guess stays unreported until it has a name."""
        return track.certain or track.decision.state != "pending"

    def _id(self, track: Track) -> int:
        track.id = track.id or next(self._ids)
        return track.id

    def _event(self, kind: Literal["appeared", "left"], track: Track) -> Event:
        return Event(kind, self._result.frame, self._result.time, self._id(track), track.decision.label)

    def _sighting(self, track: Track) -> Sighting:
        verdict, state = track.verdict, track.decision.state
        return Sighting(
            id=self._id(track),
            box=track.latest.box.shifted(self._region.x, self._region.y),
            state=state,
            best=verdict.best,
            score=verdict.score,
            matches=verdict.matches,
            angle=verdict.angle if state == "known" else None,
            views=tuple(crop.image for crop in track.evidence.crops),
        )


def _matched(tracks: list[Track], observations: list[Observation]) -> dict[Track, Observation]:
    """Pair them by place; a name counts too, since a hand can move an object far between two looks."""

    def affinity(pair: tuple[Track, Observation]) -> float:
        track, observation = pair
        same_name = observation.best == track.decision.label and observation.score > 0.5
        return track.latest.box.overlap(observation.box) + 0.25 * same_name

    matched: dict[Track, Observation] = {}
    for pair in sorted(((t, o) for t in tracks for o in observations), key=affinity, reverse=True):
        if affinity(pair) > 0.2 and pair[0] not in matched and pair[1] not in matched.values():
            matched[pair[0]] = pair[1]
    return matched
