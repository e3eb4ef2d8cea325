"""Finding the enrolled objects in a photo, which has no past and no empty scene to go by."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from heapq import merge

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.boxes import Box
from rtrecog.features.cells import Cells
from rtrecog.features.crops import place_in, trimmed
from rtrecog.model.model import Model
from rtrecog.outlining.following import outline_of
from rtrecog.outlining.photos import CLEAN, margin_for, standing_out, with_margin
from rtrecog.recognition.observing import (
    Observation,
    observe_lead,
    observe_outline,
    observe_whole,
    same_thing,
)
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.searching import SIDES
from rtrecog.threads import in_parallel
from rtrecog.views import View

MISSES = 3  # leads that come to nothing before the weaker ones are given up
MOST_LEADS = 100
PLAUSIBLE = 0.2
ABSENT = 0.25  # of the energy in a set's better pictures: below it, a picture lacks the thing
CONTENDING = 0.5
SAME_BOX = 0.7  # overlap


def look_over(model: Model, photo: View) -> list[Observation]:
    """The distinct things that are most like enrolled objects, the likest first: at least one."""
    return _distinct(_observations(model, photo))


def features_of_set(model: Model, pictures: Iterable[View]) -> tuple[Floats, float]:
    """Of the likest things in each picture that has one, and the share of their energy that counts."""
    looks = [_observations(model, picture) for picture in pictures]
    found = (
        _distinct(looks[0])[:1] if len(looks) == 1 else [one for seen in looks for one in _contenders(seen)]
    )
    usual = np.percentile([seen.energy for seen in found] or [0], 75)
    found = [seen for seen in found if seen.energy >= ABSENT * usual]
    return np.array([seen.features for seen in found]), sum(seen.share for seen in found) / max(1, len(found))


def _contenders(seen: list[Observation]) -> list[Observation]:
    """The luckiest mask of each picture would flatter a look-alike, and that does not average out."""
    best = _distinct(seen)[0]
    clean = [one for one in seen if one.outlined and one.box.overlap(best.box) > SAME_BOX]
    return clean or [one for one in seen if one.energy >= CONTENDING * best.energy]


def _observations(model: Model, photo: View) -> list[Observation]:
    if photo.mask is not None and photo.mask.any():
        picture = Picture(photo.image)
        return [observe_outline(model, picture, place_in(photo.image, photo.mask), trimmed(photo.mask))]
    margin = margin_for(photo.image)
    seen = _candidates(model, Picture(with_margin(photo.image, margin)))
    return [replace(o, box=o.box.shifted(-margin, -margin).within(Box.of(photo.image))) for o in seen]


def _distinct(seen: list[Observation]) -> list[Observation]:
    distinct: list[Observation] = []
    for observation in sorted(seen, key=lambda observation: -observation.strength):
        if not any(same_thing(observation, other) for other in distinct):
            distinct.append(observation)
    return distinct


def _candidates(model: Model, picture: Picture) -> Iterator[Observation]:
    sides = SIDES if picture.box.area > 400**2 else SIDES[:1]
    sights = in_parallel(partial(model.describer.cells, picture.image), sides)
    patch = standing_out(overview := next(sights))  # the closer sight is still being taken
    if patch.contrast > CLEAN and model.is_at_home(picture.image, overview.border):
        picture.home_share = model.matcher.share_at_home
    mask = outline_of(picture.image, patch.height)
    if mask.any():
        outline = observe_outline(model, picture, place_in(picture.image, mask), trimmed(mask))
        yield replace(outline, outlined=patch.contrast > CLEAN)
    if patch.contrast < CLEAN or not mask.any():
        yield replace(observe_whole(model, picture), outlined=False)
    yield from _followed_up(model, picture, [overview, *sights])


def _followed_up(model: Model, picture: Picture, sights: list[Cells]) -> Iterator[Observation]:
    leads = (model.finder.leads(cells, model.calibration.least_lead) for cells in sights)
    tried: list[Box] = []
    misses = 0
    for lead in merge(*leads, key=lambda lead: -lead.strength):
        box = place_in(picture.image, lead.mask)
        if any(box.overlap(other) > 0.6 for other in tried):
            continue
        tried.append(box)
        if seen := observe_lead(model, picture, box, lead.owner, sights[0].border):
            yield seen
        misses += not seen or seen.score < PLAUSIBLE
        if misses == MISSES or len(tried) == MOST_LEADS:
            return
