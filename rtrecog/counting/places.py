"""When a box has entered a zone or crossed a line. Going back takes more than a tremble."""

from math import hypot
from typing import Literal, NamedTuple

from rtrecog.boxes import Box
from rtrecog.results import Direction

MARGIN = 0.25  # of a box's own size: how far its centre must be past a line, or out of a zone
LASTING = 0.25  # seconds for which it must have gone back, since a box can leap for a frame or two


class Passage(NamedTuple):
    event: Literal["entered", "exited", "crossed"]
    zone: str | None = None
    line: str | None = None
    direction: Direction | None = None


class Watch:
    def __init__(self, name: str) -> None:
        self._name = name
        self.back_since: float | None = None

    def _lasts(self, back: bool, time: float) -> bool:
        since = time if self.back_since is None else self.back_since
        lasted = back and time - since >= LASTING
        self.back_since = since if back and not lasted else None
        return lasted


class ZoneWatch(Watch):
    """Follows one thing in and out of one zone."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.inside = False

    def follow(self, box: Box, time: float, zone: Box) -> Passage | None:
        margin = MARGIN if self.inside else 0
        (x, y), (middle_x, middle_y) = box.centre, zone.centre
        inside = (
            abs(x - middle_x) <= zone.width / 2 + margin * box.width
            and abs(y - middle_y) <= zone.height / 2 + margin * box.height
        )
        if not (self._lasts(not inside, time) if self.inside else inside):
            return None
        self.inside = inside
        return Passage("entered" if inside else "exited", self._name)


class LineWatch(Watch):
    """Follows one thing to and fro over one line, from where it is first seen."""

    def __init__(self, name: str, ends: tuple[int, int, int, int], box: Box) -> None:
        super().__init__(name)
        self.ends = ends
        self._length = hypot(ends[2] - ends[0], ends[3] - ends[1])
        self._heading = (ends[2] - ends[0]) / self._length, (ends[3] - ends[1]) / self._length
        self._along, self._ahead = self._position(box)
        self._is_ahead = self._ahead > 0
        self._between_ends = self._has_crossed = False

    def follow(self, box: Box, time: float) -> Passage | None:
        along, ahead = self._position(box)
        if (ahead > 0) != (self._ahead > 0):
            met_at = along + (self._along - along) * ahead / (ahead - self._ahead)
            self._between_ends = 0 <= met_at <= self._length
        self._along, self._ahead = along, ahead
        breadth = abs(self._heading[1]) * box.width + abs(self._heading[0]) * box.height
        over = (ahead > 0) != self._is_ahead and abs(ahead) >= MARGIN * breadth
        if not (self._lasts(over, time) if self._has_crossed else over):
            return None
        self._is_ahead, self._has_crossed = ahead > 0, True
        direction: Direction = "forward" if self._is_ahead else "backward"
        return Passage("crossed", None, self._name, direction) if self._between_ends else None

    def _position(self, box: Box) -> tuple[float, float]:
        """Of its centre: how far along the line, and how far to the forward side of it."""
        x, y = box.centre[0] - self.ends[0], box.centre[1] - self.ends[1]
        return x * self._heading[0] + y * self._heading[1], x * self._heading[1] - y * self._heading[0]
