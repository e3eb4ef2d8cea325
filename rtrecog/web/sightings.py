"""The recent visits, each with the views that could teach it to an object."""

import secrets
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from rtrecog.errors import UserError
from rtrecog.results import FrameResult, Sighting
from rtrecog.sinks.sink import EventSink
from rtrecog.sources.frame import Frame
from rtrecog.station.loop import Station
from rtrecog.storage.captures import StoredCapture
from rtrecog.views import View

KEPT_VISITS = 20
GATHER_EVERY = 1.0


@dataclass
class Visit:
    id: int
    label: str | None
    nearest: list[str]
    views: list[View]
    gathered: float
    present: bool = True
    stored: StoredCapture | None = None
    # Random, so that a page left open over a restart cannot mean another visit by it.
    key: str = field(default_factory=lambda: secrets.token_hex(6))
    clock: str = field(default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds"))

    @property
    def taught(self) -> str | None:
        """The object that has this visit's views, until they are removed from it."""
        return self.stored.name if self.stored and self.stored.folder.exists() else None

    def to_json(self) -> dict[str, Any]:
        shown = ("key", "id", "label", "nearest", "clock", "present", "taught")
        return {name: getattr(self, name) for name in shown}


class Sightings(EventSink):
    def __init__(self, station: Station) -> None:
        self._station = station
        self._visits: deque[Visit] = deque(maxlen=KEPT_VISITS)
        self._present: dict[int, Visit] = {}

    def recent(self) -> list[Visit]:
        """Newest first."""
        return [visit for visit in self._visits.copy() if visit.views]

    def find(self, key: str) -> Visit:
        for visit in self.recent():
            if visit.key == key:
                return visit
        raise UserError(f"That sighting is not among the last {KEPT_VISITS}. Show the object again.")

    def write(self, frame: Frame, result: FrameResult) -> None:
        for event in result.events:
            if ended := self._present.pop(event.id, None):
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
        if self._station.recognizer and sighting.state != "pending" and sighting.label == visit.label:
            views = self._station.recognizer.views_of(visit.id)
            visit.gathered, visit.nearest = time, [match.name for match in sighting.matches]
            if len(views) >= len(visit.views):
                visit.views = views
