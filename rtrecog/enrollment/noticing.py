"""Noticing, before a live camera, which thing is being shown."""

from collections import deque

import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.features.crops import place_in
from rtrecog.features.describer import USUAL_SIDE
from rtrecog.outlining.following import Seed, outline_of
from rtrecog.outlining.foreground import changed_share
from rtrecog.outlining.guessing import guess_object
from rtrecog.outlining.masks import fitted, share
from rtrecog.outlining.scene import GLANCE, NOVEL, Scene

HELD_UP = 0.006  # share of the picture
ARRIVING = 0.6  # seconds that a new thing takes to reach its place
GUESS_EVERY, REMEMBERED = 2.0, 32  # seconds; looks
RESTLESS = 0.003  # share of the picture that changes from one look to the next


class Noticer:
    """A thing that the scene lacked is surely the one. Until one comes, what moves is the best guess."""

    def __init__(self, scene: Scene, time: float) -> None:
        self._scene = scene
        self._recent = deque(scene.frames, maxlen=REMEMBERED)
        self._swept: Mask | None = None
        self._nothing_new_at, self._guessed_at = time, -np.inf

    def newcomer(self, image: Image, time: float, followed: Mask | None, told: bool) -> Seed | None:
        """Something new, but not the `followed` thing's new side. If `told` it is there, the newest."""
        self._recent.append(image)
        if not self._scene.steady:  # a moving camera finds something new all the time
            return None
        if followed is not None:
            self._swept = followed if self._swept is None else self._swept | followed
        cells = self._scene.describer.cells(image)
        novelty = np.minimum(self._scene.novelty(cells), 1 - cells.likeness(cells.border))
        edge = 0.75 * float(novelty.max()) if told else max(1.15 * NOVEL, 0.65 * float(novelty.max()))
        if np.mean(novelty > edge) < HELD_UP and not (told and edge > 0.1):
            self._nothing_new_at = time
        if time - self._nothing_new_at < ARRIVING:
            return None
        mask = outline_of(image, (novelty - edge) / (novelty.max() - edge))
        box = place_in(image, mask)
        if not mask.any():
            return None
        if followed is not None and (
            place_in(image, followed).overlap(box) > 0.3 or self._is_uncovered(mask)
        ):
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
        if np.median(list(map(changed_share, glances, glances[2:], strict=False))) < RESTLESS:
            return None
        guessed = guess_object(list(self._recent), self._scene.describer)
        return guessed and guessed[1]

    def _is_uncovered(self, mask: Mask) -> bool:
        """Whether it lies where the followed thing has been, which the scene could not show."""
        return self._swept is not None and share(mask & self._swept) > 0.5 * share(mask)
