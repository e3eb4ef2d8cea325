"""Looking at one place in one picture."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.features.crops import (
    SIDE,
    Crop,
    crop_at,
    crop_view,
    cut,
    place_in,
    shrunk,
    square_around,
    trimmed,
)
from rtrecog.model.model import Model
from rtrecog.outlining.foreground import changed_share
from rtrecog.outlining.masks import as_mask, box_of
from rtrecog.outlining.patches import snapped
from rtrecog.results import Verdict
from rtrecog.views import View

SMALL_PIXELS = 160 * 120
EDGE = 0.25  # of the evidence's peak
IN_PLACE = 0.75  # overlap of an object's square with the one that was surveyed, above which that one will do
# The score is fitted on photos. In video, an exact mask raises a stranger's energy with an object's, and a
# hand and motion lower both. Energies are multiplied by these to make up for that.
OUTLINED, FOLLOWED = 0.75, 1.2
LOOSE = 0.7  # the share of an outline's box that the object's own cells should span
UNCHANGED = 0.01  # share of an object's pixels
LEAST_FIT = 0.45  # correlation, below which the best place for its pixels is no sign of where a thing went
REACH = 12  # pixels of the small picture that a thing is followed by from one look to the next


class Picture:
    """A frame or a `still` photo, and a small copy of it for finding what has changed."""

    def __init__(self, image: Image, still: bool = False) -> None:
        self.image, self.still = image, still
        self.share = 1.0
        """What counts of the energies of anything in it."""
        self.box = Box.of(image)
        self.scale = (SMALL_PIXELS / self.box.area) ** 0.5
        """Of the small copy."""

    @cached_property
    def small(self) -> Image:
        return shrunk(
            self.image,
            (max(8, round(self.box.width * self.scale)), max(8, round(self.box.height * self.scale))),
        )

    def small_box(self, box: Box) -> Box:
        return box.scaled(self.scale).within(Box.of(self.small))

    def small_at(self, box: Box) -> Image:
        return self.small[self.small_box(box).slices]


@dataclass(frozen=True, eq=False)
class Observation:
    box: Box
    crop: Crop
    features: Floats
    vector: Floats
    """The features, whitened."""
    embedded: tuple[Floats, Floats]
    """The vector's projection, ready for a window."""
    energies: Floats
    verdict: Verdict
    """On this view alone. Its state means nothing, since no strictness went into it."""
    outlined: bool
    """The place holds some object for certain, whether or not an enrolled one."""
    patch: Image
    """What the small picture showed there."""
    strength: float
    """The score of whatever it is likest, be that an object or a thing that must not be named."""
    share: float
    """Its picture's."""
    carried: int = 0
    """How many looks ago it was described, if its box has been moved along since."""

    @property
    def best(self) -> str:
        return self.verdict.best

    @property
    def score(self) -> float:
        return self.verdict.score

    def outdated(self) -> "Observation":
        """The same, but holding in no picture, so that its place is described anew."""
        return replace(self, patch=self.patch[:0])

    def holds_in(self, picture: Picture) -> bool:
        """Whether the place still looks the same, so that describing it again would tell nothing new."""
        patch = picture.small_at(self.box)
        return (
            patch.size > 0
            and patch.shape == self.patch.shape
            and changed_share(patch, self.patch) < UNCHANGED
        )

    def moved_in(self, picture: Picture) -> tuple[Box, float]:
        """Where nearby its pixels fit best now, and their correlation there."""
        own = picture.small_box(self.box)
        area = Box(own.x - REACH, own.y - REACH, own.width + 2 * REACH, own.height + 2 * REACH)
        area = area.within(Box.of(picture.small))
        height, width = self.patch.shape[:2]
        if min(height, width) < 3 or height > area.height or width > area.width:
            return self.box, 0.0
        fits = cv2.matchTemplate(picture.small[area.slices], self.patch, cv2.TM_CCOEFF_NORMED)
        _, fit, _, (x, y) = cv2.minMaxLoc(fits)
        across, down = (round(shift / picture.scale) for shift in (area.x + x - own.x, area.y + y - own.y))
        moved = self.box.shifted(across, down).within(picture.box)
        return (moved, fit) if moved.area else (self.box, 0.0)


def observe_outline(model: Model, picture: Picture, box: Box, mask: Mask) -> Observation:
    """`mask` covers just the box, at any size."""
    crop = crop_at(picture.image, box, mask)
    if picture.still:
        return _observation(model, picture, box, crop, model.describer.describe(crop), outlined=True)
    survey = model.describer.survey_alone(crop)
    seen = _observation(
        model,
        picture,
        box,
        crop,
        survey.vector(crop.mask),
        outlined=True,
        share=OUTLINED * model.shape_fit(crop.mask),
    )
    if seen.score < 0.5:
        return seen
    # An outline also takes in whatever has moved with the object: a string, a shadow, a hand.
    evidence = model.finder.evidence(survey.cells, model.indices[seen.best], survey.cells.border)
    own = box_of(as_mask(cv2.resize(evidence, (SIDE, SIDE)) > EDGE * evidence.max()) & crop.mask)
    square = square_around(box)
    own = own.scaled(square.width / SIDE).shifted(square.x, square.y).within(box)
    return replace(seen, box=own, patch=picture.small_at(own)) if 0 < own.area < LOOSE * box.area else seen


def observe_whole(model: Model, picture: Picture) -> Observation:
    crop = crop_view(View(picture.image))
    return _observation(model, picture, picture.box, crop, model.describer.describe(crop), outlined=True)


def observe_near(
    model: Model, picture: Picture, box: Box, index: int, surroundings: Floats
) -> Observation | None:
    """Whatever near `box` has cells like that object's, and unlike the `surroundings`."""
    square = square_around(box)
    survey = model.describer.survey(image := cut(picture.image, square, (SIDE, SIDE)))
    evidence = model.finder.evidence(survey.cells, index, surroundings)
    if (peak := evidence.max()) < model.calibration.least_lead / 2:
        return None
    mask = snapped(survey.image, (evidence / peak - EDGE) / (1 - EDGE))
    inside = picture.box.shifted(-square.x, -square.y).scaled(len(mask) / square.width).within(Box.of(mask))
    if not (mask := _only(mask, inside)).any():
        return None
    found = box_of(mask).scaled(square.width / len(mask)).shifted(square.x, square.y).within(picture.box)
    if not found.area:
        return None
    if square_around(found).overlap(square) > IN_PLACE and not picture.still:
        crop = Crop(image, cv2.resize(mask, (SIDE, SIDE)))
    else:
        crop = crop_at(picture.image, found, trimmed(mask))
        survey = model.describer.survey(crop.image)
    share = 1 if picture.still else FOLLOWED
    return _observation(model, picture, found, crop, survey.features(crop), outlined=False, share=share)


def observe_lead(
    model: Model, picture: Picture, mask: Mask, index: int, surroundings: Floats
) -> Observation | None:
    """A search's patch is often only the most telling part, so the look takes in more."""
    return observe_near(model, picture, place_in(picture.image, mask).grown(1.15), index, surroundings)


def same_thing(first: Observation, second: Observation) -> bool:
    """A search may find both halves of one object."""
    halves = first.best == second.best and not (first.outlined and second.outlined)
    return first.box.covers(second.box) > (0.25 if halves else 0.6)


def _only(mask: Mask, box: Box) -> Mask:
    kept = np.zeros_like(mask)
    kept[box.slices] = mask[box.slices]
    return kept


def _observation(
    model: Model,
    picture: Picture,
    box: Box,
    crop: Crop,
    features: Floats,
    outlined: bool,
    share: Floats | float = 1,
) -> Observation:
    vector = model.whitening(features)
    point, products = model.matcher.references.embed(vector[None])
    embedded = point, products * np.sqrt(share * picture.share, dtype=np.float32)[..., None]
    energies = np.vecdot(embedded[1][0], embedded[1][0]) / model.matcher.scale
    verdict = model.verdict(energies, strictness=np.inf)
    strength = verdict.score or model.strength(energies)
    patch = picture.small_at(box)
    return Observation(
        box, crop, features, vector, embedded, energies, verdict, outlined, patch, strength, picture.share
    )
