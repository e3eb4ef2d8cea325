"""Small operations on masks and pictures that the ways of outlining an object share."""

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.errors import UserError
from rtrecog.features.crops import shrunk


def fitted(picture: Image, longest: int) -> Image:
    """The picture, made smaller if its longer side exceeds `longest`."""
    height, width = picture.shape[:2]
    scale = longest / max(height, width)
    if scale >= 1:
        return picture
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return shrunk(picture, size)


def as_mask(chosen: Floats) -> Mask:
    return chosen.astype(np.uint8) * np.uint8(255)


def resized_mask(mask: Mask, like: Image) -> Mask:
    return as_mask(cv2.resize(mask, like.shape[1::-1]) > 127)


def disc(radius: int) -> Mask:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def box_of(mask: Mask) -> Box:
    return Box(*cv2.boundingRect(mask))


def elongation(mask: Mask) -> float:
    """The logarithm of its length over its width, however it is tilted."""
    moments = cv2.moments(mask)
    across, along = np.linalg.eigvalsh(
        [[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]
    )
    return float(np.log((along + 1) / (across + 1)) / 2)


def share(mask: Floats) -> float:
    return int(np.count_nonzero(mask)) / mask.size


def strongest(channels: Floats) -> Floats:
    """The largest of the three channels; many times quicker than `max(axis=2)`."""
    return np.asarray(np.maximum(np.maximum(channels[..., 0], channels[..., 1]), channels[..., 2]))


def solid(mask: Mask, gap: int) -> Mask:
    """The mask with its holes filled, and its cracks of up to twice `gap`."""
    closed = cv2.morphologyEx(np.pad(mask, gap + 1), cv2.MORPH_CLOSE, disc(gap))
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(-gap - 1,) * 2)
    return cv2.drawContours(np.zeros_like(mask), outlines, -1, 255, cv2.FILLED)


def hull(mask: Mask) -> Mask:
    points = cv2.findNonZero(mask)
    return mask if points is None else cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(points), 255)


def main_part(mask: Mask) -> Mask:
    """The largest piece, favouring the middle of the picture, with the sizeable pieces close beside it."""
    count, labels, stats, centres = cv2.connectedComponentsWithStats(mask)
    if count <= 2:
        return mask
    areas = stats[:, cv2.CC_STAT_AREA]
    off_centre = np.linalg.norm(centres[1:] / mask.shape[::-1] - 0.5, axis=1)
    best = 1 + int(np.argmax(areas[1:] * np.exp(-8 * off_centre**2)))
    reach = cv2.dilate(as_mask(labels == best), disc(max(2, max(mask.shape) // 50)))
    beside = np.bincount(labels[reach > 0], minlength=count) > 0
    keep = beside & (areas >= 0.04 * areas[best])
    keep[0] = False
    return as_mask(keep[labels])


def rim(picture: Image | Mask) -> Floats:
    """The outermost pixels, once round."""
    return np.concatenate([picture[0], picture[:, -1], picture[-1, ::-1], picture[::-1, 0]])


def touches_edge(mask: Mask) -> bool:
    return bool(rim(mask).any())


def region(roi: tuple[int, int, int, int] | None, whole: Box) -> Box:
    """The part of a picture that the user asked for."""
    part = Box(*roi).within(whole) if roi else whole
    if roi and min(part.width, part.height) < 16:
        raise UserError(
            f"The region {roi} leaves next to nothing of a {whole.width}×{whole.height} picture. Check --roi."
        )
    return part


def box_within(box: Box, whole: Box) -> Box:
    """The part of a picture that the user pointed at."""
    part = box.within(whole)
    if min(part.width, part.height) < 4:
        raise UserError(
            f"The box {','.join(map(str, box))} holds next to nothing of a {whole.width}×{whole.height} "
            "picture. Give --box as X,Y,W,H in its pixels."
        )
    return part


def filled(picture: Image, box: Box) -> Mask:
    """A mask of the picture's size that covers the box."""
    mask = np.zeros(picture.shape[:2], np.uint8)
    mask[box.within(Box.of(picture)).slices] = 255
    return mask


def bell(shape: tuple[int, int], place: Box, whole: Box) -> Floats:
    """Weights on a grid over `whole`: 1 at the centre of `place`, falling to about a tenth at its sides."""
    y, x = (np.arange(0.5, cells) / cells for cells in shape)
    across = (x * whole.width - place.centre[0]) / place.width
    down = (y * whole.height - place.centre[1]) / place.height
    return np.asarray(np.exp(-9 * (across**2 + down[:, None] ** 2)), np.float32)
