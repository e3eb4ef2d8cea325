"""Looking at one place in one picture."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from rtrecog.arrays import Floats, Mask
from rtrecog.boxes import Box
from rtrecog.features.crops import (
    SIDE,
    Crop,
    crop_at,
    crop_view,
    cut,
    square_around,
    trimmed,
)
from rtrecog.features.exposure import clipped_share
from rtrecog.model.model import Model
from rtrecog.outlining.masks import as_mask, box_of
from rtrecog.outlining.outlines import Outline
from rtrecog.outlining.patches import snapped
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.traces import Trace
from rtrecog.results import Verdict
from rtrecog.views import View

EDGE = 0.25  # of the evidence's peak
IN_PLACE = 0.75  # overlap of an object's square with the one that was surveyed, above which that one will do
# The score is fitted on photos. In video, an exact mask raises a stranger's energy with an object's, and a
# hand and motion lower both. Energies are multiplied by these to make up for that.
OUTLINED, FOLLOWED = 0.8, 1.2
CLEAR_LEAD, AMPLE = 2.9, 0.27  # times the least lead, and the picture's side
FAINT, FAINT_IN_VIDEO = 0.5, 1.4  # times the least lead: below these, describing a place is in vain
HOPELESS, CLEAR = 0.03, 0.8  # scores that a look from the right distance would not overturn
SURE = 0.9
UNCHANGED = 0.7  # of a patch's height
LOOSE = 0.7  # the share of an outline's box that the object's own cells should span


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
    trace: Trace
    strength: float
    """The score of whatever it is likest, be that an object or a thing that must not be named."""
    share: float
    """What counts of its energies, for its picture's backdrop and exposure, and its own colours."""
    time: float
    light: float
    """When it was described, and how bright the picture was."""
    descriptions: int = 1
    """How many that thing has had."""
    fits_shape: bool = True
    certain: bool = False
    """It is, or was, seen to stand free before the empty scene."""
    changed: bool = False
    """It has moved or turned since it was described."""
    outdated: bool = False
    """It was judged by another model."""

    @property
    def best(self) -> str:
        return self.verdict.best

    @property
    def score(self) -> float:
        return self.verdict.score

    @property
    def energy(self) -> float:
        return float(self.energies.max())

    @property
    def is_leaving(self) -> bool:
        """It stood free, and is going out over the picture's edge."""
        return self.certain and self.trace.cut

    def at(self, picture: Picture, outline: Outline) -> Observation:
        """With the outline that it has now. A box that was trimmed to the object stays so."""
        if outline.box.overlap(self.trace.outline.box) > 0.85:
            return self
        trimmed = self.box.area < LOOSE * picture.full_box(self.trace.outline.box).area
        box = self.box if trimmed else picture.full_box(outline.box)
        return replace(self, box=box, trace=self.trace.placed(picture, outline))

    def following(self, before: Observation) -> Observation:
        """As a later observation of that same thing."""
        trace = replace(self.trace, step=before.trace.step, thing=before.trace.thing)
        return replace(self, trace=trace, certain=before.certain, descriptions=before.descriptions + 1)


def observe_outline(model: Model, picture: Picture, box: Box, mask: Mask) -> Observation:
    """In a photo. `mask` covers just the box, at any size."""
    crop = crop_at(picture.image, box, mask)
    return observe_features(model, picture, box, crop, model.describer.describe(crop), outlined=True)


def observe_whole(model: Model, picture: Picture) -> Observation:
    crop = crop_view(View(picture.image))
    return observe_features(model, picture, picture.box, crop, model.describer.describe(crop), outlined=True)


def observe_near(
    model: Model, picture: Picture, box: Box, index: int, surroundings: Floats
) -> Observation | None:
    """Whatever near `box` has cells like that object's, and unlike the `surroundings`."""
    square = square_around(box)
    survey = model.describer.survey(image := cut(picture.image, square, (SIDE, SIDE)))
    evidence = model.finder.evidence(survey.cells(), index, surroundings)
    lead = (peak := evidence.max()) / model.calibration.least_lead
    if lead < (FAINT if picture.still else FAINT_IN_VIDEO):
        return None
    mask = snapped(survey.image, _less_the_scene((evidence / peak - EDGE) / (1 - EDGE), picture, square))
    inside = picture.box.shifted(-square.x, -square.y).scaled(len(mask) / square.width).within(Box.of(mask))
    if not (mask := _only(mask, inside)).any():
        return None
    found = box_of(mask).scaled(square.width / len(mask)).shifted(square.x, square.y).within(picture.box)
    if not found.area:
        return None
    share = 1 if picture.still else _share_in_video(lead, found, picture)
    crop = Crop(image, cv2.resize(mask, (SIDE, SIDE)))
    seen = observe_features(model, picture, found, crop, survey.features(crop), outlined=False, share=share)
    in_place = square_around(found).overlap(square) > IN_PLACE and not picture.still
    if in_place or not HOPELESS < seen.strength < CLEAR:
        return seen
    crop = crop_at(picture.image, found, trimmed(mask))
    return observe_features(model, picture, found, crop, model.describer.describe(crop), False, share)


def observe_lead(
    model: Model, picture: Picture, patch: Box, index: int, surroundings: Floats
) -> Observation | None:
    """A search's patch is often only the most telling part, so the look takes in more."""
    return observe_near(model, picture, patch.grown(1.15), index, surroundings)


def same_thing(first: Observation, second: Observation) -> bool:
    """A search may find both halves of one object."""
    if first.certain and second.certain:
        return first.box.overlap(second.box) > 0.5
    halves = first.best == second.best and not (first.outlined and second.outlined)
    return first.box.covers(second.box) > (0.15 if halves else 0.6)


def _share_in_video(lead: float, found: Box, picture: Picture) -> float:
    """Video offers so many places, small ones above all, that a weak or a small find must match better."""
    size = (found.area / picture.box.area) ** 0.5
    return float(FOLLOWED * min(1, lead / CLEAR_LEAD) ** 2 * min(1, size / AMPLE) ** 0.5)


def _less_the_scene(height: Floats, picture: Picture, square: Box) -> Floats:
    """Lower where nothing has changed, as on the person behind; unless the object itself is in the scene."""
    if picture.change is None:
        return height
    place = square.scaled(picture.scale)
    changed = cut(as_mask(picture.change > 0), place, (4 * len(height),) * 2)
    changed = cv2.resize(changed, height.shape, interpolation=cv2.INTER_AREA) / np.float32(255)
    return height - UNCHANGED * (1 - changed) if changed[height > 0.6].mean() > 0.6 else height


def _only(mask: Mask, box: Box) -> Mask:
    kept = np.zeros_like(mask)
    kept[box.slices] = mask[box.slices]
    return kept


def observe_features(
    model: Model,
    picture: Picture,
    box: Box,
    crop: Crop,
    features: Floats,
    outlined: bool,
    share: float = 1,
    fit: Floats | float = 1,
) -> Observation:
    vector = model.whitening(features)
    point, products = model.matcher.references.embed(vector[None])
    objects = products[0, : len(model.names)]
    objects *= np.sqrt(fit, dtype=np.float32)[..., None]
    clipped = clipped_share(crop.image) if picture.still else 0
    share *= model.calibration.allowance(clipped)
    if model.names:
        best = int(np.vecdot(objects, objects).argmax())
        share *= model.looks.colour_fit(best, model.describer.colours(features), clipped)
        share *= model.matcher.share_at_home(best) if picture.at_home and picture.still else 1
    products *= share**0.5
    energies = np.vecdot(products[0], products[0]) / model.matcher.scale
    verdict = model.verdict(energies, strictness=np.inf)
    return Observation(
        box=box,
        crop=crop,
        features=features,
        vector=vector,
        embedded=(point, products),
        energies=energies,
        verdict=verdict,
        outlined=outlined,
        trace=Trace.of(picture, box, trimmed(crop.mask)),
        strength=verdict.score or model.strength(energies),
        share=share,
        time=picture.time,
        light=float(picture.light.sum()),
    )
