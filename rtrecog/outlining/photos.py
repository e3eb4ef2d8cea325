"""Outlining the object in photos: what stands out from its surroundings, or what the photos share."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask, spread
from rtrecog.boxes import Box
from rtrecog.features.cells import Cells
from rtrecog.features.crops import at_area
from rtrecog.features.describer import Describer
from rtrecog.features.exposure import levelled
from rtrecog.outlining.following import outline_of, pointed_at
from rtrecog.outlining.foreground import NOISE, difference
from rtrecog.outlining.framing import framed, without
from rtrecog.outlining.masks import as_mask, box_of, filled, rim, share
from rtrecog.outlining.patches import Patch, sharpest_patch, strongest_patch
from rtrecog.threads import in_parallel
from rtrecog.views import Capture, View

SCENES = 4
COMPARED = 8  # other photos that each one is held against
# Contrasts of a patch. Below CLEAR nothing is set off from the rest; clutter alone seldom reaches CLEAN.
CLEAR, CLEAN = 0.2, 0.36
SHARING_FIRST = 0.1  # the contrast by which standing out must beat being shared, the surer sign
FRAGMENT, SHORTEST = 0.35, 0.55  # of the whole thing's area, and of its length
CALM = 16  # grey levels from one sixteenth of a border to the next
ENOUGH_PHOTOS = 8  # to tell its usual length


def standing_out(cells: Cells) -> Patch:
    """What is least like the picture's border."""
    return sharpest_patch(-1.5 * cells.likeness(cells.border))


def shared(cells: Cells, others: Sequence[Cells]) -> Patch:
    """What the other photos have too, though not at their borders."""
    evidence = np.mean(
        [2 * cells.likeness(o.flat) - cells.likeness(o.border) for o in spread(others, COMPARED)], axis=0
    )
    return sharpest_patch(evidence - 0.5 * cells.likeness(cells.border))


def outline_photos(images: Sequence[Image], describer: Describer) -> list[Mask] | None:
    """A small mask for each photo of one object, blank where only a fragment of it was found.

    None if the object fills the photos, or nothing stands out.
    """
    cells = list(in_parallel(describer.cells, images))
    patches = list(in_parallel(standing_out, cells))
    plain = _usual_contrast(patches) > CLEAN
    if len(cells) > 1:
        common = list(in_parallel(lambda own: shared(own, [o for o in cells if o is not own]), cells))
        if _usual_contrast(common) > max(CLEAR, _usual_contrast(patches) - SHARING_FIRST):
            pairs = zip(patches, common, strict=True)
            patches = [whole if plain and _is_fragment(part, whole) else part for whole, part in pairs]
    if _usual_contrast(patches) < CLEAR:
        return None
    masks = list(in_parallel(lambda n: outline_of(images[n], patches[n].height), range(len(images))))
    return masks if plain or len(masks) < ENOUGH_PHOTOS else _without_fragments(masks)


def outline_pointed(images: Sequence[Image], box: Box, describer: Describer) -> list[Mask]:
    """A small mask for each photo, of the thing that is at `box` in the first."""
    seed = pointed_at(images[0], box, describer)

    def outline(image: Image) -> Mask:
        cells = describer.cells(image, seed.side)
        foreign = np.maximum(cells.likeness(seed.others), 0.8 * cells.likeness(cells.border))
        evidence = 1.5 * cells.likeness(seed.own) - foreign
        if image is images[0]:
            evidence = np.where(cells.covered(filled(image, box)) > 0.2, evidence, evidence.min())
        return outline_of(image, sharpest_patch(evidence).height)

    return list(in_parallel(outline, images))


def capture_of(cut_out: Sequence[View], photos: Sequence[View]) -> Capture:
    """From pictures that came with their masks, and photos. Whole ones are kept only if all are whole:
    beside outlined views, they would teach their background."""
    outlined = [(photo.image, photo.mask) for photo in photos if photo.mask is not None and photo.mask.any()]
    views = [framed(photo.image, photo.mask, photo.angle) for photo in (*cut_out, *photos)]
    scenes = [without(*pair) for pair in spread(outlined, SCENES)]
    return Capture([view for view in views if view.mask is not None] or views, scenes)


def with_room(photo: View) -> View:
    return replace(photo, image=with_margin(photo.image, margin_for(photo.image)))


def margin_for(image: Image) -> int:
    """Pixels to add all round an object that nearly fills a plain backdrop, so the border is backdrop."""
    small = at_area(image, 64)
    thing = difference(small, np.full_like(small, border_colour(small))) > 2 * NOISE
    box, whole = box_of(cv2.medianBlur(as_mask(thing), 3)), Box.of(small)
    fills = max(box.width / whole.width, box.height / whole.height) > 0.8
    plain, central = share(rim(thing)) < 0.4, share(thing[whole.grown(1 / 3).slices]) > 0.6
    return max(image.shape[:2]) // 6 if plain and fills and central and _is_even(rim(small)) else 0


def is_calm(image: Image) -> bool:
    """Whether its border is one surface, whatever its grain and however it is lit."""
    colours = rim(cv2.resize(levelled(image), (16, 16), interpolation=cv2.INTER_AREA)).astype(int)
    return bool(np.percentile(np.abs(np.diff(colours, axis=0)).max(axis=1), 90) < CALM)


def with_margin(image: Image, margin: int) -> Image:
    if not margin:
        return image
    colour = border_colour(image).tolist()
    return cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=colour)


def _is_fragment(part: Patch, whole: Patch) -> bool:
    """What photos share best may be one leg of the thing that stands on a plain backdrop."""
    small, large = strongest_patch(part.height), strongest_patch(whole.height)
    return share(small) < FRAGMENT * share(large) and share(small & large) > 0.5 * share(small)


def _without_fragments(masks: list[Mask]) -> list[Mask]:
    """In clutter, what photos share best may be a logo, which other things bear too."""
    sizes = np.array([max(box_of(mask)[2:]) / mask.size**0.5 for mask in masks])
    whole = sizes >= SHORTEST * np.percentile(sizes, 90)
    return [mask if kept else np.zeros_like(mask) for mask, kept in zip(masks, whole, strict=True)]


def _usual_contrast(patches: Sequence[Patch]) -> float:
    return float(np.median([patch.contrast for patch in patches]))


def border_colour(image: Image) -> Floats:
    return np.asarray(np.median(rim(image), axis=0))


def _is_even(colours: Floats) -> bool:
    return share(np.abs(colours - np.median(colours, axis=0)).max(axis=1) < NOISE) > 0.6
