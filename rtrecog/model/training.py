"""From samples to a model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats, unit
from rtrecog.features.describer import Describer
from rtrecog.model.cache import stranger_samples
from rtrecog.model.finder import Finder, prototypes_of
from rtrecog.model.model import Model, Poses
from rtrecog.model.samples import Samples
from rtrecog.model.verifier import fit_verifier
from rtrecog.model.whitening import Whitening, fit_whitening
from rtrecog.settings import Settings
from rtrecog.subspace.kernels import spread_sample
from rtrecog.subspace.references import fit_references

DIMENSIONS, SKETCH_DIMENSIONS = 448, 128
MOST_SCENE_PARTS = 480
SHOWS_AN_OBJECT = 0.5  # a part of a scene that comes this close to an enrolled view is no negative


class _Space(NamedTuple):
    """A gallery in a whitened space."""

    whitening: Whitening
    variations: list[Floats]
    """Per object, (views, k, dimensions)."""
    views: list[Floats]
    """Per object, (views, dimensions): the middle of each view's variations."""
    negatives: Floats


def fit_model(samples: Sequence[Samples], describer: Describer, settings: Settings) -> Model:
    """Samples that share a name are one object."""
    objects: dict[str, list[Samples]] = {}
    for capture in samples:
        objects.setdefault(capture.name, []).append(capture)
    groups, strangers = list(objects.values()), stranger_samples(describer)
    space = _fit_space(groups, strangers, "varied", "scenes", DIMENSIONS)
    rough = _fit_space(groups, strangers, "sketches", "scene_sketches", SKETCH_DIMENSIONS)
    return Model(
        names=list(objects),
        describer=describer,
        matching=settings.matching,
        training=settings.training,
        whitening=space.whitening,
        references=fit_references(
            space.views, **settings.matching.model_dump(exclude={"input_dim", "n_angles"})
        ),
        verifier=fit_verifier(space.views, space.variations, space.negatives),
        finder=Finder(rough.whitening, prototypes_of(rough.views), rough.negatives),
        poses=_poses(groups, space.whitening),
    )


def _fit_space(
    objects: list[list[Samples]], strangers: Samples, vectors: str, scenes: str, dimensions: int
) -> _Space:
    """`vectors` and `scenes` name the fields of `Samples` to work on."""

    def varied(capture: Samples) -> Floats:
        array: Floats = getattr(capture, vectors)
        return array.swapaxes(0, 1).reshape(-1, *array.shape[2:])

    captures = [capture for group in objects for capture in group]
    whitening = fit_whitening([varied(capture) for capture in captures], varied(strangers), dimensions)
    whitened = [[whitening(varied(capture)) for capture in group] for group in objects]
    views = [unit(np.concatenate([capture.mean(axis=1) for capture in group])) for group in whitened]
    common = min(capture.shape[1] for group in whitened for capture in group)
    variations = [np.concatenate([capture[:, :common] for capture in group]) for group in whitened]
    negatives = [
        unit(whitening(varied(strangers)).mean(axis=1)),
        whitening(getattr(strangers, scenes)),
        _without_objects([getattr(capture, scenes) for capture in captures], whitening, views),
    ]
    return _Space(whitening, variations, views, np.concatenate(negatives))


def _without_objects(scenes: list[Floats], whitening: Whitening, views: list[Floats]) -> Floats:
    """Parts of the scenes, except where one happens to show an enrolled object, as on a shelf."""
    parts = whitening(spread_sample(scenes, MOST_SCENE_PARTS))
    return np.asarray(parts[(parts @ np.concatenate(views).T).max(axis=1) < SHOWS_AN_OBJECT])


def _poses(objects: list[list[Samples]], whitening: Whitening) -> Poses:
    """Each capture starts its turn somewhere else, so only an object's first with angles is used."""
    views, angles, owners = [np.empty((0, whitening.axes.shape[1]), np.float32)], [], []
    for index, group in enumerate(objects):
        if turn := next((capture for capture in group if np.isfinite(capture.angles).any()), None):
            views.append(whitening(turn.clean))
            angles += turn.angles.tolist()
            owners += [index] * len(turn.angles)
    return Poses(np.concatenate(views), np.array(angles, float), np.array(owners, int))
