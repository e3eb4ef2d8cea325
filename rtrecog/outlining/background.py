"""A fixed camera's empty scene, kept up to date, and the things that stand out from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.outlining.foreground import NOISE, SMALL, difference, differing, exposure_gain, filled_in
from rtrecog.outlining.ghosts import best_fit, kind_of
from rtrecog.outlining.masks import as_mask, share
from rtrecog.outlining.outlines import Outline

SMALLEST_OBJECT = 0.003  # shares of the picture
SMALLEST_INTRUDER, LARGEST_AT_EDGE = 0.01, 0.2
MUDDLED, OVERWHELMED = 0.35, 0.6  # beyond the first, what is in front may have been taken for the scene
STILL = 0.001
OF_THE_SCENE = 0.8  # correlation
FOLLOWING = 1.0  # seconds for the scene to follow the daylight
RESTING = 0.5  # seconds between examinations of a picture that has not changed
GHOST_LIFE = 0.4  # seconds
SETTLING, PUT_DOWN_AFTER, FURNITURE_AFTER = 0.5, 1.5, 10.0  # seconds of stillness
DARK, DIMMED = 20, 0.25  # a mean grey level, and that as a share of the scene's brightest
SHADOW_ROOM = np.ones((17, 17), np.uint8)


@dataclass(frozen=True, eq=False)
class Foreground:
    mask: Mask
    change: Mask
    """By how many grey levels each pixel differs from the scene; 0 where it is noise or light alone."""
    things: list[Outline] = field(default_factory=list)
    """What stands free, or lies still across the picture's edge; the largest first."""
    intruders: list[Outline] = field(default_factory=list)
    """An arm, a person, a thing on its way in or out, or all that a moving camera sees."""
    relearnt: bool = False
    """The scene has just been taken as it is, with whatever objects are in it."""
    dark: bool = False

    @classmethod
    def none(cls, image: Image, relearnt: bool = False, dark: bool = False) -> Foreground:
        blank = np.zeros(image.shape[:2], np.uint8)
        return cls(blank, blank, relearnt=relearnt, dark=dark)

    @property
    def intruded(self) -> bool:
        return sum(one.area for one in self.intruders) > SMALLEST_INTRUDER * self.mask.size

    @property
    def is_empty(self) -> bool:
        return not (self.things or self.intruders or self.dark)

    def is_clear(self, box: Box) -> bool:
        """Its rim does not count, since a neighbour may reach into that."""
        inner = self.mask[box.grown(0.7).within(Box.of(self.mask)).slices]
        return (
            not self.relearnt and cv2.countNonZero(inner) <= 0.05 * inner.size and share(self.mask) < MUDDLED
        )

    def contrast(self, place: Outline) -> float:
        """The median change there."""
        changes = np.sort(self.change[place.box.slices][place.mask > 0], kind="stable")
        return float(changes[len(changes) // 2]) if len(changes) else 0


class Background:
    """Works on a small picture. Whatever stands free stays foreground, however long it is still."""

    def __init__(self, image: Image, time: float, ignored: Sequence[Box] = ()) -> None:
        self._scene: Floats = image.astype(np.float32)
        self._watched = np.full(image.shape[:2], 255, np.uint8)
        for area in ignored:
            self._watched[area.slices] = 0
        self._edge = cv2.bitwise_not(cv2.erode(self._watched, SMALL, borderValue=0))
        self._previous, self._brightest = image, 0.0
        self._time = self._moved_at = self._ghostless_at = time
        self._stirred_at = np.full(image.shape[:2], time)
        self._covered = 0.0
        self.foreground = Foreground.none(image)
        """Of the latest picture."""

    def update(self, image: Image, time: float) -> Foreground:
        moved = as_mask(difference(image, self._previous) > NOISE) & self._watched
        if share(moved) > STILL:
            self._previous, self._moved_at = image, time
            self._stirred_at[moved > 0] = time
        elif not self.foreground.relearnt and time - self._time < RESTING:
            return self.foreground
        self.foreground = (
            Foreground.none(image, dark=True) if self._is_dark(image) else self._examine(image, time)
        )
        self._time = time
        return self.foreground

    def has(self, image: Image, box: Box) -> bool:
        """Whether that part of the picture is a part of the scene, which may have swayed."""
        return box.area > 0 and best_fit(image, self._scene, box) > OF_THE_SCENE

    def _is_dark(self, image: Image) -> bool:
        """A black backdrop is not: only a picture that has been far brighter."""
        brightness = sum(cv2.mean(image)) / 3
        self._brightest = max(self._brightest, sum(cv2.mean(self._scene)) / 3)
        return brightness < min(DARK, DIMMED * self._brightest) and image[::2, ::2].max() < 3 * DARK

    def _examine(self, image: Image, time: float) -> Foreground:
        differs, mask = self._masks(image)
        still_for = time - self._moved_at
        if self._covered > OVERWHELMED and still_for > SETTLING:
            self._scene, self._covered = image.astype(np.float32), 0
            return Foreground.none(image, relearnt=True)

        things, intruders, ghosts = self._sorted_regions(image, mask, time)
        self._follow(image, mask, time)
        if not ghosts:
            self._ghostless_at = time
        elif time - self._ghostless_at > GHOST_LIFE:
            self._absorb(image, ghosts)
        if still_for > FURNITURE_AFTER:
            self._absorb(image, intruders)
        for ghost in ghosts:
            mask[ghost.box.slices] &= ~ghost.mask
        return Foreground(
            mask, difference(image, cv2.convertScaleAbs(self._scene)) & differs, _merged(things), intruders
        )

    def _masks(self, image: Image) -> tuple[Mask, Mask]:
        differs = differing(image, cv2.convertScaleAbs(self._scene)) & self._watched
        covered = share(mask := filled_in(differs))
        if covered > self._covered + 0.03 and (shifted := self._shifted_to(image)) is not None:
            after_bump = differing(image, cv2.convertScaleAbs(shifted)) & self._watched
            if (less := share(filled := filled_in(after_bump))) < 0.7 * covered:
                self._scene, differs, mask, covered = shifted, after_bump, filled, less
        self._covered = covered
        return differs, mask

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

    def _sorted_regions(
        self, image: Image, mask: Mask, time: float
    ) -> tuple[list[Outline], list[Outline], list[Outline]]:
        """Things, intruders and ghosts."""
        things, intruders, ghosts = [], [], []
        for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
            box = Box(*cv2.boundingRect(contour))
            if box.area < SMALLEST_OBJECT * mask.size:
                continue
            blank = np.zeros((box.height, box.width), np.uint8)
            outline = Outline(box, cv2.drawContours(blank, [contour], 0, 255, -1, offset=(-box.x, -box.y)))
            at_edge = bool((self._edge[box.slices] & outline.mask).any())
            still = self._is_still(outline, time - SETTLING)
            kind = kind_of(image, self._scene, contour, reaching_in=at_edge and not still)
            if kind == "ghost" or (kind == "stir" and still):
                ghosts.append(outline)
            elif kind == "stir" or (at_edge and not self._is_put_down(outline, time)):
                intruders.append(outline)
            else:
                things.append(outline)
        return things, intruders, ghosts

    def _is_put_down(self, outline: Outline, time: float) -> bool:
        small = outline.box.area <= LARGEST_AT_EDGE * self._watched.size
        return small and self._is_still(outline, time - PUT_DOWN_AFTER)

    def _is_still(self, outline: Outline, since: float) -> bool:
        return share(self._stirred_at[outline.box.slices][outline.mask > 0] > since) < 0.02

    def _follow(self, image: Image, mask: Mask, time: float) -> None:
        """Take on the exposure everywhere, and slow changes wherever no object or its shadow is."""
        if self._covered < OVERWHELMED:
            gain = exposure_gain(image, self._scene)
            self._scene = cv2.min(cv2.transform(self._scene, np.diag(gain)), (255, 255, 255, 0))
        rate = 1 - np.exp((self._time - time) / FOLLOWING)
        cv2.accumulateWeighted(image, self._scene, rate, cv2.bitwise_not(cv2.dilate(mask, SHADOW_ROOM)))

    def _absorb(self, image: Image, outlines: list[Outline]) -> None:
        for outline in outlines:
            place = cv2.dilate(outline.within(Box.of(image)), SMALL, iterations=2)
            cv2.accumulateWeighted(image, self._scene, 1, place)


def _merged(outlines: list[Outline]) -> list[Outline]:
    """An object that matches the scene in places comes in pieces, whose boxes overlap."""
    merged: list[Outline] = []
    for outline in sorted(outlines, key=lambda outline: -outline.box.area):
        for index, larger in enumerate(merged):
            if outline.box.within(larger.box.grown(1.1)).area > 0.3 * outline.box.area:
                merged[index] = larger.joined(outline)
                break
        else:
            merged.append(outline)
    return merged
