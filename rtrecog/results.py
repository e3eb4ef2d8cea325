"""What recognition reports."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from rtrecog.arrays import Image
from rtrecog.boxes import Box

State = Literal["known", "unknown", "pending"]


class Match(NamedTuple):
    name: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The decision on one set of views."""

    state: State
    best: str
    """The nearest enrolled object, whatever the state."""
    score: float
    """From 0 to 1: how sure it is that this is `best`."""
    matches: tuple[Match, ...] = ()
    """The nearest few objects, `best` first."""
    angle: float | None = None
    """The pose in degrees, for a known object whose views have turntable angles."""

    @property
    def label(self) -> str | None:
        return self.best if self.state == "known" else None

    def to_json(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "label": self.label,
            "best": self.best,
            "score": round(self.score, 3),
            "angle": None if self.angle is None else round(self.angle, 1),
        }


@dataclass(frozen=True, kw_only=True)
class Sighting(Verdict):
    """One object in one frame."""

    id: int
    box: Box
    views: tuple[Image, ...] = ()
    """The square crops in this object's window, oldest first."""

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "box": list(self.box), **super().to_json()}


@dataclass(frozen=True)
class Event:
    """The start or the end of a visit. A stranger's `label` is None."""

    event: Literal["appeared", "left"]
    frame: int
    time: float
    id: int
    label: str | None

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "time": round(self.time, 3)}


@dataclass(frozen=True)
class FrameResult:
    frame: int
    time: float
    objects: tuple[Sighting, ...] = ()
    events: tuple[Event, ...] = ()
    searching: bool = False
    """The scene is too busy to outline objects in, so only enrolled ones are reported."""

    def to_json(self) -> dict[str, Any]:
        objects = [sighting.to_json() for sighting in self.objects]
        return {"frame": self.frame, "time": round(self.time, 3), "objects": objects}
