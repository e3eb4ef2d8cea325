"""Seeing a full turn in the pictures alone.

The looks of a turning object trace a path. A look is added to it only when it is new, so speed and
pauses do not matter, and a reversal walks back along it. The turn is full when the path runs into its
own earlier part and follows it for a while: a back that merely resembles the front does not.
"""

from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image
from rtrecog.boxes import Box
from rtrecog.features.crops import cut

SIDE = 32
STEP = 2.0  # root mean square grey levels that make a look new
SAME = 0.55  # of a step: how far from the path a look may lie and still be on it
FEWEST_STEPS, MOST_FRAMES = 10, 10_000
OVERLAP = 0.06  # of a turn, seen twice, before it is believed
TYPICAL_TURN = 12  # the length of a path, in its own diameters
PAUSE = 3.0  # seconds without a step


class Step(NamedTuple):
    look: Floats
    aspect: float
    """The width of the silhouette over its height."""


class TurnMeter:
    def __init__(self) -> None:
        self.period: float | None = None
        """The seconds of turning that one turn takes, once it has been seen."""
        self.last_moved = 0.0
        self.nothing_new = 0.0
        """The seconds in sight since the last new look, less any pause of an object whose sides differ."""
        self._path: list[Step] = []
        self._delays: list[float] = []  # from the step before
        self._seen: list[tuple[float, Floats, Step]] = []  # each frame's time, look and nearest step
        self._at = 0
        self._left_end = 0.0
        self._laps: list[tuple[int, float]] = []  # the latest steps, and where they fell on the earlier path
        self._place: Box | None = None
        self._length = self._diameter = 0.0

    @property
    def progress(self) -> float:
        """A guess at the share of the turn that has been seen, until it is known to be 1."""
        if self.period:
            return 1.0
        return float(0.9 * np.tanh(self._length / max(self._diameter, 5 * STEP) / TYPICAL_TURN))

    def angle_at(self, time: float) -> float | None:
        """Degrees from the start of the path, taking the speed as even while the object moves."""
        if self.period is None:
            return None
        _, look, step = min(self._seen, key=lambda seen: abs(seen[0] - time))
        index = next(index for index, known in enumerate(self._path) if known is step)
        clock = self._clock()
        seconds = np.interp(self._project(look, index)[0], np.arange(len(clock)), clock)
        return round(float(360 * seconds / self.period % 360), 1) % 360

    def see(self, image: Image, box: Box, time: float) -> None:
        """`box` is round the object."""
        if self.period or len(self._seen) >= MOST_FRAMES:
            return
        step = Step(self._look(image, box), box.width / box.height)
        if self._path:
            self._move(step, time)
        else:
            self._path, self._delays, self._left_end, self.last_moved = [step], [0.0], time, time
        self._seen.append((time, step.look, self._path[self._at]))

    def _move(self, step: Step, time: float) -> None:
        gaps = np.linalg.norm(np.stack([known.look for known in self._path]) - step.look, axis=1)
        self._count_sameness(gaps, time)
        known = self._at if gaps[self._at] < STEP else self._retraced(gaps)
        if known == self._at:
            return
        self.last_moved = time
        if known is None:
            self._extend(step, gaps, time)
        else:
            self._at = known
            self._left_end = time if known in (0, len(self._path) - 1) else self._left_end

    def _count_sameness(self, gaps: Floats, time: float) -> None:
        if gaps.min() >= STEP:
            self.nothing_new = 0.0
        elif time - self.last_moved < PAUSE or self._diameter < 3 * STEP:
            self.nothing_new += min(time - self._seen[-1][0], 0.5)

    def _look(self, image: Image, box: Box) -> Floats:
        """A fixed place, wide enough for an object off centre. Distances come out in grey levels."""
        side = max(box.width, box.height)
        self._place = self._place or Box.around(box.centre, 1.6 * side, 1.3 * side).within(Box.of(image))
        look = cv2.GaussianBlur(cut(image, self._place, (SIDE, SIDE)).astype(np.float32), (3, 3), 0)
        return np.asarray(look.ravel() * (128 / (look.mean() + 20)) / np.sqrt(look.size), np.float32)

    def _retraced(self, gaps: Floats) -> int | None:
        """The nearby step that the object has gone back or on to, if there is one."""
        first = max(0, self._at - 4)
        nearest = first + int(gaps[first : self._at + 5].argmin())
        at_end = self._at in (0, len(self._path) - 1)
        if nearest == self._at and at_end:
            return None
        return nearest if gaps[nearest] < max(STEP, 0.8 * self._stride(nearest)) else None

    def _stride(self, index: int) -> float:
        looks = np.stack([step.look for step in self._path[max(0, index - 1) : index + 2]])
        return float(np.linalg.norm(np.diff(looks, axis=0), axis=1).max(initial=0))

    def _extend(self, step: Step, gaps: Floats, time: float) -> None:
        if 2 * self._at < len(self._path) - 1:  # it has turned back past the start
            self._path.reverse()
            self._delays[1:], self._laps, gaps = self._delays[:0:-1], [], gaps[::-1]
        self._path.append(step)
        self._delays.append(time - self._left_end)
        self._at, self._left_end = len(self._path) - 1, time
        self._length, self._diameter = self._length + gaps[-1], max(self._diameter, gaps.max())
        self._close(gaps)

    def _close(self, gaps: Floats) -> None:
        place = self._on_earlier_path(gaps)
        follows = place is not None and self._laps and self._laps[-1][1] < place
        if not follows:
            self._laps = []
        if place is None:
            return
        self._laps.append((self._at, place))
        clock = self._clock()
        (first, start), now = self._laps[0], clock[self._at]
        lap = clock[first] - np.interp(start, np.arange(len(clock)), clock)
        if len(self._laps) >= 3 and now - clock[first] >= OVERLAP * lap > 0:
            loop = slice(round(start), first)
            repeats = _repeats_per_turn(clock[loop] / lap, [step.aspect for step in self._path[loop]])
            if repeats and clock[-1] >= repeats * lap:
                self.period = float(repeats * lap)

    def _on_earlier_path(self, gaps: Floats) -> float | None:
        """Where the newest step falls on the path before its farthest excursion, in steps from the start."""
        farthest_since = np.maximum.accumulate(gaps[::-1])[::-1]
        earlier = np.flatnonzero((gaps < 0.4 * farthest_since)[:-FEWEST_STEPS])
        earlier = earlier[farthest_since[earlier] > 3 * STEP]
        if not len(earlier):
            return None
        nearest = int(earlier[gaps[earlier].argmin()])
        if self._laps:  # keep to the same lap
            ahead = earlier[np.abs(earlier - self._laps[-1][1]) <= 5]
            nearest = int(ahead[gaps[ahead].argmin()]) if len(ahead) else nearest
        place, miss = self._project(self._path[-1].look, nearest)
        return place if miss < SAME * max(self._stride(nearest), 1.5 * STEP) else None

    def _project(self, look: Floats, index: int) -> tuple[float, float]:
        """The place on the path beside that step which is nearest to the look, and its distance."""
        places = []
        for start in range(max(0, index - 1), min(index + 1, len(self._path) - 1)):
            stride, offset = (
                self._path[start + 1].look - self._path[start].look,
                look - self._path[start].look,
            )
            along = float(np.clip(offset @ stride / (stride @ stride + 1e-6), 0, 1))
            places.append((start + along, float(np.linalg.norm(offset - along * stride))))
        return min(places, key=lambda place: place[1])

    def _clock(self) -> Floats:
        """The seconds of turning up to each step; pauses do not count."""
        delays = np.array(self._delays)
        return np.cumsum(np.where(delays > 5 * np.percentile(delays, 90), np.median(delays), delays))


def _repeats_per_turn(phases: Floats, aspects: list[float]) -> int | None:
    """How many of these loops make a turn, or None if that cannot be told.

    Seen from behind, any silhouette is as wide as from the front. So over a true turn its shape goes
    through the same changes twice, and a loop in which it does so once is only a part of a turn.
    """
    shape = np.interp(np.arange(24) / 24, phases, np.log(aspects), period=1)
    unlike, alike = np.std(shape[:12] - shape[12:]) / 2, np.std(shape[:12] + shape[12:]) / 2
    if unlike < 0.04 or unlike < 1.2 * alike:
        return 1
    return 2 if np.ptp(shape) > np.log(1.45) else None  # a square's outline varies by √2 at most
