"""What a picture shows that no recent search has seen."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.boxes import Box
from rtrecog.outlining.foreground import SMALL
from rtrecog.recognition.picture import Picture

SWAY = np.ones((7, 7), np.uint8)  # how far a person may have moved in the small picture
TOLERANCE = np.full(4, 10.0)  # grey levels
PICTURES, SECONDS = 8, 6.0


class _Remembered(NamedTuple):
    time: float
    least: Image
    most: Image


class Searched:
    """The last few pictures that were searched. A person who talks keeps coming back to the same poses."""

    def __init__(self) -> None:
        self._pictures: deque[_Remembered] = deque(maxlen=PICTURES)

    @property
    def time(self) -> float:
        return self._pictures[-1].time if self._pictures else float("-inf")

    def add(self, picture: Picture) -> None:
        least = cv2.subtract(cv2.erode(picture.small, SWAY), TOLERANCE)
        most = cv2.add(cv2.dilate(picture.small, SWAY), TOLERANCE)
        self._pictures.append(_Remembered(picture.time, least, most))

    def forget(self, place: Box) -> None:
        """Of the latest small picture."""
        _, least, most = self._pictures[-1]
        least[place.slices], most[place.slices] = 255, 0

    def news_in(self, picture: Picture, place: Mask) -> Mask:
        """The patches of that place whose colours were nowhere near in any of the pictures."""
        for time, least, most in self._pictures:
            if picture.time - time < SECONDS:
                place = cv2.subtract(place, cv2.inRange(picture.small, least, most))
        return cv2.morphologyEx(place, cv2.MORPH_OPEN, SMALL)
