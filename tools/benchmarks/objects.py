"""As many distinct objects as are asked for, from the demo's six."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, unit
from rtrecog.demo.render import NAMES, views_of
from rtrecog.model.samples import Samples
from rtrecog.views import View

VIEWS = 36


def name_of(index: int) -> str:
    return f"object-{index:05}"


def rendered(index: int, count: int, held_out: bool = False) -> list[View]:
    """One of the demo's objects; after the first six, recoloured and stretched."""
    start, tilt = (180 / count, 27) if held_out else (0, 20)
    views = views_of(NAMES[index % len(NAMES)], count, start, tilt)
    if index < len(NAMES):
        return list(views)
    rng = np.random.default_rng(index)
    rotation, stretch = np.linalg.qr(rng.normal(size=(3, 3)))[0], rng.uniform(0.7, 1.3)
    colours = np.column_stack([rotation, 128 - 128 * rotation.sum(axis=1)])

    def altered(view: View) -> View:
        assert view.mask is not None
        image = cv2.copyTo(cv2.transform(view.image, colours), view.mask, view.image.copy())
        size = round(stretch * image.shape[1]), len(image)
        mask = cv2.resize(view.mask, size, interpolation=cv2.INTER_NEAREST)
        return View(cv2.resize(image, size), mask, view.angle)

    return [altered(view) for view in views]


class Described(NamedTuple):
    samples: Samples
    held_out: Floats
    """(views, d): between the enrolled angles, and from higher up."""


class Population:
    """The described objects, and beyond them others that cost no pass of the network.

    A derived object has a described one's changes from view to view, round a mean of its own. That mean is
    drawn from the described objects' distribution, so derived objects lie as far apart as they do.
    """

    def __init__(self, described: Sequence[Described]) -> None:
        self._described = described
        self._means = np.array([one.samples.varied.mean(axis=(0, 1, 2), dtype="f") for one in described])

    def __getitem__(self, index: int) -> Described:
        count = len(self._described)
        samples, held_out = self._described[index % count]
        if index >= count:
            weights = np.random.default_rng(index).standard_normal(count, np.float32) / count**0.5
            weights += 1 / count - weights.mean()
            shift = weights @ self._means - self._means[index % count]
            samples = replace(samples, varied=unit(samples.varied + shift).astype("e"))
            held_out = unit(held_out + shift)
        return Described(replace(samples, name=name_of(index)), held_out)
