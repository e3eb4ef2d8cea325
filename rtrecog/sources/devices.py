"""Finding the cameras that are attached."""

import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import cv2

# From linux/videodev2.h.
QUERY_CAPABILITIES, CAPABILITY = 0x80685600, struct.Struct("16s32s32sIII12x")
LIST_FORMATS, FORMAT = 0xC0405602, struct.Struct("III32s4s16x")
LIST_SIZES, SIZE = 0xC02C564A, struct.Struct("I4sIII24x")
VIDEO_CAPTURE = DISCRETE = 1
NODES = 64

INFRARED_OR_DEPTH = {b"GREY", b"Y8I ", b"Y10 ", b"Y12 ", b"Y12I", b"Y16 ", b"Z16 ", b"INVI", b"INVZ", b"INZI"}


class Camera(NamedTuple):
    source: str
    """What to give `--source`."""
    name: str
    sizes: list[tuple[int, int]]
    lasting: str | None = None
    """A path that still leads to this camera when it is plugged in again and its number changes."""


def attached_cameras() -> list[Camera]:
    found = map(_ask_driver, range(NODES)) if sys.platform == "linux" else map(_try_opening, range(8))
    return [camera for camera in found if camera]


def _try_opening(index: int) -> Camera | None:
    capture = cv2.VideoCapture(index)
    image = capture.read()[1]
    capture.release()
    return None if image is None else Camera(str(index), "camera", [(image.shape[1], image.shape[0])])


def _ask_driver(index: int) -> Camera | None:
    """This starts no stream, so it also works on a camera that is in use."""
    node = Path(f"/dev/video{index}")
    try:
        with node.open("rb", buffering=0) as device:
            _, card, _, _, _, abilities = _ask(
                device.fileno(), QUERY_CAPABILITIES, CAPABILITY, bytes(CAPABILITY.size)
            )
            formats = set(_formats(device.fileno())) - INFRARED_OR_DEPTH
            sizes = {size for code in formats for size in _sizes(device.fileno(), code)}
    except PermissionError:
        return Camera(str(index), "no permission: run `sudo usermod -aG video $USER`, then log in again", [])
    except OSError:
        return None
    if not abilities & VIDEO_CAPTURE or not formats:
        return None
    links = [str(link) for link in Path("/dev/v4l/by-id").glob("*") if link.resolve() == node]
    name = card.partition(b"\0")[0].decode(errors="replace")
    return Camera(str(index), name, sorted(sizes), min(links, default=None))


def _formats(device: int) -> Iterator[bytes]:
    with suppress(OSError):  # The driver ends a list with an error.
        for index in range(256):
            yield _ask(device, LIST_FORMATS, FORMAT, FORMAT.pack(index, VIDEO_CAPTURE, 0, b"", b""))[4]


def _sizes(device: int, code: bytes) -> Iterator[tuple[int, int]]:
    with suppress(OSError):
        for index in range(256):
            _, _, kind, width, height = _ask(device, LIST_SIZES, SIZE, SIZE.pack(index, code, 0, 0, 0))
            if kind == DISCRETE:
                yield width, height


def _ask(device: int, request: int, layout: struct.Struct, question: bytes) -> tuple[Any, ...]:
    import fcntl  # Windows has none.

    return layout.unpack(fcntl.ioctl(device, request, question))
