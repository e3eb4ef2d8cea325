"""Reducing each thing's samples to the small part that a model needs."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.features.describer import Describer
from rtrecog.model.finder import SCENE_CELLS, cells_kept
from rtrecog.model.poses import turn_of
from rtrecog.model.samples import Samples
from rtrecog.model.whitening import Space, Whitening
from rtrecog.progress import Progress, silently
from rtrecog.subspace.kernels import spread_sample
from rtrecog.threads import in_parallel

MOST_SCENE_PARTS = 240

type Thing[Key: Hashable] = tuple[str, tuple[Key, ...]]
"""A name, and what stands for each of its captures. A key changes whenever its capture does."""


class Learnt(NamedTuple):
    name: str
    views: Floats
    cells: Floats
    turn: Floats
    angles: Floats
    elongations: tuple[float, float]
    palette: Floats
    backdrops: Floats
    scenes: Floats
    scene_cells: Floats
    """These two are its share of what a model takes of all the scenes."""


class Learner:
    """It remembers the things that it was last given, so only those that have changed are learnt again."""

    def __init__(self, describer: Describer, space: Space, pose_space: Whitening) -> None:
        self._describer, self.space, self.pose_space = describer, space, pose_space
        self._learnt: dict[Hashable, Learnt | None] = {}

    def learn[Key: Hashable](
        self,
        things: Sequence[Thing[Key]],
        load: Callable[[Key], Samples | None],
        progress: Progress = silently,
    ) -> list[Learnt]:
        """Captures that `load` as None are left out, and so is a thing that has no other."""

        def one(thing: Thing[Key]) -> Learnt | None:
            name, keys = thing
            return self._learnt.get(thing) or self._reduced(name, filter(None, map(load, keys)), len(things))

        learnt = progress(in_parallel(one, things), "Training", len(things))
        self._learnt = dict(zip(things, learnt, strict=True))
        return list(filter(None, self._learnt.values()))

    def _reduced(self, name: str, captures: Iterable[Samples], things: int) -> Learnt | None:
        turn, parts, places = None, [], []
        for capture in captures:
            turn = turn or turn_of([capture])
            views, colours = (
                views_in(self.space, capture),
                self._describer.colours(capture.poses).mean(axis=1),
            )
            parts.append((views, colours, capture.cells, capture.elongations, capture.backdrops))
            places.append((capture.scenes, capture.scene_cells))
        if not parts:
            return None
        views, colours, cells, elongations, backdrops = map(np.concatenate, zip(*parts, strict=True))
        scenes, scene_cells = map(list, zip(*places, strict=True))
        return Learnt(
            name=name,
            views=views,
            cells=cells_kept(cells, things),
            turn=self.pose_space(turn.clean) if turn else self.pose_space.axes[:0],
            angles=turn.angles if turn else np.empty(0),
            elongations=(elongations.min(), elongations.max()),
            palette=colours.mean(axis=0),
            backdrops=backdrops,
            scenes=spread_sample(scenes, 1 + MOST_SCENE_PARTS // things),
            scene_cells=spread_sample(scene_cells, 1 + SCENE_CELLS // things),
        )


def views_in(space: Space, capture: Samples) -> Floats:
    """(views, dimensions): the middle of each view's variations."""
    return space(capture.poses.mean(axis=1, dtype=np.float32))
