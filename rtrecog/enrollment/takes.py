"""Collecting views while the object is in sight: standing in a scene that was seen empty, or followed."""

from collections.abc import Sequence

import cv2
import numpy as np

from rtrecog.arrays import Image, Mask, spread
from rtrecog.boxes import Box
from rtrecog.enrollment.checking import check_outlines
from rtrecog.enrollment.choosing import Keeper, Shot, thumbnail
from rtrecog.enrollment.turning import TurnMeter
from rtrecog.features.crops import place_in
from rtrecog.features.describer import Describer
from rtrecog.outlining.foreground import NOISE
from rtrecog.outlining.framing import framed, without
from rtrecog.outlining.masks import box_of, share, touches_edge
from rtrecog.outlining.scene import Scene
from rtrecog.views import Capture

SCRAP = 0.3  # of the usual outline's area
LEVEL = 0.12  # of its height: how far the foot of a standing object's outline wanders
Angles = Sequence[float | None]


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
        self.shots = self.keeper.shots
        self._scene = scene

    def add(self, image: Image, time: float, mask: Mask) -> None:
        place = place_in(image, mask)
        self.keeper.offer(Shot(image, time), place)
        self.meter.see(image, place, time)

    def finish(self) -> Capture:
        shots = self.shots()
        return bench_capture(self._scene, shots, [self.meter.angle_at(shot.time) for shot in shots])


class FollowedTake:
    """An object that is outlined by its cells: in a hand, before a moving camera, or there all along."""

    def __init__(self, describer: Describer, capacity: int, lead_in: Sequence[Image] = ()) -> None:
        self.keeper, self.meter = Keeper(capacity), TurnMeter()
        self.shots = self.keeper.shots
        self.last_moved = -np.inf
        self._describer, self._lead_in = describer, lead_in
        self._places: list[Box] = []
        self._last: Image | None = None

    @property
    def stands(self) -> bool:
        """It has kept its place, as on a turntable."""
        x, y, width, height = np.array(self._places or [Box(0, 0, 1, 1)]).T
        wander = [np.ptp(np.percentile(edge, [10, 90])) for edge in (y + height, (x + width / 2) / 3)]
        return bool(max(wander) < LEVEL * np.median(height))

    def add(self, image: Image, time: float, mask: Mask) -> None:
        self._places.append(place := place_in(image, mask))
        self.keeper.offer(Shot(image, time, mask), place)
        self.meter.see(image, place, time)
        look = thumbnail(image, place, 16)
        if self._last is None or cv2.absdiff(look, self._last).mean() > NOISE:
            self._last, self.last_moved = look, time

    def finish(self, angles: bool = True) -> Capture:
        shots, measured = self.shots(), angles and self.stands
        turned = [self.meter.angle_at(shot.time) if measured else None for shot in shots]
        return followed_capture(self._describer, shots, turned, self._lead_in)


def bench_capture(scene: Scene, shots: Sequence[Shot], angles: Angles) -> Capture:
    images = [shot.image for shot in shots]
    outlined = zip(images, scene.outline_all(images), angles, strict=True)
    return Capture([framed(*parts) for parts in outlined if parts[1].any()], scene.examples())


def followed_sketch(shot: Shot, lead_in: Sequence[Image]) -> Capture:
    scene = shot.image if shot.mask is None else without(shot.image, shot.mask)
    return Capture([framed(shot.image, shot.mask)], [*spread(lead_in, 1), scene])


def followed_capture(
    describer: Describer, shots: Sequence[Shot], angles: Angles, lead_in: Sequence[Image] = ()
) -> Capture:
    """The views, less those whose outline is a scrap of the usual one. An error if they are of the room."""
    outlined = [
        (s.image, s.mask, angle) for s, angle in zip(shots, angles, strict=True) if s.mask is not None
    ]
    if not outlined:
        return Capture([])
    least = SCRAP * np.median([share(mask) for _, mask, _ in outlined])
    outlined = [parts for parts in outlined if share(parts[1]) > least]
    images, masks, _ = zip(*outlined, strict=True)
    check_outlines(images, masks, describer, alike=True)
    scenes = spread(lead_in, 3)
    scenes += [without(image, mask) for image, mask, _ in spread(outlined, 6 - len(scenes))]
    return Capture([framed(*parts) for parts in outlined], scenes)
