"""Collecting views while the object is in sight: standing on a bench, or held in a hand."""

from collections.abc import Sequence
from itertools import compress

import cv2
import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.boxes import Box
from rtrecog.enrollment.choosing import Keeper, Shot, thumbnail
from rtrecog.enrollment.turning import TurnMeter
from rtrecog.outlining.colours import colour_codes, count_colours, density
from rtrecog.outlining.foreground import NOISE
from rtrecog.outlining.framing import framed
from rtrecog.outlining.held import Outliner
from rtrecog.outlining.masks import box_of, disc, fitted, resized_mask, share, touches_edge
from rtrecog.outlining.scene import CLOSE, GLANCE, Scene
from rtrecog.settings.enrollment import Mode
from rtrecog.views import Capture, View


def place_in(image: Image, mask: Mask) -> Box:
    """The mask's box, in the pixels of the larger picture that it was made from."""
    return box_of(mask).scaled(image.shape[1] / mask.shape[1])


def may_stand(scene: Scene, mode: Mode) -> bool:
    """Whether to look for an object that is put down. With a person in view, it will be held."""
    return (scene.still or scene.spinning) if mode == "auto" else mode != "hand"


def is_standing(masks: Sequence[Mask]) -> bool:
    """Whether these outlines, taken over a moment, are of something that no hand holds."""
    if not all(mask.any() for mask in masks):
        return False
    if not any(touches_edge(mask) for mask in masks):
        return True
    # An arm crosses the edge of the picture. So may a large object, but a turntable keeps it level.
    levels = [(box.y, box.y + box.height) for box in map(box_of, masks)]
    return bool(np.ptp(levels, axis=0).max() <= 0.01 * len(masks[0]))


class BenchTake:
    """An object that stands in a scene which was seen empty, and perhaps turns."""

    def __init__(self, scene: Scene, capacity: int) -> None:
        self.keeper, self.meter = Keeper(capacity), TurnMeter()
        self._scene = scene

    def add(self, image: Image, time: float, mask: Mask) -> None:
        place = place_in(image, mask)
        self.keeper.offer(Shot(image, time), place)
        self.meter.see(image, place, time)

    def finish(self) -> Capture:
        shots = self.keeper.shots()
        angles = [self.meter.angle_at(shot.time) for shot in shots]
        return bench_capture(self._scene, [shot.image for shot in shots], angles)


def bench_capture(scene: Scene, images: Sequence[Image], angles: Sequence[float | None]) -> Capture:
    masks = [_trimmed(scene.closely(fitted(image, CLOSE))) for image in images]
    glances = [fitted(image, GLANCE) for image in images]
    if not scene.still or _has_patterned_platter(scene, glances, masks):
        own = Outliner(scene).outline_all(glances)
        masks = [mask & resized_mask(part, mask) for mask, part in zip(masks, own, strict=True)]
    views = [framed(*parts) for parts in zip(images, masks, angles, strict=True) if parts[1].any()]
    return Capture(views, scene.examples())


def _trimmed(mask: Mask) -> Mask:
    """Without the outermost pixels, which are partly bench; a thin object cannot spare them."""
    inner = cv2.erode(mask, disc(1))
    return inner if share(inner) > 0.75 * share(mask) else mask


def _has_patterned_platter(scene: Scene, glances: Sequence[Image], masks: Sequence[Mask]) -> bool:
    """Whether the foot of the outlines is a pattern that the empty scene had there, only moved."""
    moved = []
    for glance, mask in list(zip(glances, masks, strict=True))[1::4]:
        foot = cv2.erode(resized_mask(mask, glance), disc(1))
        box = box_of(foot)
        foot[: box.y + box.height * 4 // 5] = 0
        evened = scene.evened(glance)
        changed = (foot > 0) & (scene.change(evened) > 2 * NOISE)
        if changed.any():
            before = density(count_colours(colour_codes(scene.empty)[foot > 0]))
            moved.append(share(before[colour_codes(evened)[changed]] > 1e-3))
    return bool(moved and np.median(moved) > 0.4)


class HandTake:
    """An object that a person holds up and turns."""

    def __init__(self, scene: Scene, capacity: int, guide: Box | None = None) -> None:
        self.keeper, self.outliner = Keeper(capacity), Outliner(scene, guide)
        self.last_moved = -np.inf
        self._scene = scene
        self._last: Image | None = None

    def add(self, image: Image, time: float, mask: Mask) -> None:
        place = place_in(image, mask)
        self.keeper.offer(Shot(image, time), place)
        look = thumbnail(image, place, 16)
        if self._last is None or cv2.absdiff(look, self._last).mean() > NOISE:
            self._last, self.last_moved = look, time

    def finish(self) -> Capture:
        images = [shot.image for shot in self.keeper.shots()]
        if not images:
            return Capture([])
        # A view with next to nothing new in it is of the hand alone, on its way to the object.
        shown = np.array([self._scene.prominence(fitted(image, GLANCE)) for image in images])
        images = list(compress(images, shown >= 0.15 * np.median(shown)))
        masks = self.outliner.outline_all([fitted(image, GLANCE) for image in images])
        return Capture(_plausible(images, masks), self._scene.examples())


def _plausible(images: Sequence[Image], masks: Sequence[Mask]) -> list[View]:
    """The views, less those whose outline is a scrap of the usual one."""
    least = 0.25 * np.median([share(mask) for mask in masks])
    return [framed(image, mask) for image, mask in zip(images, masks, strict=True) if share(mask) > least]
