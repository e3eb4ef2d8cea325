"""The feature vectors and the cells that a model is trained from."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle, product, repeat
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from rtrecog.arrays import Floats, Image, Integers, spread
from rtrecog.features.cells import thinned
from rtrecog.features.crops import SIDE, Crop, crop_view
from rtrecog.features.describer import USUAL_SIDE, Describer
from rtrecog.model.strangers import blob, stranger
from rtrecog.model.variations import clutter, part_of, surface, turned, vary
from rtrecog.outlining.masks import elongation
from rtrecog.outlining.photos import border_colour
from rtrecog.settings.recognition import TrainingSettings
from rtrecog.threads import in_parallel
from rtrecog.views import View

VARIATIONS, MOST_VARIATIONS = 6, 32
ENOUGH_VARIATIONS = 120  # a capture of few views gets more variations of each
TURNS = 8  # places round the circle at which a view is learnt, for objects that lie at any angle
SCENE_PARTS, MOST_SCENES = 12, 6
STRANGERS, EMPTY_PLACES = 200, 60
GLIMPSE_SIDES = (64, 96, SIDE, 64, 128, 96, 288)  # a search meets objects at other sizes than a crop's
FEWEST_GLIMPSES = 28
OWN_CELLS, SCENE_CELLS = 192, 256

type Pose = tuple[int, int, int]
"""A view at one turn, told by its pixels."""


class Early(NamedTuple):
    """What can be described of a pose before the rest of its capture is known."""

    varied: Floats
    cells: Floats


@dataclass(frozen=True, eq=False)
class Samples:
    """One capture's n views as vectors, in float16."""

    name: str
    varied: Floats
    """(n, turns, k, d): each view and then its variations, upright or at each of `TURNS` angles."""
    angles: Floats
    """(n,): degrees on the turntable, or NaN."""
    elongations: Floats
    """(n,): of each view's mask."""
    cells: Floats
    """(any, c): what the object's parts look like, at several sizes."""
    scenes: Floats
    """(any, d): parts of the scenes without the object."""
    scene_cells: Floats
    """(any, c)"""
    backdrops: Floats
    """(any, 3): the colour of each scene's border."""

    @property
    def clean(self) -> Floats:
        """(n, d): each view as enrolled."""
        return self.varied[:, 0, 0].astype(np.float32)

    @property
    def poses(self) -> Floats:
        """(n × turns, k, d), the upright ones first."""
        return self.varied.swapaxes(0, 1).reshape(-1, *self.varied.shape[2:])

    def select(self, views: Integers) -> Samples:
        return replace(
            self, varied=self.varied[views], angles=self.angles[views], elongations=self.elongations[views]
        )


def describe_views(
    name: str,
    views: Sequence[View],
    describer: Describer,
    settings: TrainingSettings,
    scenes: Sequence[Image] = (),
    known: Mapping[Pose, Early] | None = None,
) -> Samples:
    """The same pictures always give the same samples, but for those `known` from `describe_early`."""
    crops, scenes, turns = [crop_view(view) for view in views], spread(scenes, MOST_SCENES), _turns(settings)
    rng = np.random.default_rng(zlib.crc32(crops[0].image.tobytes()))
    poses = list(product(crops, turns))
    count = int(np.clip(ENOUGH_VARIATIONS // len(poses), VARIATIONS, MOST_VARIATIONS))
    early = [known.get(_pose(*pose)) if known and count == VARIATIONS else None for pose in poses]

    def describe(job: tuple[tuple[Crop, float], Early | None, Generator]) -> Floats:
        pose, ready, chance = job
        return ready.varied if ready else _varied(*pose, count, scenes, chance, describer)

    def glimpse(job: tuple[tuple[Crop, float], Early | None, int, Generator]) -> Floats:
        pose, ready, side, chance = job
        return ready.cells if ready else _glimpse(*pose, side, scenes, chance, describer)

    varied = np.array(list(in_parallel(describe, zip(poses, early, rng.spawn(len(poses)), strict=True))))
    chances = rng.spawn(max(len(poses), FEWEST_GLIMPSES))
    jobs = zip(cycle(poses), chain(early, repeat(None)), cycle(GLIMPSE_SIDES), chances)
    glimpses = list(in_parallel(glimpse, jobs))
    parts = [part_of(scene, SIDE, rng) for scene, _ in zip(cycle(scenes), range(SCENE_PARTS))]
    return Samples(
        name,
        varied.reshape(len(views), len(turns), *varied.shape[1:]),
        np.array([view.angle for view in views], float),
        np.array([elongation(crop.mask) for crop in crops]),
        thinned(np.concatenate(glimpses), OWN_CELLS).astype(np.float16),
        _empty_places(parts, describer, rng).reshape(-1, varied.shape[-1]),
        _scene_cells(scenes, describer).reshape(-1, glimpses[0].shape[-1]),
        np.reshape([border_colour(scene) for scene in scenes], (-1, 3)),
    )


def describe_strangers(describer: Describer) -> Samples:
    """Made-up objects, one view each, with made-up clutter and surfaces for scenes."""
    rng = np.random.default_rng(0)
    made = describe_views("", [stranger(rng) for _ in range(STRANGERS)], describer, TrainingSettings())
    rooms = [clutter(USUAL_SIDE, rng, shapes=int(rng.integers(60))) for _ in range(EMPTY_PLACES * 2 // 3)]
    rooms += [surface(USUAL_SIDE, rng) for _ in range(EMPTY_PLACES // 3)]
    places = _empty_places([cv2.resize(room, (SIDE, SIDE)) for room in rooms], describer, rng)
    return replace(made, scenes=places, scene_cells=_scene_cells(rooms[::3], describer))


def describe_early(
    view: View, describer: Describer, settings: TrainingSettings, scenes: Sequence[Image]
) -> dict[Pose, Early]:
    """One view of a capture whose others are still to come."""
    crop, early = crop_view(view), {}
    for turn in _turns(settings):
        rng = np.random.default_rng(pose := _pose(crop, turn))
        varied = _varied(crop, turn, VARIATIONS, scenes, rng, describer)
        early[pose] = Early(varied, _glimpse(crop, turn, rng.choice(GLIMPSE_SIDES), scenes, rng, describer))
    return early


def _turns(settings: TrainingSettings) -> Floats:
    return np.linspace(0, 360, TURNS if settings.any_angle else 1, endpoint=False)


def _pose(crop: Crop, turn: float) -> Pose:
    return zlib.crc32(crop.image.tobytes()), zlib.crc32(crop.mask.tobytes()), int(turn)


def _varied(
    crop: Crop, turn: float, count: int, scenes: Sequence[Image], rng: Generator, describer: Describer
) -> Floats:
    """The view, and then its variations.

    Every other one goes by its box alone, so that a rough mask does as well as a true one.
    """
    crops = [turned(crop, turn), *(vary(crop, rng, scenes, turn) for _ in range(count))]
    places = (crop.box if index % 2 else crop.mask for index, crop in enumerate(crops))
    vectors = [describer.survey(crop.image).vector(place) for crop, place in zip(crops, places, strict=True)]
    return np.array(vectors, np.float16)


def _glimpse(
    crop: Crop, turn: float, side: int, scenes: Sequence[Image], rng: Generator, describer: Describer
) -> Floats:
    """Some of the object's cells, as a search would meet them."""
    seen = vary(crop, rng, scenes, turn) if rng.random() < 0.7 else turned(crop, turn)
    cells = describer.cells(seen.image, side).under(seen.mask)
    return rng.permutation(cells)[:48]  # or the large sizes would crowd out the small


def _empty_places(parts: Sequence[Image], describer: Describer, rng: Generator) -> Floats:
    places = [(part, blob(rng)) for part in parts]
    vectors = in_parallel(lambda place: describer.survey(place[0]).vector(place[1]), places)
    return np.array(list(vectors), np.float16)


def _scene_cells(scenes: Sequence[Image], describer: Describer) -> Floats:
    if not scenes:
        return np.empty(0, np.float16)
    sights = [(scenes[0], 1.5 * USUAL_SIDE), *((scene, USUAL_SIDE) for scene in scenes)]
    cells = in_parallel(lambda sight: describer.cells(*sight).flat, sights)
    return thinned(np.concatenate(list(cells)), SCENE_CELLS).astype(np.float16)
