"""The feature vectors that a model is trained from."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, product

import numpy as np
from numpy.random import Generator

from rtrecog.arrays import Floats, Image, Integers
from rtrecog.features.crops import PHOTO_SIDE, SIDE, Crop, crop_view
from rtrecog.features.describer import Describer
from rtrecog.model.strangers import stranger
from rtrecog.model.variations import clutter, part_of, turned, vary
from rtrecog.settings.recognition import TrainingSettings
from rtrecog.threads import in_parallel
from rtrecog.views import View

VARIATIONS, MOST_VARIATIONS = 6, 16
ENOUGH_VARIATIONS = 48  # a capture of few views gets more variations of each
TURNS = 8  # places round the circle at which a view is learnt, for objects that lie at any angle
SCENE_PARTS = 12
STRANGERS, EMPTY_PLACES = 200, 60
PHOTO_SIDES = (PHOTO_SIDE, SIDE, 256, 192)  # without a mask, the object's size is not known
SEARCH_SIDES = (80, 96, 128, SIDE)  # a search meets objects at other sizes than a crop's


@dataclass(frozen=True, eq=False)
class Samples:
    """One capture's n views as vectors, in float16."""

    name: str
    varied: Floats
    """(n, turns, k, d): each view and then its variations, upright or at each of `TURNS` angles."""
    sketches: Floats
    """(n, turns, 4, s): the first variations as a search would see them."""
    angles: Floats
    """(n,): degrees on the turntable, or NaN."""
    scenes: Floats
    """(m, d): parts of the scenes without the object."""
    scene_sketches: Floats
    """(m, s)"""

    @property
    def clean(self) -> Floats:
        """(n, d): each view as enrolled."""
        return self.varied[:, 0, 0].astype(np.float32)

    def select(self, views: Integers) -> "Samples":
        per_view = ("varied", "sketches", "angles")
        return replace(self, **{field: getattr(self, field)[views] for field in per_view})


def describe_views(
    name: str,
    views: Sequence[View],
    describer: Describer,
    settings: TrainingSettings,
    scenes: Sequence[Image] = (),
) -> Samples:
    """The same pictures always give the same samples."""
    crops = [crop_view(view) for view in views]
    rng = np.random.default_rng(zlib.crc32(crops[0].image.tobytes()))
    turns = np.linspace(0, 360, TURNS if settings.any_angle else 1, endpoint=False)
    count = int(np.clip(ENOUGH_VARIATIONS // (len(views) * len(turns)), VARIATIONS, MOST_VARIATIONS))

    def describe(job: tuple[tuple[Crop, float], Generator]) -> tuple[Floats, Floats]:
        (crop, turn), chance = job
        variations = (vary(crop, chance, scenes, turn) for _ in range(count))
        return _described([turned(crop, turn), *variations], describer)

    poses = list(product(crops, turns))
    described = list(in_parallel(describe, zip(poses, rng.spawn(len(poses)), strict=True)))
    varied, sketches = (
        np.reshape(part, (len(views), len(turns), *part[0].shape)) for part in zip(*described, strict=True)
    )
    angles = np.array([view.angle for view in views], float)
    parts = [part_of(scenes[index % len(scenes)], SIDE, rng) for index in range(SCENE_PARTS if scenes else 0)]
    return Samples(name, varied, sketches, angles, *_empty_places(parts, describer, varied, sketches))


def describe_strangers(describer: Describer) -> Samples:
    """Made-up objects, one view each, with made-up clutter for scenes."""
    rng = np.random.default_rng(0)
    made = describe_views("", [stranger(rng) for _ in range(STRANGERS)], describer, TrainingSettings())
    scenes, sketches = _empty_places(_rooms(rng), describer, made.varied, made.sketches)
    return replace(made, scenes=scenes, scene_sketches=sketches)


def _rooms(rng: Generator) -> list[Image]:
    return [clutter(SIDE, rng, shapes=int(rng.integers(30))) for _ in range(EMPTY_PLACES)]


def _described(crops: list[Crop], describer: Describer) -> tuple[Floats, Floats]:
    """Vectors of a view and its variations, and sketches of the first variations."""
    if crops[0].mask is None:
        vectors = [describer.describe(crop.at(side)) for crop, side in zip(crops, cycle(PHOTO_SIDES))]
    else:
        # Every other one goes by its box alone, as an object that was found without an outline does.
        vectors = [
            describer.survey(crop.image).vector(crop.box) if index % 2 else describer.describe(crop)
            for index, crop in enumerate(crops)
        ]
    sketches = [_sketch(crop, side, describer) for crop, side in zip(crops[1:], SEARCH_SIDES, strict=False)]
    return np.array(vectors, np.float16), np.array(sketches, np.float16)


def _sketch(crop: Crop, side: int, describer: Describer) -> Floats:
    smaller = crop.at(side)
    return np.asarray(describer.survey(smaller.image).sketches(smaller.box[None])[0])


def _empty_places(
    parts: list[Image], describer: Describer, varied: Floats, sketches: Floats
) -> tuple[Floats, Floats]:
    """Vectors and sketches of `parts`, as long as those of `varied` and `sketches` even if there are none."""
    vectors = np.array([describer.describe(Crop(part)) for part in parts], np.float16)
    rough = np.array([_sketch(Crop(part), SEARCH_SIDES[1], describer) for part in parts], np.float16)
    return vectors.reshape(-1, varied.shape[-1]), rough.reshape(-1, sketches.shape[-1])
