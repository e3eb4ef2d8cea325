"""What differs between a picture and the same scene when it was empty."""

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.outlining.masks import strongest

NOISE = 12  # grey levels that sensor noise and compression stay under
SHADOW, GLOW = 0.55, 1.12  # how far light alone may dim or brighten a place
SHARP = 0.14  # a step in brightness between near pixels, as a share, that no shadow's soft edge makes
SATURATED = 245
SMALL, WIDE = np.ones((3, 3), np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def exposure_gain(image: Image, empty: Image) -> Floats:
    """How much brighter each channel has become, judged on most of the scene."""
    step = max(1, image.shape[1] // 24)
    now, before = (picture[::step, ::step].reshape(-1, 3) + np.float32(1) for picture in (image, empty))
    ratios = now / before
    telling = strongest(np.maximum(now, before)) < SATURATED
    if np.count_nonzero(telling) > len(ratios) // 8:
        ratios = ratios[telling]
    return np.asarray(np.sort(ratios, axis=0)[len(ratios) // 2])


def evened(image: Image, empty: Image) -> Image:
    """As it would have looked at the other's exposure."""
    return cv2.transform(image, np.diag(1 / exposure_gain(image, empty)))


def foreground_mask(image: Image, empty: Image) -> Mask:
    """The things in `image` that `empty` lacks, filled in; shadows and changes of exposure do not count."""
    return filled_in(differing(image, empty))


def differing(image: Image, empty: Image) -> Mask:
    expected = cv2.transform(empty, np.diag(exposure_gain(image, empty)))
    # What was burnt out may have been brighter still, and need not dim with the rest.
    cv2.copyTo(cv2.max(expected, image), (empty > SATURATED).view(np.uint8), expected)
    light = _brightness(image) / _brightness(expected)
    relit = cv2.multiply(expected, cv2.merge([light.clip(SHADOW, GLOW)] * 3), dtype=cv2.CV_8U)
    # An object as grey as the bench passes for a shadow, but its outline is sharp.
    sharp = cv2.morphologyEx(light, cv2.MORPH_GRADIENT, SMALL) > SHARP
    differs = (difference(image, relit) > NOISE) | (sharp & (difference(image, expected) > NOISE))
    return np.asarray(differs.view(np.uint8) * np.uint8(255))


def filled_in(differs: Mask) -> Mask:
    mask = cv2.morphologyEx(differs, cv2.MORPH_CLOSE, WIDE)
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.morphologyEx(cv2.drawContours(mask, outlines, -1, 255, cv2.FILLED), cv2.MORPH_OPEN, SMALL)


def difference(first: Image, second: Image) -> Mask:
    """The largest difference between the channels of each pixel."""
    blue, green, red = cv2.split(cv2.absdiff(first, second))
    return cv2.max(cv2.max(blue, green), red)


def changed_share(first: Image, second: Image) -> float:
    """The share of the pixels that differ by more than noise."""
    beyond = cv2.threshold(cv2.absdiff(first, second), NOISE, 1, cv2.THRESH_BINARY)[1]
    return np.count_nonzero(beyond) / max(1, beyond.size)


def _brightness(image: Image) -> Floats:
    """Lifted a little, so that noise in the dark makes no large ratios."""
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) + np.float32(8)
