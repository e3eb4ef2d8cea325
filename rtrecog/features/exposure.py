"""Pictures from the dark and from glare."""

import cv2
import numpy as np

from rtrecog.arrays import Image

DARK, LIGHT = 30, 200  # grey levels that a well-exposed picture reaches
MOST_GAIN_IN_DARK, MOST_GAIN_IN_GLARE = 8, 3
BLACK, WHITE = 25, 245  # beyond which a pixel has lost its detail
POORLY_EXPOSED = 1.15  # gain


def levelled(image: Image) -> Image:
    """Stretched to the contrast that a network has learnt from."""
    haze, gain = _stretch(image)
    return image if gain <= 1 else cv2.addWeighted(image, gain, image, 0, -haze * gain)


def clipped_share(image: Image) -> float:
    """The share of a picture that poor exposure has left black or white. A plain backdrop does not count."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    clipped = 1 - cv2.countNonZero(cv2.inRange(grey, np.array(BLACK), np.array(WHITE))) / grey.size
    return clipped * float(np.interp(_stretch(image)[1], (1, POORLY_EXPOSED), (0, 1)))


def _stretch(image: Image) -> tuple[int, float]:
    """What to subtract, and then to multiply by."""
    rows = image.reshape(len(image), -1)[::4]
    shares = cv2.calcHist([rows], [0], None, [256], [0, 256]).ravel().cumsum()
    darkest, lightest = np.searchsorted(shares, shares[-1] * np.array([0.005, 0.995])).tolist()
    haze = max(0, darkest - DARK)
    gain = max(lightest, LIGHT) / max(1, lightest - haze)
    return haze, min(gain, MOST_GAIN_IN_GLARE if haze else MOST_GAIN_IN_DARK)
