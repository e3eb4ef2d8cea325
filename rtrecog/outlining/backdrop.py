"""Outlining an object in a single photo, where the backdrop is plain enough to be sure."""

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.outlining.masks import as_mask, disc, fitted, main_part, rim, share, solid, strongest

SIDE = 128
SMOOTH = 14  # grey levels that a backdrop varies by within three pixels
TOLERANCE = 15  # distance in colour from the nearest of the backdrop's
SHADES = (0.6, 1.2)  # how much darker or lighter a backdrop is in shadow or near the lamp
PALETTE = 16


def backdrop_mask(image: Image) -> Mask | None:
    """The object's mask, at most SIDE pixels long. None in clutter, since a wrong mask is worse than none."""
    small = fitted(image, SIDE)
    if min(small.shape[:2]) < 16:
        return None
    soft = cv2.GaussianBlur(small, (3, 3), 0)
    contrast = strongest(cv2.morphologyEx(soft, cv2.MORPH_GRADIENT, disc(1)))
    colours = rim(soft)[rim(_plain_from_corners(contrast))].astype(np.float32)
    if len(colours) < 0.3 * len(rim(soft)):
        return None
    typical = np.median(colours, axis=0)
    spread = np.linalg.norm(colours - typical, axis=1)
    flat = share(spread < 6) > 0.75
    if flat:  # the rest is the object, where it touches the edge
        colours = colours[spread < 9]
    elif len(colours) < 0.5 * len(rim(soft)) or not _is_one_hue(colours, typical):
        return None
    found = _unlike(small, colours, contrast, TOLERANCE * (0.75 if flat else 1))
    mask = main_part(found)
    clear_of_edge = share(rim(mask)) < (0.55 if flat else 0.04)
    return mask if clear_of_edge and _stands_alone(mask, found, contrast) else None


def _plain_from_corners(contrast: Floats) -> Floats:
    """The smooth areas that reach a corner, which an object seldom does, or run along much of the edge."""
    count, labels = cv2.connectedComponents(as_mask(contrast < SMOOTH), connectivity=4)
    labels = np.asarray(labels, np.int32)
    edge = rim(labels)
    chosen = np.bincount(edge, minlength=count) > 0.15 * len(edge)
    chosen[labels[[1, 1, -2, -2], [1, -2, 1, -2]]] = True
    chosen[0] = False
    return np.asarray(chosen[labels])


def _is_one_hue(colours: Floats, typical: Floats) -> bool:
    """A wall and a floor of one paper or cloth may be lit differently; two materials make a room."""
    tint = typical - typical.mean()
    tints = colours - colours.mean(axis=1, keepdims=True)
    if _is_grey(typical):
        lightness = colours.mean(axis=1)
        return bool(
            np.linalg.norm(tints - tint, axis=1).max() < 18 and lightness.min() > 0.55 * lightness.max()
        )
    return share(tints @ tint > 0.9 * np.linalg.norm(tints, axis=1) * np.linalg.norm(tint)) > 0.97


def _is_grey(colour: Floats) -> bool:
    return bool(np.ptp(colour) < 0.25 * colour.max() + 10)


def _unlike(image: Image, colours: Floats, contrast: Floats, tolerance: float) -> Mask:
    """What is neither the backdrop nor a shadow on it, filled in."""
    exact, shaded = _distances(image, colours[:: len(colours) // PALETTE + 1])
    found: Mask = cv2.medianBlur(as_mask(shaded > tolerance), 3)
    if _is_grey(np.median(colours, axis=0)):  # a grey object differs from a shadow only by its sharp outline
        outlined = found | as_mask((exact > tolerance) & (contrast > 1.3 * SMOOTH))
        found |= cv2.erode(solid(outlined, 3), disc(1))
    return solid(found, 2)


def _distances(image: Image, colours: Floats) -> tuple[Floats, Floats]:
    """Each pixel's distance to the nearest colour: as it is, and in its best-fitting shade."""
    pixels, palette = image.reshape(-1, 3).astype(np.float32), colours + np.float32(0.01)
    lengths = np.linalg.norm(palette, axis=1, keepdims=True)
    along = (palette / lengths) @ pixels.T
    across = np.einsum("ij,ij->i", pixels, pixels) - along**2
    nearest_shade = np.minimum(np.maximum(along, SHADES[0] * lengths), SHADES[1] * lengths)
    exact, shaded = (
        np.sqrt(np.abs((across + (along - length) ** 2).min(axis=0))).reshape(image.shape[:2])
        for length in (lengths, nearest_shade)
    )
    return exact, shaded


def _stands_alone(mask: Mask, found: Mask, contrast: Floats) -> bool:
    """One thing, with a real outline and nothing else going on."""
    if not 0.004 < share(mask) < 0.95 or share(mask) < 0.85 * share(found):
        return False
    outline = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, disc(1)) > 0
    around = cv2.dilate(mask, disc(3)) == 0
    sharp = cv2.dilate(contrast, disc(1))[outline] > 0.6 * SMOOTH
    return share(sharp) > 0.7 and np.count_nonzero(contrast[around] > 2 * SMOOTH) < 0.04 * around.sum() + 20
