"""What differs between a picture and the same scene when it was empty."""

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask

NOISE = 14  # grey levels that sensor noise and compression stay under
DEEPEST_SHADOW = 0.55  # share of the light that a shadow leaves
SATURATED = 245


def exposure_gain(image: Image, empty: Image) -> Floats:
    """How much brighter each channel has become, judged on most of the scene."""
    step = max(1, image.shape[1] // 24)
    ratios = (image[::step, ::step] + np.float32(1)) / (empty[::step, ::step] + np.float32(1))
    return np.asarray(np.median(ratios.reshape(-1, 3), axis=0))


def foreground_mask(image: Image, empty: Image) -> Mask:
    """The things in `image` that `empty` lacks, filled in; shadows and changes of exposure do not count."""
    expected = cv2.transform(empty, np.diag(exposure_gain(image, empty)))
    now, before = image.astype(np.float32), expected.astype(np.float32)
    light = (now.sum(axis=2) + 1) / (before.sum(axis=2) + 1)
    shaded = before * np.clip(light, DEEPEST_SHADOW, 1)[..., None]
    mask = (np.abs(now - shaded).max(axis=2) > NOISE).astype(np.uint8) * 255
    mask = cv2.morphologyEx(cv2.medianBlur(mask, 3), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(mask, outlines, -1, 255, cv2.FILLED)
