"""The kinds of array that the modules pass to each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The element types stay open because OpenCV's stubs do not keep them.
type Image = NDArray[Any]
"""uint8, (height, width, 3), in OpenCV's BGR order."""

type Mask = NDArray[Any]
"""uint8, (height, width): 255 on the object, 0 elsewhere."""

type Floats = NDArray[Any]
type Integers = NDArray[Any]


def unit(vectors: Floats) -> Floats:
    """Each vector along the last axis at length 1; a zero vector stays zero."""
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-30)[..., None])


def spread[T](items: Sequence[T], count: int) -> list[T]:
    """Up to `count` of the items, evenly spaced."""
    count = min(count, len(items))
    return [items[int((index + 0.5) * len(items) / count)] for index in range(count)]
