"""The feature channels of Vicente, Fernández, Reinoso and Payá (equation 2): a BGR picture to a vector."""

from collections.abc import Callable

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image


def intensity(image: Image) -> Floats:
    """I of the HSI colour space, (R + G + B) / 3, from 0 to 1: the channel of the paper's experiments."""
    return np.asarray(image.mean(axis=2).ravel() / 255)


def lab(image: Image) -> Floats:
    """The picture in CIE L*a*b*, divided by 100."""
    return cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_BGR2Lab).ravel().astype(np.float64) / 100


def histogram(image: Image) -> Floats:
    """The share of the pixels in each of 8 × 8 × 8 colour bins."""
    counts = cv2.calcHist([image], [0, 1, 2], None, [8, 8, 8], [0, 256] * 3).ravel().astype(np.float64)
    return np.asarray(counts / counts.sum())


def edges(image: Image) -> Floats:
    """The border image: the Sobel gradient magnitude of the intensity."""
    grey = intensity(image).reshape(image.shape[:2])
    return np.asarray(np.hypot(cv2.Sobel(grey, cv2.CV_64F, 1, 0), cv2.Sobel(grey, cv2.CV_64F, 0, 1)).ravel())


CHANNELS: dict[str, Callable[[Image], Floats]] = {
    "intensity": intensity,
    "lab": lab,
    "histogram": histogram,
    "edges": edges,
}
