"""A fixed camera's empty scene, kept up to date, and the things that stand out from it."""

from dataclasses import dataclass

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers, Mask
from rtrecog.boxes import Box
from rtrecog.outlining.foreground import SMALL, changed_share, exposure_gain, foreground_mask

SMALLEST_OBJECT = 0.003  # shares of the picture
SMALLEST_INTRUDER = 0.01
OVERWHELMED = 0.6
STILL = 0.001
FOLLOWING = 1.0  # seconds for the scene to follow the daylight
RESTING = 0.25  # seconds between examinations of a picture that has not changed
GHOST_LIFE = 0.4  # seconds
SETTLING, FURNITURE_AFTER = 0.5, 10.0  # seconds of stillness
GHOST_EDGES = 0.7  # the picture's edges along a contour over the scene's, under which the thing has gone
FAINTEST_EDGE = 15  # grey levels; the rim of a patch of light is fainter
SHADOW_ROOM = np.ones((17, 17), np.uint8)


@dataclass(frozen=True, eq=False)
class Foreground:
    mask: Mask
    outlines: list[Box]
    """Things that stand free, largest first."""
    intruded: bool
    """Something reaches in from outside the picture, such as an arm or a person; or the camera moves."""
    relearnt: bool = False
    """The scene has just been taken as it is, with whatever objects are in it."""

    def is_clear(self, box: Box) -> bool:
        return not self.relearnt and not self.mask[box.within(Box.of(self.mask)).slices].any()


class Background:
    """Works on a small picture. Whatever stands free stays foreground, however long it is still."""

    def __init__(self, image: Image, time: float) -> None:
        self._scene: Floats = image.astype(np.float32)
        self._previous = image
        self._time = self._moved_at = self._ghostless_at = time
        self._covered = 0.0
        self._latest: Foreground | None = None

    def update(self, image: Image, time: float) -> Foreground:
        if changed_share(image, self._previous) > STILL:
            self._previous, self._moved_at = image, time
        elif self._latest and not self._latest.relearnt and time - self._time < RESTING:
            return self._latest
        self._latest = self._examine(image, time)
        self._time = time
        return self._latest

    def _examine(self, image: Image, time: float) -> Foreground:
        mask = self._mask(image)
        things, intruders, ghosts = self._sorted_regions(image, mask)
        still_for = time - self._moved_at
        if self._covered > OVERWHELMED and still_for > SETTLING:
            self._scene, self._covered = image.astype(np.float32), 0
            return Foreground(np.zeros_like(mask), [], intruded=False, relearnt=True)

        self._follow(image, mask, time)
        if not ghosts:
            self._ghostless_at = time
        elif time - self._ghostless_at > GHOST_LIFE:
            self._absorb(image, ghosts)
        if still_for > FURNITURE_AFTER:
            self._absorb(image, intruders)
        cv2.drawContours(mask, ghosts, -1, 0, cv2.FILLED)
        intruded = sum(map(cv2.contourArea, intruders)) > SMALLEST_INTRUDER * mask.size
        return Foreground(mask, _merged([Box(*cv2.boundingRect(thing)) for thing in things]), intruded)

    def _mask(self, image: Image) -> Mask:
        mask = foreground_mask(image, cv2.convertScaleAbs(self._scene))
        covered = cv2.countNonZero(mask) / mask.size
        if covered > self._covered + 0.03 and (shifted := self._shifted_to(image)) is not None:
            after_bump = foreground_mask(image, cv2.convertScaleAbs(shifted))
            if (less := cv2.countNonZero(after_bump) / mask.size) < 0.7 * covered:
                self._scene, mask, covered = shifted, after_bump, less
        self._covered = covered
        return mask

    def _shifted_to(self, image: Image) -> Image | None:
        """The scene where a bump of the camera would have put it; None if there is no sign of one."""
        now = image.astype(np.float32)
        before, after = (cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in (self._scene, now))
        window = cv2.createHanningWindow(image.shape[1::-1], cv2.CV_32F)
        (across, down), response = cv2.phaseCorrelate(before, after, window)
        if np.hypot(across, down) < 0.3 or response < 0.1:
            return None
        shift = np.array([[1, 0, across], [0, 1, down]])
        # The strip that has come into view is taken from the picture.
        return cv2.warpAffine(self._scene, shift, image.shape[1::-1], now, borderMode=cv2.BORDER_TRANSPARENT)

    def _sorted_regions(self, image: Image, mask: Mask) -> tuple[list[Mask], list[Mask], list[Mask]]:
        """Contours of what stands free, what reaches in, and ghosts: patches of light, and gaps left."""
        things, intruders, ghosts = [], [], []
        inner = Box(1, 1, mask.shape[1] - 2, mask.shape[0] - 2)
        for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
            box = Box(*cv2.boundingRect(contour))
            if box.area < SMALLEST_OBJECT * mask.size:
                continue
            if self._is_ghost(image, contour):
                ghosts.append(contour)
            elif box.within(inner) != box:
                intruders.append(contour)
            else:
                things.append(contour)
        return things, intruders, ghosts

    def _is_ghost(self, image: Image, contour: Mask) -> bool:
        points = contour[:, 0]
        points = points[((points > 0) & (points < np.subtract(image.shape[1::-1], 1))).all(axis=1)]
        if not len(points):
            return False
        now, before = _gradients(image, points), _gradients(self._scene, points)
        return _strength(now) < GHOST_EDGES * _strength(before) or _strength(now - before) < FAINTEST_EDGE

    def _follow(self, image: Image, mask: Mask, time: float) -> None:
        """Take on the exposure everywhere, and slow changes wherever no object or its shadow is."""
        if self._covered < OVERWHELMED:
            gain = exposure_gain(image, self._scene)
            self._scene = cv2.min(cv2.transform(self._scene, np.diag(gain)), (255, 255, 255, 0))
        rate = 1 - np.exp((self._time - time) / FOLLOWING)
        cv2.accumulateWeighted(image, self._scene, rate, cv2.bitwise_not(cv2.dilate(mask, SHADOW_ROOM)))

    def _absorb(self, image: Image, contours: list[Mask]) -> None:
        places = cv2.drawContours(np.zeros(image.shape[:2], np.uint8), contours, -1, 255, cv2.FILLED)
        cv2.accumulateWeighted(image, self._scene, 1, cv2.dilate(places, SMALL, iterations=2))


def _gradients(picture: Image, points: Integers) -> Floats:
    """(2, points, channels): across and down."""
    x, y = points.T
    return np.asarray(picture[[y, y + 1], [x + 1, x]].astype(np.float32) - picture[[y, y - 1], [x - 1, x]])


def _strength(gradients: Floats) -> float:
    """Capped, so that a few strong edges of the clutter do not stand for a whole contour."""
    return float(np.abs(gradients).sum(axis=0).max(axis=1).clip(max=60).mean())


def _merged(boxes: list[Box]) -> list[Box]:
    """An object that matches the scene in places comes in pieces, whose boxes overlap."""
    merged: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.area):
        for index, larger in enumerate(merged):
            if box.within(larger.grown(1.1)).area > 0.3 * box.area:
                merged[index] = larger.joined(box)
                break
        else:
            merged.append(box)
    return merged
