"""The state of a station as retained MQTT topics: what is there, how many came, and the last picture."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import quote

import cv2

from rtrecog.drawing.overlay import annotate
from rtrecog.drawing.pen import Pen
from rtrecog.results import STRANGERS, FrameResult
from rtrecog.sinks.home_assistant import Discovery, Entity
from rtrecog.sinks.mqtt import Broker
from rtrecog.sinks.sink import EventSink
from rtrecog.sources.frame import Frame
from rtrecog.status import Status

PICTURE_SIDE = 960
Group = Literal["objects", "zones", "lines"]
READINGS: dict[Group, tuple[str, ...]] = {
    "objects": ("present", "count", "total"),
    "zones": ("present", "count", "total"),
    "lines": ("forward", "backward"),
}


class Subject(NamedTuple):
    """An object, a zone or a line. Strangers together are one more object."""

    group: Group
    name: str
    id: str
    topic: str


class Board(EventSink):
    def __init__(self, broker: Broker, pen: Pen, discovery: Discovery | None = None) -> None:
        self._broker, self._pen, self._discovery = broker, pen, discovery
        self._status: Status | None = None
        self._subjects: list[Subject] = []
        self._announced: dict[str, str] = {}
        self._present = Counter[tuple[Group, str]]()
        self._picture = b""
        # Each last level is spelt out, since another station's topic may lie under this one's.
        self._own = [f"{broker.topic}/{group}/+/{last}" for group in READINGS for last in READINGS[group]]
        self._own += [discovery.pattern] if discovery else []

    def note(self, status: Status) -> None:
        before, self._status = self._status, status
        if before is None or (before.objects, before.places) != (status.objects, status.places):
            self._subjects = list(self._subjects_of(status))
            self._announced = self._discovery.messages(self._entities()) if self._discovery else {}
        self._publish(status)
        self._broker.set_available(status.available)

    def write(self, frame: Frame, result: FrameResult) -> None:
        if not result.events or self._status is None:
            return
        for event in result.events:
            step = {"appeared": 1, "entered": 1, "left": -1, "exited": -1, "crossed": 0}[event.event]
            self._present[("zones", event.zone) if event.zone else ("objects", event.label or STRANGERS)] += (
                step
            )
        scale = min(1.0, PICTURE_SIDE / max(frame.image.shape))
        picture = annotate(frame.image, result, self._pen, scale, status=self._status)
        self._picture = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
        self._publish(self._status)

    def _publish(self, status: Status) -> None:
        """The picture comes first, so that it is there for whatever a change sets off."""
        topic = self._broker.topic
        picture = {f"{topic}/picture": self._picture} if self._picture else {}
        readings = {
            f"{subject.topic}/{last}": str(value)
            for subject in self._subjects
            for last, value in zip(READINGS[subject.group], self._read(subject, status), strict=True)
        }
        totals = {f"{topic}/totals": json.dumps(status.totals)}
        self._broker.retain({**self._announced, **picture, **readings, **totals}, self._own)

    def _read(self, subject: Subject, status: Status) -> tuple[object, ...]:
        name, totals = subject.name, status.totals
        if subject.group == "lines":
            return tuple(sum(counts.values()) for counts in totals["lines"][name].values())
        count = self._present[subject.group, name]
        total = (
            sum(totals["zones"][name].values()) if subject.group == "zones" else totals["visits"].get(name, 0)
        )
        return "ON" if count else "OFF", count, total

    def _subjects_of(self, status: Status) -> Iterator[Subject]:
        def subject(group: Group, name: str, id: str) -> Subject:
            return Subject(group, name, id, f"{self._broker.topic}/{group}/{_as_level(name)}")

        yield from (subject("objects", name, id) for name, id in status.objects.items())
        yield Subject("objects", STRANGERS, "", f"{self._broker.topic}/unknown")
        yield from (subject("zones", name, name) for name in status.places.zones)
        yield from (subject("lines", name, name) for name in status.places.lines)

    def _entities(self) -> Iterator[Entity]:
        yield Entity("picture", "picture", "Last event", f"{self._broker.topic}/picture")
        for group, name, id, topic in self._subjects:
            title = f"{name} zone" if group == "zones" else name or "Unknown object"
            for last in READINGS[group]:
                # The strangers' total falls when one gets a name, which must not pass for a restart.
                kind = "count" if (name, last) == (STRANGERS, "total") else last
                yield Entity(kind, f"{group}/{id}/{last}", f"{title} {last}", f"{topic}/{last}")


def _as_level(name: str) -> str:
    """Escaped as in a URL, but only what would split a topic, act as a wildcard, or upset a broker."""
    return "".join(c if c.isprintable() and c not in "/+#%" else quote(c, safe="") for c in name)
