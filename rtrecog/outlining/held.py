"""Telling an object from things that move with it: a person, an arm, a patterned platter.

Each pixel is weighed between the object's colours and three other accounts of it: that it has not
changed, that it has a colour which the scene had nearby, or that it has a colour seen moving outside
the object, as an arm's is. All are learnt from the frames at hand, so no skin tone is assumed.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers, Mask
from rtrecog.boxes import Box
from rtrecog.outlining.colours import BINS, UNSEEN, colour_codes, count_colours, density
from rtrecog.outlining.foreground import NOISE, difference
from rtrecog.outlining.masks import as_mask, bell, disc, hull, main_part, share, solid, strongest
from rtrecog.outlining.scene import LEAST_OBJECT, Scene

UNCHANGED = (0.15 * np.exp(-0.5 * (np.arange(256) / 4.5) ** 2)).astype(np.float32)
SHIFTS = [(down, across) for down in (-3, 0, 3) for across in (-6, -3, 0, 3, 6)]  # as a head moves
SHIFTED = np.float32(0.04)
SUREST = 3.0  # the most log odds that one pixel's colour may carry
EDGE = 14.0  # grey levels between neighbours at which they stop pulling together
SMOOTH = 12  # grey levels that a wall or a sleeve varies by within three pixels
ROUNDS = 2


class Evidence(NamedTuple):
    """What one frame shows, whatever the object's colours turn out to be."""

    codes: Integers
    changed: Floats
    new: Floats
    """Changed, and to a colour that is rare in the scene."""
    unchanged: Floats
    ties: tuple[Floats, Floats]
    """How alike each pixel is to its neighbours across and down."""
    patches: Integers
    """Labels of the smooth areas; 0 on edges."""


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
        self._shifted = [np.roll(scene.glances[-1], shift, (0, 1)) for shift in SHIFTS]
        self._own, self._others, self._arm, self._wrist = np.zeros((4, BINS), np.float32)

    def follow(self, glance: Image) -> Mask:
        """A first outline of the next frame, from what has been seen so far."""
        evidence = self._weigh(glance)
        self._guess_from(evidence)
        return self._outline(evidence, self._odds(), self._first_prior())

    def outline_all(self, glances: Sequence[Image]) -> list[Mask]:
        """Outlines of frames in order, each improved by what the others show."""
        frames = [self._weigh(glance) for glance in glances]
        self._own[:], self._others[:], self._arm[:] = 0, 0, 0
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
        smooth = strongest(cv2.morphologyEx(glance, cv2.MORPH_GRADIENT, disc(1))) < SMOOTH
        patches = cv2.connectedComponents(as_mask(smooth), connectivity=4)[1]
        codes, changed = colour_codes(evened), change > NOISE
        new = changed & (self._scene.colours[codes] < 30 * UNSEEN)
        shifted = reduce(np.minimum, (difference(evened, nearby) for nearby in self._shifted))
        unchanged = cv2.LUT(change, UNCHANGED) + SHIFTED * cv2.LUT(shifted, UNCHANGED)
        return Evidence(codes, changed, new, unchanged, ties, patches)

    def _guess_from(self, frame: Evidence) -> None:
        """What changes in the middle is mostly the object; what changes at the fringe is not."""
        self._own += count_colours(frame.codes[frame.changed], self._middle[frame.changed] ** 2)
        self._others += count_colours(frame.codes[frame.changed & self._fringe])
        self._arm += count_colours(frame.codes[frame.new & self._fringe])

    def _learn_from(self, frames: Sequence[Evidence], masks: Sequence[Mask]) -> None:
        """The object's colours count for more where it is in most views, so that a mistake fades."""
        usual = np.mean(masks, axis=0) / 255
        own, weights, others = [], [], []
        for frame, mask in zip(frames, masks, strict=True):
            own.append(frame.codes[mask > 0])
            weights.append((usual * self._middle)[mask > 0])
            others.append(frame.codes[frame.changed & (cv2.dilate(mask, disc(3)) == 0)])
        self._own = count_colours(np.concatenate(own), np.concatenate(weights))
        self._others = count_colours(np.concatenate(others))
        wrist = _wrist(usual, np.mean([frame.new for frame in frames], axis=0) * self._fringe)
        # What is there in most frames is the wrist; what only swings through is the object.
        stays = np.mean([frame.new for frame in frames], axis=0) > 0.6
        at_wrist = np.concatenate([frame.codes[frame.new & wrist & stays] for frame in frames])
        self._wrist = count_colours(at_wrist if len(at_wrist) > 20 * len(frames) else at_wrist[:0])

    def _odds(self) -> tuple[Floats, Floats]:
        rivals = (
            0.5 * self._scene.colours
            + 0.5 * density(self._others)
            + 0.5 * (density(self._arm) + 2 * density(self._wrist))
        )
        return density(self._own) + UNSEEN, rivals + UNSEEN

    def _first_prior(self) -> Floats:
        return np.asarray(2 * self._middle - 1.2, np.float32)

    def _outline(self, frame: Evidence, odds: tuple[Floats, Floats], prior: Floats) -> Mask:
        ratio = odds[0][frame.codes] / (odds[1][frame.codes] + frame.unchanged)
        belief = _smoothed(_pooled(np.log(ratio).clip(-SUREST, SUREST) + prior, frame.patches), frame.ties)
        mask = cv2.morphologyEx(as_mask((belief > 0) & self._allowed), cv2.MORPH_OPEN, disc(1))
        mask = solid(main_part(mask), 2)
        return mask if share(mask) >= LEAST_OBJECT else np.zeros_like(mask)


def _outside(whole: Box, inner: Box) -> Floats:
    outside = np.ones((whole.height, whole.width), bool)
    outside[inner.slices] = False
    return outside


def _priors_from(masks: Sequence[Mask]) -> list[Floats]:
    """The object is probably where it was in the views before and after, hollows included."""
    stack = np.array([hull(mask) for mask in masks], np.float32) / 255
    nearby = (stack[max(0, index - 3) : index + 4].mean(axis=0) for index in range(len(stack)))
    return [2.9 * cv2.blur(mean, (9, 9)) ** 2 - 0.9 for mean in nearby]


def _pooled(odds: Floats, patches: Integers) -> Floats:
    """A smooth patch is mostly one thing, so that wall which the person has uncovered goes with the wall."""
    labels = patches.ravel()
    means = (np.bincount(labels, odds.ravel()) / np.maximum(np.bincount(labels), 1)).astype(np.float32)
    return np.where(patches > 0, 0.35 * odds + 0.65 * means[patches], odds)


def _wrist(usual: Floats, arm: Floats) -> Floats:
    """Where the wrist is: towards the arm, and farther out than the object goes in any other direction."""
    inside = usual > 0.3
    if not inside.any() or not arm.any():
        return np.zeros_like(inside)
    points = np.indices(usual.shape).transpose(1, 2, 0)
    depth = cv2.distanceTransform(as_mask(inside), cv2.DIST_L2, 3)[inside]
    offsets = points - np.average(points[inside], axis=0, weights=depth**2)
    towards = np.average(offsets[arm > 0], axis=0, weights=arm[arm > 0] ** 2)
    distances = np.linalg.norm(offsets, axis=2)
    armward = offsets @ towards > 0.75 * distances * np.linalg.norm(towards)
    reach = np.percentile(distances[inside & ~armward], 97) if (inside & ~armward).any() else 0
    return np.asarray(armward & (distances > reach) & (distances < 1.4 * reach))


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
