"""Pictures in, names and events out."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.errors import UserError
from rtrecog.model.building import Builder
from rtrecog.model.file import load_model
from rtrecog.model.model import Model
from rtrecog.recognition.locating import Locator
from rtrecog.recognition.pacing import LOOK_EVERY, Pace
from rtrecog.recognition.photos import features_of_set, look_over
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.track import Evidence, Track
from rtrecog.recognition.visits import Visits
from rtrecog.results import Event, FrameResult, Sighting, Verdict
from rtrecog.settings.loading import AnySettings, as_settings
from rtrecog.sources.pictures import AnyPicture, as_view
from rtrecog.sources.sets import Pictures, pictures_of
from rtrecog.storage.folder import GalleryFolder
from rtrecog.storage.locations import locate
from rtrecog.threads import one_blas_thread
from rtrecog.views import View

log = logging.getLogger(__name__)

REMEMBER_EVERY = 1.0  # seconds between copies of an empty frame
ASSUMED_RATE = 30
STUCK_AFTER = 3  # frames with one time


class Recognizer:
    """Names enrolled objects: in a photo (`detect`), a set of pictures (`classify`), or video (`update`).

    A picture is a path, a PIL image, or a uint8 array in OpenCV's order: BGR, BGRA or grey. Threads may
    share `detect` and `classify`. For `update`, use one recogniser for each camera, from one thread.

    Args:
        model: A gallery's folder, whose model is first brought up to date, or a model file.
        settings: A dict such as `{"strictness": 0.7}`, a YAML file's path, or `RecognitionSettings`.

    Raises:
        UserError: If there is no such model, or a setting is wrong. The message names the remedy.
    """

    def __init__(self, model: Model | str | PathLike[str], settings: AnySettings = None) -> None:
        self.model = _as_model(model)
        self.settings = as_settings(settings).recognition
        self._locator: Locator | None = None
        self._empty: Image | None = None
        self._visits = Visits()
        self._region = Box(0, 0, 0, 0)
        self._result = FrameResult(-1, 0.0)
        self._pace, self._emptied_at = Pace(), float("-inf")
        self._given_time: float | None = None
        self._repeats = 0

    @classmethod
    def load(cls, path: str | PathLike[str], settings: AnySettings = None) -> Recognizer:
        """The same as `Recognizer(path, settings)`."""
        return cls(path, settings)

    def detect(self, picture: AnyPicture) -> FrameResult:
        """Every enrolled object in a photo, the surest first. The whole photo counts, whatever the `roi`."""
        photo = as_view(picture)
        return FrameResult(0, 0.0, self._objects_in(photo, Box.of(photo.image)), image=photo.image)

    def classify(self, pictures: Pictures) -> Verdict:
        """One verdict on pictures of one thing: a list, a single one, or a folder's or clip's path."""
        with one_blas_thread():
            features, share = features_of_set(self.model, pictures_of(pictures))
            return self.model.judge(features, self.settings.strictness, share)

    def update(self, frame: AnyPicture, time: float | None = None) -> FrameResult:
        """Take the next frame of a camera or a recording.

        `time` is in seconds. Without it, or while it does not advance, frames count as 30 a second.
        """
        image = as_view(frame).image
        region, time, events = self._region_of(image), self._time_of_next(time), tuple[Event, ...]()
        brief = time - self._result.time < LOOK_EVERY  # there are frames to spare
        self._result = replace(self._result, frame=self._result.frame + 1, time=time, events=(), image=image)
        if region != self._region or time < self._pace.looked_at:
            events += self._events(self._visits.end())
            self._region, self._locator, self._pace = region, None, Pace()
        picture, settled = Picture(image[region.slices], time), self._visits.settled
        if self._locator is None:
            empty = image if self._empty is None or self._empty.shape != image.shape else self._empty
            self._locator = Locator(
                self.settings, Picture(empty[region.slices], time), self._ignored_in(region)
            )
        elif not self._locator.searcher.tips and not self._pace.is_due(picture, settled):
            if any(track.moving for track in self._visits.tracks):
                objects = tuple(self._sighting(t, t.place_in(picture)) for t in self._visits.shown)
                self._result = replace(self._result, objects=objects)
            return self._result
        with one_blas_thread():
            events += self._events(self._look(self._locator, picture, brief))
        self._pace.note_look(picture)
        self._remember_if_empty(self._locator, image, time)
        objects = tuple(self._sighting(track, track.latest.box) for track in self._visits.shown)
        self._result = replace(
            self._result, objects=objects, events=events, searching=self._locator.searching
        )
        return self._result

    def update_still(self, photo: AnyPicture) -> FrameResult:
        """As `detect`, with the `roi` and `ignore` settings, and an `appeared` event for each object."""
        view = as_view(photo)
        found = self._objects_in(view, self._region_of(view.image))
        objects = tuple(seen for seen in found if not seen.box.is_mostly_in(self.settings.ignore))
        events = tuple(Event("appeared", 0, 0.0, o.id, o.label, o.track, o.score, o.box) for o in objects)
        return FrameResult(0, 0.0, objects, events, image=view.image)

    def finish(self) -> tuple[Event, ...]:
        """End every visit, as at the end of a recording. Gives their `left` events.

        Should more frames come, a thing that has stayed in its place begins a new visit with its old `track`.
        """
        self._result = replace(self._result, objects=())
        if self._locator:
            self._locator.searcher.sweep()
        return self._events(self._visits.end(interrupted=True))

    def use(self, model: Model | str | PathLike[str]) -> None:
        """Go on with another model. A visit lasts if the new model gives the object the same name."""
        self.model = _as_model(model)
        self._visits.forget_interrupted()
        if self._locator:
            self._locator.searcher.sweep()
        for track in self._visits.tracks:
            track.evidence, track.latest = (
                Evidence(self.model, self.settings),
                replace(track.latest, outdated=True),
            )
            track.decision.over = track.decision.label not in (None, *self.model.names)

    def configure(self, settings: AnySettings) -> None:
        """Go on with other settings. A name that falls short of a higher strictness goes at once."""
        before, self.settings = self.settings, as_settings(settings).recognition
        if self._locator and (self.settings.locate, self.settings.ignore) == (before.locate, before.ignore):
            self._locator.settings = self.settings
        else:
            self._locator = None
        self.use(self.model)
        for track in self._visits.tracks:
            if track.decision.label and self.settings.strictness > max(
                before.strictness, track.verdict.score
            ):
                track.decision.over, self._pace = True, Pace()

    def relearn_background(self, empty: AnyPicture | None = None) -> None:
        """Take `empty`, a whole frame, for the empty scene; without it, the next frame."""
        self._empty, self._locator = None if empty is None else as_view(empty).image.copy(), None
        for track in self._visits.tracks:  # a stranger that has become part of the scene is there no longer
            track.latest = replace(track.latest, certain=False)

    def views_of(self, id: int) -> list[View]:
        """The views in the window of an object that is in sight, fit for the gallery."""
        return [
            View(*crop) for track in self._visits.tracks if track.id == id for crop in track.evidence.crops
        ]

    def _objects_in(self, photo: View, region: Box) -> tuple[Sighting, ...]:
        part = View(photo.image[region.slices], None if photo.mask is None else photo.mask[region.slices])
        with one_blas_thread():
            seen = look_over(self.model, part)
        judged = [(o, self.model.verdict(o.energies, self.settings.strictness, o.features)) for o in seen]
        named = [(o, verdict) for o, verdict in judged if verdict.label]
        return tuple(
            Sighting(
                id=id, track=id, box=o.box.shifted(region.x, region.y), views=(o.crop.image,), **vars(verdict)
            )
            for id, (o, verdict) in enumerate(named, 1)
        )

    def _time_of_next(self, given: float | None) -> float:
        self._repeats = self._repeats + 1 if given is not None and given == self._given_time else 0
        self._given_time = given
        if self._repeats == STUCK_AFTER:
            log.warning(
                "The frames' time stays at %s s, so they are counted as %d a second.", given, ASSUMED_RATE
            )
        if given is None:
            return (self._result.frame + 1) / ASSUMED_RATE
        return float(given) + (self._repeats / ASSUMED_RATE if self._repeats >= STUCK_AFTER else 0)

    def _region_of(self, image: Image) -> Box:
        if self.settings.roi is None:
            return Box.of(image)
        region = Box(*self.settings.roi).within(Box.of(image))
        if not region.area:
            size = f"{image.shape[1]}×{image.shape[0]}"
            raise UserError(
                f"The region {self.settings.roi} lies outside the {size} picture: choose one in it."
            )
        return region

    def _ignored_in(self, region: Box) -> list[Box]:
        return [Box(*area).within(region).shifted(-region.x, -region.y) for area in self.settings.ignore]

    def _remember_if_empty(self, locator: Locator, image: Image, time: float) -> None:
        """So that the empty scene outlasts a change of region."""
        if abs(time - self._emptied_at) > REMEMBER_EVERY and locator.foreground.is_empty:
            self._empty, self._emptied_at = image.copy(), time

    def _look(self, locator: Locator, picture: Picture, brief: bool) -> Iterable[Event]:
        earlier = [track.latest for track in self._visits.tracks if not track.is_vain(picture.time)]
        seen = locator.look(self.model, picture, earlier, brief)
        return self._visits.update(
            seen, picture.time, self.model, self.settings, lambda before: locator.place_of(before, picture)
        )

    def _events(self, changes: Iterable[Event]) -> tuple[Event, ...]:
        frame, time, (x, y, *_) = self._result.frame, self._result.time, self._region
        return tuple(replace(event, frame=frame, time=time, box=event.box.shifted(x, y)) for event in changes)

    def _sighting(self, track: Track, box: Box) -> Sighting:
        verdict, state = track.verdict, track.decision.state
        return Sighting(
            id=self._visits.id_of(track),
            track=self._visits.number_of(track),
            box=box.shifted(self._region.x, self._region.y),
            state=state,
            best=verdict.best,
            score=verdict.score,
            matches=verdict.matches,
            angle=verdict.angle if state == "known" else None,
            views=tuple(crop.image for crop in track.evidence.crops),
        )


def _as_model(model: Model | str | PathLike[str]) -> Model:
    if isinstance(model, Model):
        return model
    if Path(model).is_dir():
        folder, model = locate(Path(model))
        Builder(GalleryFolder(folder), model, as_settings(None)).catch_up()
    return load_model(model)
