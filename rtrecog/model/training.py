"""From samples to a model."""

from collections.abc import Sequence

import numpy as np

from rtrecog.arrays import Floats, Integers, unit
from rtrecog.features.describer import Describer
from rtrecog.model.cache import stranger_samples
from rtrecog.model.calibration import Calibration, calibration_of
from rtrecog.model.finder import fit_finder
from rtrecog.model.matcher import fit_matcher
from rtrecog.model.model import Model
from rtrecog.model.poses import fit_poses
from rtrecog.model.samples import Samples
from rtrecog.model.whitening import Whitening, fit_whitening
from rtrecog.settings import Settings
from rtrecog.subspace.kernels import spread_sample

MOST_SCENE_PARTS = 240
TWIN_CANDIDATES = 5


def fit_model(
    samples: Sequence[Samples], describer: Describer, settings: Settings, unwanted: Sequence[Samples] = ()
) -> Model:
    """Samples that share a name are one object. Each of `unwanted` is a thing that must never be named.

    Without samples the model names nothing, but still tells one stranger from the next.
    """
    objects: dict[str, list[Samples]] = {}
    for capture in samples:
        objects.setdefault(capture.name, []).append(capture)
    things, captures = [*objects.values(), *([thing] for thing in unwanted)], [*samples, *unwanted]
    strangers, calibration = (
        stranger_samples(describer),
        calibration_of(describer.kind, settings.matching.method),
    )

    scenes = spread_sample([capture.scenes for capture in captures or [strangers]], MOST_SCENE_PARTS)
    whitening = fit_whitening(
        [[capture.poses for capture in thing] for thing in things], strangers.poses, scenes
    )
    views = [np.concatenate([_views(capture, whitening) for capture in thing]) for thing in things]
    own = views[: len(objects)]
    negatives = negatives_for(own, scenes, strangers, whitening, calibration)
    return Model(
        names=list(objects),
        unwanted=len(unwanted),
        describer=describer,
        training=settings.training,
        calibration=calibration,
        whitening=whitening,
        matcher=fit_matcher(own, views[len(objects) :], negatives, settings.matching),
        finder=fit_finder(
            [np.concatenate([capture.cells for capture in group]) for group in objects.values()],
            [capture.scene_cells for capture in captures or [strangers]],
            strangers.scene_cells,
        ),
        poses=fit_poses(list(objects.values()), len(whitening.mean)),
        elongations=np.reshape([_range_of(group) for group in objects.values()], (-1, 2)),
        backdrops=np.unique(np.concatenate([capture.backdrops for capture in (*samples, strangers)]), axis=0),
        twins=_twins(own, calibration.same_object),
    )


def negatives_for(
    objects: Sequence[Floats],
    scenes: Floats,
    strangers: Samples,
    whitening: Whitening,
    calibration: Calibration,
) -> Floats:
    """Made-up strangers and places, and parts of the scenes but for any that shows an object."""
    parts = whitening(scenes)
    empty = (parts @ np.concatenate([parts[:0], *objects]).T).max(
        axis=1, initial=0
    ) < calibration.another_object
    return np.concatenate([_views(strangers, whitening), whitening(strangers.scenes), parts[empty]])


def _twins(objects: Sequence[Floats], alike: float) -> Integers:
    """Pairs in which the first's views come as near the second's as new views of that one would."""
    middles = np.array([unit(views.mean(axis=0)) for views in objects])
    nearness = {
        (index, other): (views @ objects[other].T).max(axis=1).mean()
        for index, views in enumerate(objects)
        for other in np.argsort(-(middles @ middles[index]))[:TWIN_CANDIDATES]
        if other != index
    }
    pairs = sorted((pair for pair in nearness if nearness[pair] > alike), key=lambda pair: -nearness[pair])
    return np.array(pairs, int).reshape(-1, 2)


def _range_of(captures: Sequence[Samples]) -> tuple[float, float]:
    elongations = np.concatenate([capture.elongations for capture in captures])
    return elongations.min(), elongations.max()


def _views(capture: Samples, whitening: Whitening) -> Floats:
    """(views, dimensions): the middle of each view's variations."""
    return unit(whitening(capture.poses).mean(axis=1))
