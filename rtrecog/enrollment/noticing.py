"""Noticing, before a live camera, which thing is being shown."""

from collections import deque

import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.enrollment.takes import SCRAP
from rtrecog.features.crops import place_in
from rtrecog.features.describer import USUAL_SIDE
from rtrecog.outlining.following import Seed, outline_of
from rtrecog.outlining.foreground import NOISE, changed_share, difference
from rtrecog.outlining.guessing import guess_object
from rtrecog.outlining.masks import fitted, resized_mask, share
from rtrecog.outlining.scene import GLANCE, NOVEL, Scene

HELD_UP = 0.006  # share of the picture
ARRIVING = 0.6  # seconds that a new thing takes to reach its place
GUESS_EVERY, REMEMBERED = 2.0, 32  # seconds; looks
STIRRING = 0.08  # share of a held thing that changes from look to look
RESTLESS = 0.003  # share of the picture that changes from one look to the next


class Noticer:
    """A thing that the scene lacked is surely the one. Until one comes, what moves is the best guess."""

    def __init__(self, scene: Scene, time: float) -> None:
        self._scene = scene
        self._recent = deque(scene.frames, maxlen=REMEMBERED)
        self._nothing_new_at, self._guessed_at = time, -np.inf

    def newcomer(self, image: Image, time: float, followed: Mask | None, told: bool) -> Seed | None:
        """Something new, but not the `followed` thing's new side. If `told` it is there, the newest."""
        self._recent.append(image)
        if not self._scene.steady:  # a moving camera finds something new all the time
            return None
        cells = self._scene.describer.cells(image)
        novelty = np.minimum(self._scene.novelty(cells), 1 - cells.likeness(cells.border))
        edge = 0.75 * float(novelty.max()) if told else max(1.15 * NOVEL, 0.65 * float(novelty.max()))
        if np.mean(novelty > edge) < HELD_UP and not (told and edge > 0.1):
            self._nothing_new_at = time
        if time - self._nothing_new_at < ARRIVING:
            return None
        mask = outline_of(image, (novelty - edge) / (novelty.max() - edge))
        box = place_in(image, mask)
        if not mask.any() or (followed is not None and place_in(image, followed).overlap(box) > 0.3):
            return None
        if not told and not self._stirs(mask):  # or it is what a moving thing has uncovered
            return None
        if followed is not None and share(mask) < SCRAP * share(followed):
            return None
        # The scene may have shown the thing's other sides, if it was there all along.
        own = cells.under(mask)
        others = np.concatenate([self._scene.cells, cells.away_from(mask), cells.border])
        return Seed(own, others[(others @ own.T).max(axis=1) < 1 - NOVEL / 2], box, USUAL_SIDE)

    def guess(self, time: float) -> Seed | None:
        """What keeps moving, or stays in the middle while the camera moves."""
        if time - self._guessed_at < GUESS_EVERY or self._scene.spinning:
            return None
        self._guessed_at = time
        glances = [fitted(frame, GLANCE) for frame in self._recent]
        if np.median(list(map(changed_share, glances, glances[2:]))) < RESTLESS:
            return None
        guessed = guess_object(list(self._recent), self._scene.describer)
        return guessed and guessed[1]

    def _stirs(self, mask: Mask) -> bool:
        """Whether the place goes on changing. What is being uncovered changes only once."""
        first, second, third = (
            fitted(self._recent[-min(back, len(self._recent))], GLANCE) for back in (5, 3, 1)
        )
        inside = resized_mask(mask, first) > 0
        twice = np.minimum(difference(first, second), difference(second, third))[inside] > NOISE
        return bool(inside.any()) and share(twice) > STIRRING
