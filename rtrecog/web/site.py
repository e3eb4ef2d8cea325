"""A station with the parts that the page works through."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rtrecog.arrays import Image
from rtrecog.drawing.overlay import annotate
from rtrecog.drawing.pen import Pen
from rtrecog.enrollment.display import draw_marks
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.results import Sighting
from rtrecog.settings import Settings
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Stop
from rtrecog.sources.recorded import Playback
from rtrecog.station.loop import Station
from rtrecog.station.opening import open_station
from rtrecog.storage.locations import Locations
from rtrecog.storage.objects import StoredObject
from rtrecog.web.catalogue import version_of
from rtrecog.web.controls import Controls
from rtrecog.web.monitor import Monitor, scale_to_fit
from rtrecog.web.sightings import Sightings
from rtrecog.web.teaching import Teaching, lesson_json

PICTURE_SIDE = 960


class Site:
    def __init__(self, station: Station, gallery: Gallery, settings: Settings) -> None:
        self.station, self.gallery = station, gallery
        self.monitor = Monitor(Origin(station.source.name, live=True))
        self.sightings = Sightings(station, gallery.folder)
        self.controls = Controls(station, settings, gallery.folder.root)
        self.teaching = Teaching(station.source)
        self._listed: tuple[str, dict[str, StoredObject]] = "", {}
        self._pen = Pen(settings.outputs.font)
        station.sinks += [self.monitor, self.sightings, self.teaching, self.controls]

    def run(self) -> None:
        with self.monitor:
            self.station.run()

    def state(self) -> dict[str, Any]:
        source, connected, lesson = self.station.source, self.monitor.connected, self.teaching.lesson
        frame, result = self.monitor.latest or (None, None)
        size = frame and {"width": frame.image.shape[1], "height": frame.image.shape[0]}
        return {
            "source": source.name,
            "connected": connected,
            "picture": size and size | {"mirrored": source.mirrored},
            "objects": [_with_matches(seen) for seen in result.objects] if result and connected else [],
            "sightings": self.sightings.to_json(self.objects_by_id()),
            "enrollment": lesson and lesson_json(lesson),
            "settings": self.controls.to_json(),
            "training": self.gallery.busy,
            "gallery_version": version_of(self.gallery),
        }

    def objects_by_id(self) -> dict[str, StoredObject]:
        """Read again only when the gallery has changed, since every viewer asks several times a second."""
        if self._listed[0] != (version := version_of(self.gallery)):
            self._listed = version, {id: o for o in self.gallery.folder.objects() for id in o.identity.ids}
        return self._listed[1]

    def picture(self) -> Image:
        if self.monitor.latest is None:
            raise UserError("There is no picture yet. Check the camera, and try again.")
        frame, result = self.monitor.latest
        scale, mirrored = scale_to_fit(frame.image, PICTURE_SIDE), self.station.source.mirrored
        if lesson := self.teaching.lesson:
            marked = draw_marks(frame.image, lesson.guidance, scale)
            return marked[:, ::-1] if mirrored else marked
        return annotate(frame.image, result, self._pen, scale, mirrored)


@contextmanager
def open_site(spec: str, places: Locations, settings: Settings, stop: Stop) -> Iterator[Site]:
    gallery = Gallery(places.gallery, settings, model=places.model)
    gallery.catch_up()
    describer = gallery.describer  # Missing weights fail now, not at the first capture.
    with open_station(spec, places, settings, stop, Playback(), looped=True, describer=describer) as station:
        yield Site(station, gallery, settings)


def _with_matches(sighting: Sighting) -> dict[str, Any]:
    matches = [{"name": name, "score": round(score, 3)} for name, score in sighting.matches]
    return sighting.to_json() | {"matches": matches}
