"""The outlines of things in a small picture, and ways to divide one that holds several things."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import sqrt
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Integers, Mask, unit
from rtrecog.boxes import Box
from rtrecog.outlining.foreground import SMALL
from rtrecog.outlining.masks import as_mask, box_of

SMALLEST_PART = 0.2  # of the thing that it is divided from
FEWEST_PIXELS = 40
OTHER_SHAPE = 4  # pixels that differ, to each along a side: about one all round
SLACK = 2  # pixels by which a thing may have outgrown its last outline
SHALLOWEST_NOTCH, NOTCHES = 1.0, 4


class Outline(NamedTuple):
    box: Box
    mask: Mask
    """Of the box."""

    @classmethod
    def of(cls, mask: Mask, place: Box) -> Outline:
        """What a mask of that place covers."""
        box = box_of(mask)
        return cls(box.shifted(place.x, place.y), mask[box.slices])

    @property
    def area(self) -> int:
        return cv2.countNonZero(self.mask)

    def within(self, place: Box) -> Mask:
        """As a mask of that place."""
        mask, shared = np.zeros((place.height, place.width), np.uint8), self.box.within(place)
        if shared.area:
            own = shared.shifted(-self.box.x, -self.box.y)
            mask[shared.shifted(-place.x, -place.y).slices] = self.mask[own.slices]
        return mask

    def holds(self, other: Outline) -> float:
        """The share of the other that lies in this one."""
        if not self.box.within(other.box).area:
            return 0.0
        return int(np.count_nonzero(self.within(other.box) & other.mask)) / max(1, other.area)

    def resembles(self, other: Outline) -> bool:
        """Whether it could be the other, moved a little."""
        if not self.box.grown(3).covers(other.box):
            return False
        moved = other.centred_on(self)
        both = self.box.joined(moved.box)
        differing = cv2.countNonZero(cv2.bitwise_xor(self.within(both), moved.within(both)))
        return differing < OTHER_SHAPE * sqrt(self.area)

    def centred_on(self, other: Outline) -> Outline:
        return self._replace(box=Box.around(other.box.centre, *self.box[2:]))

    def joined(self, other: Outline) -> Outline:
        box = self.box.joined(other.box)
        return Outline(box, self.within(box) | other.within(box))


def share_out(whole: Outline, known: Sequence[Outline], smallest: float) -> list[Outline]:
    """Each known thing's part of the whole, and then any parts that none of them accounts for.

    Those have at least the `smallest` share of a known thing's area.
    """
    seeds = [outline.within(whole.box) & whole.mask for outline in known]
    least = max(FEWEST_PIXELS, smallest * min(outline.area for outline in known))
    rest = cv2.subtract(whole.mask, cv2.dilate(np.max(seeds, axis=0), SMALL, iterations=SLACK))
    if cv2.countNonZero(rest) > least:
        seeds += _pieces(cv2.morphologyEx(rest, cv2.MORPH_OPEN, SMALL, iterations=2), least)
    return _grown(seeds, whole)


class Cut(NamedTuple):
    halves: list[Outline]
    line: Outline
    pinch: float
    """The depth of its notches over its length."""

    @property
    def evenness(self) -> float:
        smaller, larger = sorted(half.area for half in self.halves)
        return smaller / max(1, larger)


def cuts_through(whole: Outline) -> Iterator[Cut]:
    """The ways to cut it in two, the likeliest first. Where two things touch, their outline has a notch."""
    contour = max(cv2.findContours(whole.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[:, 0]
    notches = sorted(_notches(contour), key=lambda notch: -notch.depth)[:NOTCHES]
    lines = [(a.point, b.point, _facing(a, b) * (a.depth + b.depth)) for a, b in combinations(notches, 2)]
    lines += [(notch.point, _opposite(notch, whole.mask), notch.depth / 4) for notch in notches]
    least, earlier = max(FEWEST_PIXELS, SMALLEST_PART * whole.area), list[list[Outline]]()
    for start, end, depth in sorted(lines, key=lambda line: np.hypot(*line[0] - line[1]) / line[2] ** 0.5):
        line = cv2.line(np.zeros_like(whole.mask), start.tolist(), end.tolist(), 255, 2) & whole.mask
        if len(pieces := _pieces(whole.mask ^ line, least)) == 2:
            halves = _grown(pieces, whole)
            if not any(all(map(Outline.resembles, halves, other, strict=True)) for other in earlier):
                earlier.append(halves)
                yield Cut(halves, Outline.of(line, whole.box), depth / max(1, np.hypot(*start - end)))


class _Notch(NamedTuple):
    point: Integers
    inwards: Floats
    depth: float


def _notches(contour: Integers) -> Iterator[_Notch]:
    """The deepest point under each side of the convex hull."""
    corners = np.sort(cv2.convexHull(contour, returnPoints=False).ravel().astype(int))
    for start, end in zip(corners, [*corners[1:], corners[0] + len(contour)], strict=True):
        points = contour.take(np.arange(start, end + 1), axis=0, mode="wrap")
        across, down = points[-1] - points[0]
        if len(points) > 3 and (across or down):
            normal = np.array([down, -across]) / np.hypot(across, down)
            depths = (points - points[0]) @ normal
            deepest = np.flatnonzero(depths > depths.max() - 0.1)
            if depths.max() >= SHALLOWEST_NOTCH:
                yield _Notch(points[deepest[len(deepest) // 2]], normal, float(depths.max()))


def _facing(one: _Notch, other: _Notch) -> float:
    """1 if each points at the other, falling to nearly 0."""
    between = unit((other.point - one.point).astype(float))
    return max(0.1, float(one.inwards @ between)) * max(0.1, float(-other.inwards @ between))


def _opposite(notch: _Notch, mask: Mask) -> Integers:
    """Where a straight cut from the notch comes out."""
    points = (notch.point + np.arange(1, sum(mask.shape))[:, None] * notch.inwards).round().astype(int)
    x, y = (points + 1).clip(0, np.add(mask.shape[::-1], 1)).T
    return np.asarray(points[np.pad(mask, 1)[y, x].argmin()])


def _pieces(mask: Mask, least: float) -> list[Mask]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    return [as_mask(labels == 1 + label) for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= least)]


def _grown(seeds: Sequence[Mask], whole: Outline) -> list[Outline]:
    """Each pixel goes to the nearest seed."""
    if len(seeds) == 1:
        return [whole]
    nearest = np.argmin([cv2.distanceTransform(~seed, cv2.DIST_L2, 3) for seed in seeds], axis=0)
    return [Outline.of(as_mask(nearest == index) & whole.mask, whole.box) for index in range(len(seeds))]
