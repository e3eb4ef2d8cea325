"""From samples to a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from rtrecog.arrays import Floats, Integers, spread, unit
from rtrecog.features.describer import Describer
from rtrecog.model.cache import stranger_samples
from rtrecog.model.calibration import Calibration, calibration_of
from rtrecog.model.finder import cells_kept, fit_finder
from rtrecog.model.looks import Looks
from rtrecog.model.matcher import fit_matcher
from rtrecog.model.model import Model
from rtrecog.model.poses import fit_pose_space, gather_poses, turn_of
from rtrecog.model.samples import Samples
from rtrecog.model.whitening import Space, Whitening, fit_space
from rtrecog.names import NOT_THIS, by_name
from rtrecog.progress import Progress, silently
from rtrecog.settings import Settings
from rtrecog.subspace.kernels import spread_sample
from rtrecog.threads import in_parallel

MOST_SCENE_PARTS = 240
TYPICAL_THINGS, TYPICAL_CAPTURES = 250, 16  # that the spaces are fitted on: of a gallery, and of each thing
TWIN_CANDIDATES, TWINS_AT_ONCE = 5, 512

Key = TypeVar("Key")


class Learnt(NamedTuple):
    """What a model needs of one thing: a small part of its samples."""

    name: str
    views: Floats
    cells: Floats
    turn: Floats
    angles: Floats
    elongations: tuple[float, float]
    palette: Floats
    backdrops: Floats


def fit_model(
    samples: Sequence[Samples], describer: Describer, settings: Settings, unwanted: Sequence[Samples] = ()
) -> Model:
    """Samples that share a name are one object. Each of `unwanted` is a thing that must never be named.

    Without samples the model names nothing, but still tells one stranger from the next.
    """
    return fit_model_from(by_name(samples), unwanted, lambda capture: capture, describer, settings)


def fit_model_from(
    objects: Mapping[str, Sequence[Key]],
    unwanted: Sequence[Key],
    load: Callable[[Key], Samples | None],
    describer: Describer,
    settings: Settings,
    progress: Progress = silently,
    earlier: Model | None = None,
) -> Model:
    """As `fit_model`, for more captures than memory holds. Those that `load` as None are left out.

    The spaces, which take most of the time, may be those of an `earlier` model.
    """
    things = [*objects.items(), *((NOT_THIS, [key]) for key in unwanted)]
    strangers = stranger_samples(describer)
    calibration = calibration_of(describer.kind, settings.matching.method)

    chosen = [spread(keys, TYPICAL_CAPTURES) for _, keys in spread(things, TYPICAL_THINGS)]
    loaded = {id(key): load(key) for key in progress([key for keys in chosen for key in keys], "Describing")}
    typical = [own for keys in chosen if (own := [one for key in keys if (one := loaded[id(key)])])]
    places = [capture for own in typical for capture in own] or [strangers]
    scenes = spread_sample([capture.scenes for capture in places], MOST_SCENE_PARTS)
    if earlier:
        space, pose_space = earlier.whitening, earlier.poses.space
    else:
        poses = [[capture.poses for capture in own] for own in typical]
        space = fit_space(poses, strangers.poses, scenes, describer.aspects)
        pose_space = fit_pose_space(typical, strangers.varied.shape[-1])

    def learn(thing: tuple[str, Sequence[Key]]) -> Learnt | None:
        captures = (loaded.get(id(key)) or load(key) for key in thing[1])
        return _learnt(thing[0], filter(None, captures), describer, space, pose_space, len(things))

    learnt = [one for one in progress(in_parallel(learn, things), "Training", len(things)) if one]
    named = [one for one in learnt if one.name != NOT_THIS]
    views, vetoes = [one.views for one in named], [one.views for one in learnt[len(named) :]]
    negatives = negatives_for(views, scenes, strangers, space, calibration)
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


def views_in(space: Space, capture: Samples) -> Floats:
    """(views, dimensions): the middle of each view's variations."""
    return space(capture.poses.mean(axis=1, dtype=np.float32))


def negatives_for(
    objects: Sequence[Floats], scenes: Floats, strangers: Samples, space: Space, calibration: Calibration
) -> Floats:
    """Made-up strangers and places, and parts of the scenes but for any that shows an object."""
    parts = space(scenes)
    nearest = np.max([np.zeros(len(parts)), *((views @ parts.T).max(axis=0) for views in objects)], axis=0)
    empty = parts[nearest < calibration.another_object]
    return np.concatenate([views_in(space, strangers), space(strangers.scenes), empty])


def _learnt(
    name: str,
    captures: Iterable[Samples],
    describer: Describer,
    space: Space,
    pose_space: Whitening,
    things: int,
) -> Learnt | None:
    turn, parts = None, []
    for capture in captures:
        turn = turn or turn_of([capture])
        colours = describer.colours(capture.poses).mean(axis=1)
        parts.append(
            (views_in(space, capture), colours, capture.cells, capture.elongations, capture.backdrops)
        )
    if not parts:
        return None
    views, colours, cells, elongations, backdrops = map(np.concatenate, zip(*parts, strict=True))
    return Learnt(
        name=name,
        views=views,
        cells=cells_kept(cells, things),
        turn=pose_space(turn.clean) if turn else pose_space.axes[:0],
        angles=turn.angles if turn else np.empty(0),
        elongations=(elongations.min(), elongations.max()),
        palette=colours.mean(axis=0),
        backdrops=backdrops,
    )


def _twins(objects: Sequence[Floats], alike: float) -> Integers:
    """Pairs in which the first's views come as near the second's as new views of that one would."""
    middles, nearness = np.array([unit(views.mean(axis=0)) for views in objects]), {}
    for start in range(0, len(objects), TWINS_AT_ONCE):
        for index, cosines in enumerate(middles[start : start + TWINS_AT_ONCE] @ middles.T, start):
            for other in set(np.argsort(-cosines)[:TWIN_CANDIDATES].tolist()) - {index}:
                nearness[index, other] = (objects[index] @ objects[other].T).max(axis=1).mean()
    pairs = sorted((pair for pair in nearness if nearness[pair] > alike), key=lambda pair: -nearness[pair])
    return np.array(pairs, int).reshape(-1, 2)
