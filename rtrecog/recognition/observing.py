"""Looking at one place in one frame."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.features.crops import SIDE, Crop, crop_view, cut, shrunk, square_around
from rtrecog.model.model import Model
from rtrecog.outlining.foreground import changed_share
from rtrecog.views import View

SMALL_PIXELS = 160 * 120
IN_PLACE = 0.9  # overlap with the box before, above which a box needs no more refining
UNCHANGED = 0.01  # share of an object's pixels
# Boxes near a given one, as shift across, shift down, width and height, in shares of its own sides.
NEARBY = np.array(
    [(x, y, 1, 1) for x, y in product((0, -0.1, 0.1), repeat=2)]
    + [(x, y, 1, 1) for x, y in ((-0.2, 0), (0.2, 0), (0, -0.2), (0, 0.2))]
    + [(0, 0, *sides) for sides in product((1, 0.8, 1.2), repeat=2)][1:]
    + [(0, 0, 0.6, 1), (0, 0, 1, 0.6)],
    np.float32,
)
SIZE_BONUS = 0.06 * np.log(NEARBY[:, 2] * NEARBY[:, 3])  # or a box shrinks onto the object's plainest part


class Picture:
    """A frame, and a small copy of it for finding what has changed."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.box = Box.of(image)
        self.scale = (SMALL_PIXELS / self.box.area) ** 0.5
        """Of the small copy."""

    @cached_property
    def small(self) -> Image:
        return shrunk(
            self.image,
            (max(8, round(self.box.width * self.scale)), max(8, round(self.box.height * self.scale))),
        )

    def small_at(self, box: Box) -> Image:
        return self.small[box.scaled(self.scale).within(Box.of(self.small)).slices]


@dataclass(frozen=True, eq=False)
class Observation:
    box: Box
    crop: Crop
    vector: Floats
    """Whitened."""
    embedded: tuple[Floats, Floats]
    """The vector's projection, ready for a window."""
    best: str
    score: float
    """Of `best`, on this view alone."""
    outlined: bool
    """The place holds some object for certain, whether or not an enrolled one."""
    patch: Image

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


def observe_outline(model: Model, picture: Picture, outline: Box, mask: Mask) -> Observation:
    """`outline` and `mask` are in the small picture."""
    box = outline.scaled(1 / picture.scale).within(picture.box)
    square = square_around(box)
    inner = box.shifted(-square.x, -square.y).scaled(SIDE / square.width).within(Box(0, 0, SIDE, SIDE))
    own = np.zeros((SIDE, SIDE), np.uint8)
    own[inner.slices] = cv2.resize(mask[outline.slices], inner[2:])
    crop = Crop(cut(picture.image, square, (SIDE, SIDE)), own)
    return _observation(model, picture, box, crop, model.describer.describe(crop), outlined=True)


def observe_whole(model: Model, picture: Picture) -> Observation:
    crop = crop_view(View(picture.image))
    return _observation(model, picture, picture.box, crop, model.describer.describe(crop), outlined=True)


def observe_near(model: Model, picture: Picture, box: Box) -> Observation:
    """The box near `box` that looks most like an enrolled object."""
    square = square_around(box)
    crop = Crop(cut(picture.image, square, (SIDE, SIDE)))
    survey, zoom = model.describer.survey(crop.image), SIDE / square.width
    sides = np.array(box[2:], np.float32) * zoom
    sizes = NEARBY[:, 2:] * sides
    boxes = np.hstack([SIDE / 2 + NEARBY[:, :2] * sides.max() - sizes / 2, sizes])
    best = boxes[np.argmax(model.finder.rate(survey.sketches(boxes)) + SIZE_BONUS)]
    found = Box(*(best / zoom).round().astype(int).tolist()).shifted(square.x, square.y)
    seen = _observation(model, picture, found.within(picture.box), crop, survey.vector(best), outlined=False)
    return seen if seen.box.overlap(box) > IN_PLACE else seen.outdated()


def _observation(
    model: Model, picture: Picture, box: Box, crop: Crop, features: Floats, outlined: bool
) -> Observation:
    vector = model.whitening(features)
    embedded = model.references.embed(vector[None])
    energies = np.vecdot(embedded[1][0], embedded[1][0])  # one view's similarities, but for a common factor
    verdict = model.verdict(energies, vector[None], strictness=np.inf, searched=not outlined)
    return Observation(
        box, crop, vector, embedded, verdict.best, verdict.score, outlined, picture.small_at(box)
    )
