"""A turn made in equal steps, by a motor or by a person who presses a key after each."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

from rtrecog.arrays import Image, Mask
from rtrecog.enrollment.choosing import Shot, thumbnail
from rtrecog.enrollment.takes import Angles
from rtrecog.features.crops import place_in
from rtrecog.threads import in_background
from rtrecog.views import Capture

type Turn = Callable[[float], None]
"""Turns the platter by so many degrees, and returns once it has stopped."""


class SteppedTake:
    def __init__(
        self,
        steps: int,
        settle: float,
        turn: Turn | None,
        outline: Callable[[Sequence[Shot], Angles], Capture],
    ) -> None:
        self.thumbnails: list[Image] = []
        self.degrees = 360 / steps
        self._outline, self._steps, self._settle, self._turn = outline, steps, settle, turn
        self._shots: list[Shot] = []
        self._moving: Future[None] | None = None
        self._stopped: float | None = None

    @property
    def coverage(self) -> float:
        return len(self._shots) / self._steps

    @property
    def text(self) -> str:
        place = f"view {min(len(self._shots) + 1, self._steps)} of {self._steps}"
        if self._turn or not self._moving or self._moving.done():
            return f"Capturing {place}."
        return f"Turn the object by {self.degrees:.3g}°, then press space for {place}."

    def advance(self) -> None:
        """The person has made the step."""
        if not self._turn and self._moving and not self._moving.done():
            self._moving.set_result(None)

    def add(self, image: Image, time: float, mask: Mask) -> None:
        if self._moving and not self._moving.done():
            return
        if self._moving:
            self._moving.result()  # raises what went wrong with the motor
        self._stopped = time if self._stopped is None else self._stopped
        if time - self._stopped >= self._settle:
            self._shots.append(Shot(image, time, mask))
            self.thumbnails.append(thumbnail(image, place_in(image, mask)))
            self._moving, self._stopped = self._step() if self.coverage < 1 else Future(), None

    def shots(self) -> list[Shot]:
        return list(self._shots)

    def finish(self) -> Capture:
        angles = [round(index * self.degrees, 2) for index in range(len(self._shots))]
        return self._outline(self._shots, angles)

    def _step(self) -> Future[None]:
        if self._turn is None:
            return Future()
        return in_background(partial(self._turn, self.degrees))  # so that the preview goes on meanwhile
