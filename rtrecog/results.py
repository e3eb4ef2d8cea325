"""What recognition reports."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from rtrecog.arrays import Image
from rtrecog.boxes import Box

if TYPE_CHECKING:
    from PIL.Image import Image as Photo

State = Literal["known", "unknown", "pending"]
Direction = Literal["forward", "backward"]
NOWHERE = Box(0, 0, 0, 0)
STRANGERS = ""
"""Stands for unknown things among names, since no object can be called that."""


class Match(NamedTuple):
    name: str
    score: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Verdict:
    """The decision on one set of views. `label` is the name, or None for something unknown."""

    state: State
    best: str
    """The nearest enrolled object, whatever the state; empty if none is enrolled."""
    score: float
    """From 0 to 1: how sure it is that this is `best`."""
    matches: tuple[Match, ...] = ()
    """The nearest few objects, `best` first."""
    angle: float | None = None
    """The pose in degrees, for a known object whose views have turntable angles."""

    @property
    def label(self) -> str | None:
        return self.best if self.state == "known" else None

    def __repr__(self) -> str:
        return f"<{self._brief()}>"

    def _brief(self) -> str:
        return f"{self.label or f'{self.state}, nearest {self.best}'} {self.score:.2f}"

    def to_json(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "label": self.label,
            "best": self.best or None,
            "score": round(self.score, 3),
            "angle": None if self.angle is None else round(self.angle, 1),
        }


@dataclass(frozen=True, kw_only=True, repr=False)
class Sighting(Verdict):
    """One object in one frame or photo: a verdict, and where."""

    id: int
    """The same throughout a visit."""
    box: Box
    """x, y, width and height, in the picture's pixels."""
    track: int = 0
    """The same while the thing stays in view, also when a stranger gets a name and so a new `id`."""
    views: tuple[Image, ...] = field(default=(), compare=False)
    """The square crops in this object's window, oldest first."""

    def _brief(self) -> str:
        return f"{super()._brief()} at {tuple(self.box)}"

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "box": list(self.box), **super().to_json(), "track": self.track}


@dataclass(frozen=True)
class Event:
    """A visit's start or end, or its passing a station's zone or line. A stranger's `label` is None."""

    event: Literal["appeared", "left", "entered", "exited", "crossed"]
    frame: int
    time: float
    id: int
    label: str | None
    track: int = 0
    score: float = 0.0
    box: Box = NOWHERE
    """Where it is, or was last seen."""
    duration: float | None = None
    """Of a visit that has ended: the seconds from its `appeared` until it was last seen."""
    zone: str | None = None
    line: str | None = None
    direction: Direction | None = None

    def to_json(self) -> dict[str, Any]:
        rounded = {key: round(value, 3) for key, value in vars(self).items() if isinstance(value, float)}
        unused = [key for key in ("zone", "line", "direction") if getattr(self, key) is None]
        fields = {key: value for key, value in vars(self).items() if key not in unused}
        return fields | rounded | {"box": list(self.box)}


class Totals(TypedDict):
    """How many there were of each name. `STRANGERS` is one of the names."""

    visits: dict[str, int]
    zones: dict[str, dict[str, int]]
    lines: dict[str, dict[Direction, dict[str, int]]]


@dataclass(frozen=True)
class FrameResult:
    """What one frame or photo shows. Results compare by their fields, and show themselves in a notebook."""

    frame: int
    time: float
    """In seconds."""
    objects: tuple[Sighting, ...] = ()
    events: tuple[Event, ...] = ()
    searching: bool = False
    """The scene is too busy to outline objects in, so only enrolled ones are reported."""
    image: Image | None = field(default=None, compare=False, repr=False)
    """The picture itself, not a copy."""

    def plot(self) -> Photo:
        """The picture with a box and a name on each object, as a PIL image: `show` it, or `save` it."""
        from PIL.Image import fromarray

        from rtrecog.drawing.overlay import annotate
        from rtrecog.drawing.pen import Pen

        if self.image is None:
            raise ValueError("This result holds no picture to draw on.")
        return fromarray(annotate(self.image, self, Pen())[..., ::-1])

    def _repr_jpeg_(self) -> bytes | None:
        return None if self.image is None else self.plot()._repr_jpeg_()

    def to_json(self) -> dict[str, Any]:
        objects = [sighting.to_json() for sighting in self.objects]
        return {"frame": self.frame, "time": round(self.time, 3), "objects": objects}
