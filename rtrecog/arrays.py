"""Names for the kinds of array that the modules pass to each other."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# The element types stay open because OpenCV's stubs do not keep them.
Image: TypeAlias = NDArray[Any]
"""uint8, (height, width, 3), in OpenCV's BGR order."""

Mask: TypeAlias = NDArray[Any]
"""uint8, (height, width): 255 on the object, 0 elsewhere."""

Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
