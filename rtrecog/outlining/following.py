"""Following one thing through frames by its cells, and learning its new sides as it turns."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.features.cells import STRIDE, Cells, thinned
from rtrecog.features.crops import at_area, place_in
from rtrecog.features.describer import Describer
from rtrecog.outlining.foreground import SMALL
from rtrecog.outlining.masks import bell, box_of, filled
from rtrecog.outlining.patches import sharpest_patch, snapped, strongest_patch

CELLS_ACROSS = 6  # that the thing should have, by the size at which frames are seen
SIDES = (256, 608)
LEAST_EVIDENCE = 0.1
EDGE, SURE = 0.25, 0.4  # shares of the evidence's peak
REMEMBERED = 24  # frames
NEW_OWN, NEW_OTHERS = 32, 96  # cells that a frame may add
MASK_SIDE = 320
CLICK_WINDOWS = (0.25, 0.35, 0.5, 0.7, 1.0, 1.4)  # of the picture's shorter side


@dataclass(frozen=True, eq=False)
class Seed:
    """What is known at the outset: some cells of the thing, some of all else, and where it is."""

    own: Floats
    others: Floats
    box: Box
    side: float
    """The size at which frames are seen."""


def side_for(image: Image, box: Box) -> float:
    return float(np.clip(CELLS_ACROSS * STRIDE * (Box.of(image).area / box.area) ** 0.5, *SIDES))


def pointed_at(image: Image, box: Box, describer: Describer) -> Seed:
    """The cells in the box, less those that are most like the rest of the picture."""
    side = side_for(image, box)
    cells, inside = describer.cells(image, side), filled(image, box)
    others = cells.grid[cells.covered(inside) < 0.2]
    others = others if len(others) else cells.border
    boxed = cells.under(inside)
    likeness = (boxed @ others.T).max(axis=1)
    return Seed(boxed[likeness <= np.percentile(likeness, 70)], others, box, side)


def clicked_on(image: Image, point: tuple[float, float], describer: Describer) -> Box:
    """The box of the thing at that point: what stands out best there, in a window of any size."""
    whole = Box.of(image)
    spot = Box.around(point, *[max(8, min(whole[2:]) / 12)] * 2).within(whole)
    best = 0.0, spot
    for zoom in CLICK_WINDOWS:
        window = Box.around(point, *[zoom * min(whole[2:])] * 2).within(whole)
        if min(window[2:]) < STRIDE:
            continue
        cells = describer.cells(image[window.slices], 256)
        near = bell(
            cells.shape,
            Box.around(point, *[2 * zoom * min(whole[2:])] * 2).shifted(-window.x, -window.y),
            Box(0, 0, *window[2:]),
        )
        alike = cells.likeness(cells.grid[near > 0.95 * near.max()])
        patch = sharpest_patch(0.4 * alike - cells.likeness(cells.border))
        mask = snapped(image[window.slices], patch.height)
        box = place_in(image[window.slices], mask).shifted(window.x, window.y)
        if box.covers(spot) > 0.6 and box.area < 0.5 * window.area:
            off_centre = np.hypot(*np.subtract(box.centre, point) / box[2:])
            best = max(best, (patch.contrast * (1 - off_centre) / zoom**0.1, box))
    return best[1]


class Follower:
    def __init__(self, seed: Seed, describer: Describer) -> None:
        self._seed, self._describer = seed, describer
        self._own, self._others = deque[Floats](maxlen=REMEMBERED), deque[Floats](maxlen=REMEMBERED // 3)
        self._box, self._lost = seed.box, 0

    def follow(self, image: Image) -> Mask | None:
        """The thing's mask in the next frame, at a small size; None while it is out of sight."""
        cells = self._describer.cells(image, self._seed.side)
        own = cells.likeness(np.concatenate([self._seed.own, *self._own]))
        evidence = own - cells.likeness(np.concatenate([self._seed.others, *self._others]))
        nearby = np.where(evidence > 0, evidence * self._nearness(image, cells), evidence)
        if (peak := cv2.GaussianBlur(nearby, (3, 3), 0.6).max()) < LEAST_EVIDENCE:
            self._lost += 1
            return None
        patch = strongest_patch(nearby - EDGE * peak)
        height = (evidence / evidence[patch > 0].max() - EDGE) / (1 - EDGE)
        elsewhere = cv2.dilate(patch, SMALL) == 0
        height[elsewhere] = np.minimum(height[elsewhere], -0.2)
        mask = outline_of(image, height)
        if not mask.any():
            return None
        inner = (cells.covered(mask) > 0.7) & (evidence > SURE * peak / 2)
        self._own.append(thinned(cells.grid[inner], NEW_OWN))
        self._others.append(_unfamiliar(cells, (cells.covered(mask) == 0) & (evidence < 0), evidence))
        self._box, self._lost = place_in(image, mask), 0
        return mask

    def _nearness(self, image: Image, cells: Cells) -> Floats:
        """It is likeliest where it was, the less so the longer it has been lost."""
        reach = 5 * max(self._box[2:]) * (1 + self._lost / 2)
        place = Box.around(self._box.centre, reach, reach)
        return 0.35 + 0.65 * bell(cells.shape, place, Box.of(image))


def outline_of(image: Image, height: Floats) -> Mask:
    """As `snapped`, but only round the patch, so that a small thing keeps its detail."""
    small = at_area(image, MASK_SIDE)
    height = cv2.resize(height.astype(np.float32), small.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    mask = strongest_patch(height)
    if mask.any():
        box = box_of(mask)
        room = max(box.width, box.height) // 3 + 4
        area = Box.around(box.centre, box.width + 2 * room, box.height + 2 * room).within(Box.of(small))
        mask[area.slices] = cv2.resize(snapped(small[area.slices], height[area.slices]), area[2:])
    return cv2.threshold(mask, 127, 255, cv2.THRESH_BINARY)[1]


def follow_both_ways(
    images: Sequence[Image], start: int, seed: Seed, describer: Describer
) -> list[Mask | None]:
    backwards, forwards = Follower(seed, describer), Follower(seed, describer)
    before = [backwards.follow(image) for image in images[:start][::-1]]
    return [*before[::-1], *map(forwards.follow, images[start:])]


def _unfamiliar(cells: Cells, outside: Floats, evidence: Floats) -> Floats:
    """The background's cells that came nearest to passing for the thing."""
    return np.asarray(cells.grid[outside][np.argsort(-evidence[outside])[:NEW_OTHERS]])
