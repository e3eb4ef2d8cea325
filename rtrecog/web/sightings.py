"""The recent visits, each with the views that could teach it to an object."""

import secrets
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from rtrecog.errors import UserError
from rtrecog.results import FrameResult, Sighting
from rtrecog.sinks.sink import EventSink
from rtrecog.sources.frame import Frame
from rtrecog.station.loop import Station
from rtrecog.storage.folder import GalleryFolder
from rtrecog.views import View
from rtrecog.web.catalogue import Entry
from rtrecog.web.failures import Json

LISTED_VISITS, KEPT_VISITS = 20, 60  # One that has left the list may still be under someone's pointer.
GATHER_EVERY = 1.0


@dataclass
class Visit:
    id: int
    label: str | None
    nearest: list[str]
    """The ids of the objects that it resembles."""
    views: list[View]
    gathered: float
    present: bool = True
    stored: tuple[str, str] | None = None
    """The id of the object that it was taught to, and the key of the capture that it became."""
    # Random, so that a page left open over a restart cannot mean another visit by it.
    key: str = field(default_factory=lambda: secrets.token_hex(6))
    clock: str = field(default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds"))

    def taught(self, objects: Mapping[str, Entry]) -> str | None:
        """The object that has this visit's views, until they are removed from it."""
        id, key = self.stored or ("", "")
        return objects[id].name if id in objects and key in objects[id].capture_keys else None

    def to_json(self, objects: Mapping[str, Entry]) -> Json:
        """With the names that the objects, given by id, have now."""
        nearest = [objects[id] for id in self.nearest if id in objects]
        fields = {name: getattr(self, name) for name in ("key", "id", "label", "clock", "present")}
        names = {"nearest": [o.name for o in nearest], "nearest_ids": [o.id for o in nearest]}
        return fields | names | {"taught": self.taught(objects)}


class Sightings(EventSink):
    def __init__(self, station: Station, gallery: GalleryFolder) -> None:
        self._station, self._gallery = station, gallery
        self._visits: deque[Visit] = deque(maxlen=KEPT_VISITS)
        self._present: dict[int, Visit] = {}

    def find(self, key: str) -> Visit:
        for visit in self._recent():
            if visit.key == key:
                return visit
        raise UserError(f"That sighting is not among the last {KEPT_VISITS}. Show the object again.")

    def to_json(self, objects: Mapping[str, Entry]) -> list[Json]:
        return [visit.to_json(objects) for visit in self._recent()[:LISTED_VISITS]]

    def _recent(self) -> list[Visit]:
        """Newest first."""
        return [visit for visit in self._visits.copy() if visit.views]

    def write(self, frame: Frame, result: FrameResult) -> None:
        for event in result.events:
            if event.event == "left" and (ended := self._present.pop(event.id, None)):
                ended.present = False
            if event.event == "appeared":
                self._present[event.id] = Visit(event.id, event.label, [], [], frame.time - 2 * GATHER_EVERY)
                self._visits.appendleft(self._present[event.id])
        for sighting in result.objects:
            visit = self._present.get(sighting.id)
            if visit and frame.time - visit.gathered >= GATHER_EVERY:
                self._gather(visit, sighting, frame.time)

    def _gather(self, visit: Visit, sighting: Sighting, time: float) -> None:
        """The recogniser forgets a visit's views when it ends, so they are taken while it lasts."""
        if sighting.state != "pending" and sighting.label == visit.label:
            views = self._station.recognizer.views_of(visit.id)
            visit.nearest = [self._gallery.home_of(name).id for name, _ in sighting.matches]
            visit.gathered = time
            if len(views) >= len(visit.views):
                visit.views = views
