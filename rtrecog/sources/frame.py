"""One picture from a source."""

from typing import NamedTuple

from rtrecog.arrays import Image


class Frame(NamedTuple):
    image: Image
    number: int
    """Counted from the source's first frame, which is 0."""
    time: float
    """Seconds since the source's first frame; it never goes back."""
