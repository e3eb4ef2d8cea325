"""Telling an object from things that move with it: a person, an arm, a patterned platter.

Each pixel is weighed between the object's colours and three other accounts of it: that it has not
changed, that it has a colour which the scene had nearby, or that it has a colour seen moving outside
the object, as an arm's is. All are learnt from the frames at hand, so no skin tone is assumed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers, Mask
from rtrecog.enrollment.colours import BINS, UNSEEN, colour_codes, count_colours, density
from rtrecog.enrollment.scene import LEAST_OBJECT, Scene
from rtrecog.enrollment.shapes import as_mask, bell, disc, main_part, share, solid
from rtrecog.views import Box
from rtrecog.vision.foreground import NOISE, difference

UNCHANGED = (0.15 * np.exp(-0.5 * (np.arange(256) / 4.5) ** 2)).astype(np.float32)
SUREST = 3.0  # the most log odds that one pixel's colour may carry
EDGE = 14.0  # grey levels between neighbours at which they stop pulling together
ROUNDS = 2


class Evidence(NamedTuple):
    """What one frame shows, whatever the object's colours turn out to be."""

    codes: Integers
    changed: Floats
    unchanged: Floats
    ties: tuple[Floats, Floats]
    """How alike each pixel is to its neighbours across and down."""


class Outliner:
    def __init__(self, scene: Scene, guide: Box | None = None) -> None:
        """The object lies within `guide`, which is measured on a glance."""
        self._scene = scene
        whole = Box.of(scene.empty)
        self._allowed = np.zeros(scene.empty.shape[:2], bool)
        self._allowed[(guide or whole).within(whole).slices] = True
        self._middle = bell(whole, guide) if guide else scene.middle
        self._fringe = ~self._allowed
        self._fringe |= _outside(whole, whole.grown(0.8))
        self._own, self._others = np.zeros((2, BINS), np.float32)

    def follow(self, glance: Image) -> Mask:
        """A first outline of the next frame, from what has been seen so far."""
        evidence = self._weigh(glance)
        self._guess_from(evidence)
        return self._outline(evidence, self._odds(), self._first_prior())

    def outline_all(self, glances: Sequence[Image]) -> list[Mask]:
        """Outlines of frames in order, each improved by what the others show."""
        frames = [self._weigh(glance) for glance in glances]
        self._own[:], self._others[:] = 0, 0
        for evidence in frames:
            self._guess_from(evidence)
        priors = [self._first_prior()] * len(frames)
        for turn in range(ROUNDS + 1):
            odds = self._odds()
            masks = [
                self._outline(evidence, odds, prior) for evidence, prior in zip(frames, priors, strict=True)
            ]
            if turn < ROUNDS:
                self._learn_from(frames, masks)
                priors = _priors_from(masks)
        return masks

    def _weigh(self, glance: Image) -> Evidence:
        evened = self._scene.evened(glance)
        change = self._scene.change(evened)
        across, down = difference(glance[:, 1:], glance[:, :-1]), difference(glance[1:], glance[:-1])
        tie = np.exp(-0.5 * (np.arange(256, dtype=np.float32) / EDGE) ** 2)
        ties = cv2.LUT(across, tie), cv2.LUT(down, tie)
        return Evidence(colour_codes(evened), change > NOISE, cv2.LUT(change, UNCHANGED), ties)

    def _guess_from(self, frame: Evidence) -> None:
        """What changes in the middle is mostly the object; what changes at the fringe is not."""
        codes = frame.codes[frame.changed]
        self._own += count_colours(codes, self._middle[frame.changed] ** 2)
        self._others += count_colours(codes[self._fringe[frame.changed]])

    def _learn_from(self, frames: Sequence[Evidence], masks: Sequence[Mask]) -> None:
        own, others = [], []
        for frame, mask in zip(frames, masks, strict=True):
            own.append(frame.codes[mask > 0])
            others.append(frame.codes[frame.changed & (cv2.dilate(mask, disc(4)) == 0)])
        self._own, self._others = count_colours(np.concatenate(own)), count_colours(np.concatenate(others))

    def _odds(self) -> tuple[Floats, Floats]:
        return density(self._own) + UNSEEN, 0.4 * self._scene.colours + 0.6 * density(self._others) + UNSEEN

    def _first_prior(self) -> Floats:
        return np.asarray(2 * self._middle - 1.2, np.float32)

    def _outline(self, frame: Evidence, odds: tuple[Floats, Floats], prior: Floats) -> Mask:
        ratio = odds[0][frame.codes] / (odds[1][frame.codes] + frame.unchanged)
        belief = _smoothed(np.log(ratio).clip(-SUREST, SUREST) + prior, frame.ties)
        mask = cv2.morphologyEx(as_mask((belief > 0) & self._allowed), cv2.MORPH_OPEN, disc(1))
        mask = solid(main_part(mask), 2)
        return mask if share(mask) >= LEAST_OBJECT else np.zeros_like(mask)


def _outside(whole: Box, inner: Box) -> Floats:
    outside = np.ones((whole.height, whole.width), bool)
    outside[inner.slices] = False
    return outside


def _priors_from(masks: Sequence[Mask]) -> list[Floats]:
    """The object is probably where it was in the views before and after."""
    stack = np.array(masks, np.float32) / 255
    nearby = (stack[max(0, index - 3) : index + 4].mean(axis=0) for index in range(len(stack)))
    return [2.4 * cv2.blur(mean, (9, 9)) - 1.0 for mean in nearby]


def _smoothed(odds: Floats, ties: tuple[Floats, Floats], passes: int = 6) -> Floats:
    """Mean-field smoothing: neighbours pull each other their way, unless an edge parts them."""
    across, down = ties
    belief = odds
    for _ in range(passes):
        lean = np.tanh(0.5 * belief) * np.float32(1.5)
        belief = odds.copy()
        belief[:, 1:] += across * lean[:, :-1]
        belief[:, :-1] += across * lean[:, 1:]
        belief[1:] += down * lean[:-1]
        belief[:-1] += down * lean[1:]
    return belief
