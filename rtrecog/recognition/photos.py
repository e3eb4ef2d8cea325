"""Finding the enrolled objects in a photo, which has no past and no empty scene to go by."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial, reduce
from heapq import merge
from itertools import chain, islice

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.boxes import Box
from rtrecog.features.cells import Cells
from rtrecog.features.crops import place_in, trimmed
from rtrecog.model.model import Model
from rtrecog.outlining.following import outline_of
from rtrecog.outlining.masks import as_mask
from rtrecog.outlining.photos import CLEAN, is_calm, margin_for, standing_out, with_margin
from rtrecog.recognition.observing import (
    CLEAR,
    Observation,
    observe_lead,
    observe_outline,
    observe_whole,
    same_thing,
)
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.searching import CLOSE_SIDE, MISSES, MOST_LEADS, PLAUSIBLE, Tip, cells_in
from rtrecog.threads import in_parallel, side_by_side
from rtrecog.views import View

DETAILED = 400  # the side of a photo that has more to show than a usual search sees
SEEN_WELL = 0.02, 0.25  # shares of the picture: less needs a close search, and more may hide another thing
NAMED = 0.5  # score
ABSENT = 0.25  # of the energy in a set's better pictures: below it, a picture lacks the thing
AMPLE, SMALL_COUNTS = 0.25, 0.3  # of the largest candidate's area; the least share of a smaller one's energy
SAME_BOX, SAME_LEAD = 0.7, 0.6  # overlap
BACKDROP = 0.45  # the cosine with the border that the cells of a bare surface keep
ROOM = 4  # cells round what is searched closely


def look_over(model: Model, photo: View) -> list[Observation]:
    """The distinct things that are most like enrolled objects, the likest first: at least one."""
    return _distinct(_observations(model, photo, hasty=True))


def features_of_set(model: Model, pictures: Iterable[View]) -> tuple[Floats, float]:
    """Of the likest thing in each picture that has one, and the share of their energy that counts."""
    first = list(islice(others := iter(pictures), 2))
    looks = [_observations(model, picture, hasty=len(first) == 1) for picture in chain(first, others)]
    found = _distinct(looks[0])[:1] if len(looks) == 1 else [_subject(seen) for seen in looks]
    usual = np.percentile([seen.energy for seen in found] or [0], 75)
    found = [seen for seen in found if seen.energy >= ABSENT * usual]
    return np.array([seen.features for seen in found]), sum(seen.share for seen in found) / max(1, len(found))


def _subject(seen: list[Observation]) -> Observation:
    """What one picture of a set is of, which is seldom a small thing in its background."""
    largest = max(one.box.area for one in seen)
    best = max(seen, key=lambda one: one.energy * np.clip(one.box.area / (AMPLE * largest), SMALL_COUNTS, 1))
    # The luckiest mask of each picture would flatter a look-alike, and that does not average out.
    return next((one for one in seen if one.outlined and one.box.overlap(best.box) > SAME_BOX), best)


def _observations(model: Model, photo: View, hasty: bool) -> list[Observation]:
    if photo.mask is not None and photo.mask.any():
        picture = Picture(photo.image)
        return [observe_outline(model, picture, place_in(photo.image, photo.mask), trimmed(photo.mask))]
    margin = margin_for(photo.image)
    seen = _candidates(model, Picture(with_margin(photo.image, margin)), hasty)
    return [replace(o, box=o.box.shifted(-margin, -margin).within(Box.of(photo.image))) for o in seen]


def _distinct(seen: list[Observation]) -> list[Observation]:
    distinct: list[Observation] = []
    for observation in sorted(seen, key=lambda observation: -observation.strength):
        if not any(same_thing(observation, other) for other in distinct):
            distinct.append(observation)
    return distinct


def _candidates(model: Model, picture: Picture, hasty: bool) -> list[Observation]:
    """What stands out, and where the leads point. A `hasty` search takes no second look at what is clear.

    Small things take a close search. On a calm backdrop they stand out, so it covers only their area.
    """
    detailed, enough, calm = picture.box.area > DETAILED**2, CLEAR if hasty else 1, is_calm(picture.small)
    overview, closely = partial(_overview, model, picture, calm), partial(_close_tips, model, picture)
    if detailed and not calm:
        first, closer = side_by_side(overview, partial(closely, picture.box))
        cells, seen, tips = first
        tips = list(merge(tips, closer, key=lambda tip: -tip.strength))
        return _followed_up(model, picture, tips, cells, seen, enough)
    cells, seen, tips = overview()
    if seen[0].score > enough and not _unexplained(cells, picture, seen[:1]):
        return seen[:1]
    seen = _followed_up(model, picture, tips, cells, seen, enough)
    if detailed and (area := _unexplained(cells, picture, seen)):
        return _followed_up(model, picture, closely(area), cells, seen, NAMED if hasty else 1)
    return seen


def _overview(model: Model, picture: Picture, calm: bool) -> tuple[Cells, list[Observation], list[Tip]]:
    cells = model.describer.cells(picture.image)
    return cells, *side_by_side(
        lambda: _standing_out(model, picture, cells, calm), lambda: _tips(model, picture, picture.box, cells)
    )


def _close_tips(model: Model, picture: Picture, area: Box) -> list[Tip]:
    return _tips(model, picture, area, cells_in(model, picture, area, CLOSE_SIDE))


def _standing_out(model: Model, picture: Picture, cells: Cells, calm: bool) -> list[Observation]:
    """What is unlike the border; and the whole photo, unless that is set off cleanly."""
    patch = standing_out(cells)
    in_clutter = patch.contrast < CLEAN and not calm  # which excuses a poor crop
    picture.at_home = not in_clutter and model.is_at_home(picture.image, cells.border)
    mask, seen = outline_of(picture.image, patch.height), []
    if mask.any():
        outline = observe_outline(model, picture, place_in(picture.image, mask), trimmed(mask))
        seen.append(replace(outline, outlined=patch.contrast > CLEAN))
    if patch.contrast < CLEAN or not mask.any():
        seen.append(replace(observe_whole(model, picture), outlined=False))
    return seen


def _tips(model: Model, picture: Picture, area: Box, cells: Cells) -> list[Tip]:
    leads = model.finder.leads(cells, model.calibration.least_lead)
    return [Tip.of(lead, picture, area) for lead in islice(leads, MOST_LEADS)]


def _unexplained(cells: Cells, picture: Picture, seen: list[Observation]) -> Box | None:
    """The area round what is unlike the photo's border, and has neither a name nor been seen well enough."""
    looked_at, cell = np.zeros(picture.small.shape[:2], np.uint8), picture.box.width // cells.shape[1]
    least, most = (share * picture.box.area for share in SEEN_WELL)
    places = [
        one.box.grown(1.1).padded(cell) for one in seen if one.score > NAMED or least < one.box.area < most
    ]
    for place in places:
        looked_at[picture.small_box(place).slices] = 255
    more = as_mask((cells.likeness(cells.border) < BACKDROP) & (cells.covered(looked_at) < 0.3))
    if not more.any():
        return None
    area = place_in(picture.image, more).padded(ROOM * cell)
    # Its border stands for the backdrop, so it must not cut through an object, which would hide a twin.
    return reduce(Box.joined, filter(area.overlap, places), area).within(picture.box)


def _followed_up(
    model: Model, picture: Picture, tips: list[Tip], overview: Cells, seen: list[Observation], enough: float
) -> list[Observation]:
    """What was `seen`, and what the tips show. An object whose score is `enough` gets no second look."""
    new: list[Tip] = []
    for tip in tips:
        settled = (one.box for one in seen if one.best == model.names[tip.owner] and one.score > enough)
        if not any(tip.place.overlap(box) > SAME_LEAD for box in (*settled, *(one.place for one in new))):
            new.append(tip)
    misses = 0
    for found in in_parallel(
        lambda tip: observe_lead(model, picture, tip.place, tip.owner, overview.border), new
    ):
        seen = [*seen, found] if found else seen
        misses += not found or found.score < PLAUSIBLE
        if misses == MISSES:
            break
    return seen
