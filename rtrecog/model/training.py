"""From samples to a model."""

from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np

from rtrecog.arrays import Floats, Integers, spread, unit
from rtrecog.features.describer import Describer
from rtrecog.model.cache import stranger_samples
from rtrecog.model.calibration import Calibration, calibration_of
from rtrecog.model.finder import fit_finder
from rtrecog.model.learning import MOST_SCENE_PARTS, Learner, Learnt, Thing, views_in
from rtrecog.model.looks import Looks
from rtrecog.model.matcher import fit_matcher
from rtrecog.model.model import Model
from rtrecog.model.poses import fit_pose_space, gather_poses
from rtrecog.model.samples import Samples
from rtrecog.model.whitening import Space, fit_space
from rtrecog.names import NOT_THIS, by_name
from rtrecog.progress import Progress, silently
from rtrecog.settings import Settings
from rtrecog.subspace.kernels import spread_sample
from rtrecog.threads import in_background, one_blas_thread

TYPICAL_THINGS, TYPICAL_CAPTURES = 250, 16  # that the spaces are fitted on: of a gallery, and of each thing
TWIN_CANDIDATES, TWINS_AT_ONCE = 5, 512


def fit_model(
    samples: Sequence[Samples], describer: Describer, settings: Settings, unwanted: Sequence[Samples] = ()
) -> Model:
    """Samples that share a name are one object. Each of `unwanted` is a thing that must never be named.

    Without samples the model names nothing, but still tells one stranger from the next.
    """
    return fit_model_from(things_of(by_name(samples), unwanted), lambda capture: capture, describer, settings)


def things_of[Key: Hashable](
    objects: Mapping[str, Sequence[Key]], unwanted: Sequence[Key]
) -> list[Thing[Key]]:
    return [
        *((name, tuple(keys)) for name, keys in objects.items()),
        *((NOT_THIS, (key,)) for key in unwanted),
    ]


def fit_model_from[Key: Hashable](
    things: Sequence[Thing[Key]],
    load: Callable[[Key], Samples | None],
    describer: Describer,
    settings: Settings,
    progress: Progress = silently,
    learner: Learner | None = None,
) -> Model:
    """As `fit_model`, for more captures than memory holds. Those that `load` as None are left out.

    The spaces, which take most of the time, may be those of an earlier model's `learner`.
    """
    strangers = stranger_samples(describer)
    calibration = calibration_of(describer.kind, settings.matching.method)
    places: Sequence[Samples | Learnt]
    if learner:
        places = learnt = learner.learn(things, load, progress)
    else:
        chosen = [spread(keys, TYPICAL_CAPTURES) for _, keys in spread(things, TYPICAL_THINGS)]
        loaded = {key: load(key) for key in progress([key for keys in chosen for key in keys], "Describing")}
        typical = [own for keys in chosen if (own := [one for key in keys if (one := loaded[key])])]
        places = [capture for own in typical for capture in own]
        learner = _fit_learner(typical, _scenes_of(places or [strangers]), strangers, describer)
        learnt = learner.learn(things, lambda key: loaded.get(key) or load(key), progress)
    places, space, pose_space = places or [strangers], learner.space, learner.pose_space
    named = [one for one in learnt if one.name != NOT_THIS]
    views, vetoes = [one.views for one in named], [one.views for one in learnt[len(named) :]]
    negatives = negatives_for(views, _scenes_of(places), strangers, space, calibration)
    return Model(
        names=[one.name for one in named],
        unwanted=len(vetoes),
        describer=describer,
        training=settings.training,
        calibration=calibration,
        whitening=space,
        matcher=fit_matcher(views, vetoes, negatives, settings.matching),
        finder=fit_finder(
            [one.cells for one in named], [capture.scene_cells for capture in places], strangers.scene_cells
        ),
        poses=gather_poses(pose_space, [one.turn for one in named], [one.angles for one in named]),
        looks=Looks(
            np.reshape([one.elongations for one in named], (-1, 2)),
            np.array([one.palette for one in named]),
            np.unique(np.concatenate([strangers.backdrops, *(one.backdrops for one in named)]), axis=0),
        ),
        twins=_twins(views, calibration.same_object),
    )


def negatives_for(
    objects: Sequence[Floats], scenes: Floats, strangers: Samples, space: Space, calibration: Calibration
) -> Floats:
    """Made-up strangers and places, and parts of the scenes but for any that shows an object."""
    parts = space(scenes)
    nearest = np.max([np.zeros(len(parts)), *((views @ parts.T).max(axis=0) for views in objects)], axis=0)
    empty = parts[nearest < calibration.another_object]
    return np.concatenate([views_in(space, strangers), space(strangers.scenes), empty])


def _fit_learner(
    objects: Sequence[Sequence[Samples]], scenes: Floats, strangers: Samples, describer: Describer
) -> Learner:
    poses = [[capture.poses for capture in own] for own in objects]
    with one_blas_thread():  # throughout, so that the rounding does not depend on which is done first
        pose_space = in_background(lambda: fit_pose_space(objects, strangers.varied.shape[-1]))
        space = fit_space(poses, strangers.poses, scenes, describer.aspects)
        return Learner(describer, space, pose_space.result())


def _scenes_of(places: Sequence[Samples | Learnt]) -> Floats:
    return spread_sample([place.scenes for place in places], MOST_SCENE_PARTS)


def _twins(objects: Sequence[Floats], alike: float) -> Integers:
    """Pairs in which the first's views come as near the second's as new views of that one would."""
    middles, nearness = np.array([unit(views.mean(axis=0)) for views in objects]), {}
    for start in range(0, len(objects), TWINS_AT_ONCE):
        for index, cosines in enumerate(middles[start : start + TWINS_AT_ONCE] @ middles.T, start):
            for other in set(np.argsort(-cosines)[:TWIN_CANDIDATES].tolist()) - {index}:
                nearness[index, other] = (objects[index] @ objects[other].T).max(axis=1).mean()
    pairs = sorted((pair for pair in nearness if nearness[pair] > alike), key=lambda pair: -nearness[pair])
    return np.array(pairs, int).reshape(-1, 2)
