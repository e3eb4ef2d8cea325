"""Finding when the object comes into a recording."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Image
from rtrecog.enrollment.choosing import Shot
from rtrecog.outlining.foreground import NOISE, difference
from rtrecog.outlining.masks import as_mask, rim, share, solid, touches_edge
from rtrecog.outlining.scene import LEAST_OBJECT, Scene, outlined_only_in, spread

OPENING = 0.3  # seconds that are taken for the scene until the object's arrival is known
HELD_UP = 0.035  # the prominence of a small object in the hand


class Arrival(NamedTuple):
    scene: Scene
    present: list[int]
    """The frames that show the object."""


def find_arrival(shots: list[Shot], glances: list[Image]) -> Arrival | None:
    """The object is what brings new colours to the middle of the picture. None if nothing arrives."""
    if len(shots) < 3 or min(glances[0].shape[:2]) < 16:
        return None
    jump = _cut_in(glances)
    early = shots[: jump or len(shots) // 3]
    opening = sum(abs(shot.time - shots[0].time) < OPENING for shot in early)
    scene = Scene(glances[:opening])
    novelty = np.array([scene.novelty(glance) for glance in glances])
    level = np.percentile(novelty, 85)
    clearly = np.flatnonzero(novelty > 0.3 * level)
    if level < LEAST_OBJECT or _camera_moves(scene, spread([glances[index] for index in clearly], 9)):
        return None
    first = int(clearly[0])
    if jump and scene.prominence(glances[jump]) > LEAST_OBJECT + 3 * scene.prominence(glances[jump - 1]):
        first = before = jump
    elif first > opening and _reached_in(scene, glances[: first + len(clearly) // 4 + 1]):
        quiet = np.flatnonzero(novelty[:first] <= 0.08 * level)
        before = max(opening, int(0.85 * quiet.max(initial=0)))
    else:
        return None  # an object that only turns also shows new colours
    present = [
        index
        for index in range(first, len(shots))
        if novelty[index] > 0.12 * level or scene.prominence(glances[index]) > HELD_UP
    ]
    scene = _scene_of([shot.image for shot in shots[:before]], scene)
    return None if _sways(scene) else Arrival(scene, present)


def _sways(scene: Scene) -> bool:
    """Movement at both sides of the picture, above anyone's shoulders, is the camera's own."""
    sides = scene.moving[: len(scene.moving) * 2 // 3, [1, -2]]
    return bool(sides.any(axis=0).all())


def _scene_of(frames: list[Image], opening: Scene) -> Scene:
    """If the scene was still until late, what moved then was the hand with the object, or its shadow."""
    scene, early = Scene(frames), frames[: len(frames) // 2]
    if opening.still and not scene.still and early and (calm := Scene(early)).still:
        return calm
    return scene


def _reached_in(scene: Scene, glances: list[Image]) -> bool:
    return any(touches_edge(scene.newcomer(glance)) for glance in spread(glances, 40))


def _cut_in(glances: list[Image]) -> int | None:
    """The frame in which something is suddenly there, as opposed to one in which it has turned."""
    changes = [as_mask(difference(*pair) > 2 * NOISE) for pair in pairwise(glances)]
    steps = np.array([share(change) for change in changes])
    surprise = steps - 2 * np.maximum.accumulate([steps[1] / 2, *steps[:-1]])
    index = int(np.where(steps > 0.2 * steps.max(), surprise, 0).argmax())
    later = steps[index + 1 :][steps[index + 1 :] > 0.05 * steps[index]]
    unmatched = len(later) < 3 or steps[index] > 1.5 * np.median(later)
    gained = outlined_only_in(glances[index + 1], glances[index], solid(changes[index], 2))
    return index + 1 if surprise[index] > LEAST_OBJECT and (unmatched or gained) else None


def _camera_moves(scene: Scene, glances: Sequence[Image]) -> bool:
    changes = [share(rim(scene.newcomer(glance))) for glance in glances]
    return bool(np.median(changes) > 0.5)
