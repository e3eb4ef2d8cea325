"""A station with the parts that the page works through."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rtrecog.arrays import Image
from rtrecog.drawing.overlay import annotate
from rtrecog.drawing.pen import Pen
from rtrecog.enrollment.display import draw_marks
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.outlining.masks import fitted
from rtrecog.results import Sighting
from rtrecog.settings import Settings
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Stop
from rtrecog.sources.recorded import Playback
from rtrecog.station.loop import Station
from rtrecog.station.opening import open_station
from rtrecog.storage.locations import Locations
from rtrecog.web.catalogue import Catalogue
from rtrecog.web.controls import Controls
from rtrecog.web.failures import Json
from rtrecog.web.jobs import Jobs
from rtrecog.web.monitor import NO_PICTURE, Monitor
from rtrecog.web.pictures import PICTURE_SIDE
from rtrecog.web.sightings import Sightings
from rtrecog.web.teaching import Teaching
from rtrecog.web.uploads import Uploads


class Site:
    def __init__(self, station: Station, gallery: Gallery, settings: Settings, jobs: Jobs) -> None:
        self.station, self.gallery, self.jobs = station, gallery, jobs
        self.catalogue = Catalogue(gallery)
        self.monitor = Monitor(Origin(station.source.name, live=True))
        self.sightings = Sightings(station, gallery.folder)
        self.controls = Controls(station, settings, gallery.folder.root)
        self.teaching = Teaching(station.source)
        self._scratch = TemporaryDirectory(prefix="rtrecog-", ignore_cleanup_errors=True)
        self.uploads = Uploads(gallery, jobs, Path(self._scratch.name))
        self._pen = Pen(settings.outputs.font)
        # A frame is shown only once the capture has had it, or it would bear the last one's outline.
        station.sinks += [self.teaching, self.monitor, self.sightings, self.controls]

    def run(self) -> None:
        with self._scratch, self.monitor, self.jobs.working():
            self.station.run()

    def state(self) -> Json:
        source, connected, draft = self.station.source, self.monitor.connected, self.teaching.draft
        frame, result = self.monitor.latest or (None, None)
        size = frame and {"width": frame.image.shape[1], "height": frame.image.shape[0]}
        jobs = [job.to_json() for job in self.jobs.unfinished()]  # First, so the rest is no older than they.
        return {
            "source": source.name,
            "connected": connected,
            "picture": size and size | {"mirrored": source.mirrored},
            "objects": list(map(with_matches, result.objects)) if result and connected else [],
            "sightings": self.sightings.to_json(self.catalogue.by_id()),
            "enrollment": draft and draft.to_json(),
            "settings": self.controls.to_json(),
            "totals": self.station.counter.totals(),
            "jobs": jobs,
            "training": bool(jobs),
            "gallery_version": self.catalogue.version,
        }

    def picture(self, names: bool) -> tuple[Image, tuple[Sighting, ...]]:
        """The newest frame as it is shown, and the objects that are left for the viewer to draw on it."""
        if self.monitor.latest is None:
            raise UserError(NO_PICTURE)
        (frame, result), draft = self.monitor.latest, self.teaching.draft
        scale, mirrored = min(1.0, PICTURE_SIDE / max(frame.image.shape[:2])), self.station.source.mirrored
        if draft and not draft.review:
            image, objects = draw_marks(frame.image, draft.lesson.guidance, scale), tuple[Sighting, ...]()
        elif names:
            return annotate(frame.image, result, self._pen, scale, mirrored), ()
        else:
            image, objects = fitted(frame.image, PICTURE_SIDE), result.objects
        return image[:, ::-1] if mirrored else image, objects if self.monitor.connected else ()


@contextmanager
def open_site(spec: str, places: Locations, settings: Settings, stop: Stop) -> Iterator[Site]:
    jobs = Jobs()
    gallery = Gallery(places.gallery, settings, model=places.model, progress=jobs.progress)
    gallery.catch_up()
    describer = gallery.describer  # Missing weights fail now, not at the first capture.
    with open_station(spec, places, settings, stop, Playback(), looped=True, describer=describer) as station:
        yield Site(station, gallery, settings, jobs)


def with_matches(sighting: Sighting) -> Json:
    matches = [{"name": name, "score": round(score, 3)} for name, score in sighting.matches]
    return sighting.to_json() | {"matches": matches}
