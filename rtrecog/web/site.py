"""A station with the parts that the page works through."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from rtrecog.arrays import Image
from rtrecog.drawing.overlay import annotate
from rtrecog.drawing.pen import Pen
from rtrecog.enrollment.display import draw_marks
from rtrecog.errors import UserError
from rtrecog.results import Sighting
from rtrecog.settings import Settings
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Stop
from rtrecog.sources.opening import open_source
from rtrecog.sources.source import Source
from rtrecog.station.loop import Station
from rtrecog.station.model_file import ModelFile
from rtrecog.storage.locations import Locations
from rtrecog.web.controls import Controls
from rtrecog.web.library import Library
from rtrecog.web.monitor import Monitor, scale_to_fit
from rtrecog.web.replay import Replay
from rtrecog.web.sightings import Sightings
from rtrecog.web.teaching import Teaching

PICTURE_SIDE = 960


class Site:
    def __init__(self, station: Station, library: Library, settings: Settings) -> None:
        self.station, self.library = station, library
        self.monitor = Monitor(Origin(station.source.name, live=True))
        self.sightings = Sightings(station)
        self.controls = Controls(station, settings, library.gallery.root)
        self.teaching = Teaching(station.source)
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
            "sightings": [visit.to_json() for visit in self.sightings.recent()],
            "enrollment": lesson and lesson.to_json(),
            "settings": self.controls.to_json(),
            "training": self.library.training,
            "gallery_version": self.library.version,
        }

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
    library = Library(places, settings)
    reopen = partial(open_source, spec, settings.camera)
    source: Source = reopen()
    with source if source.live else Replay(source, reopen) as source:
        station = Station(source, None, model_file=ModelFile(places.model), stop=stop)
        yield Site(station, library, settings)


def _with_matches(sighting: Sighting) -> dict[str, Any]:
    matches = [{"name": name, "score": round(score, 3)} for name, score in sighting.matches]
    return sighting.to_json() | {"matches": matches}
