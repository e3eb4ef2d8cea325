"""The pictures that an object is learnt from."""

from dataclasses import dataclass, field

from rtrecog.arrays import Image, Mask


@dataclass(frozen=True, eq=False)
class View:
    """One picture of an object.

    With a mask, the picture is a crop that leaves some room round the object.
    Without one, the object is taken to fill the middle of the picture.
    """

    image: Image
    mask: Mask | None = None
    angle: float | None = None
    """Degrees on the turntable, where they were measured."""


@dataclass(frozen=True, eq=False)
class Capture:
    """The views of one object from one sitting."""

    views: list[View]
    scenes: list[Image] = field(default_factory=list)
    """A few whole frames without the object: the empty bench, or the person alone."""
