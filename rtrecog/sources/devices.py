"""Finding the cameras that are attached."""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from rtrecog.sources.permission import newly_permitted

# From linux/videodev2.h.
QUERY_CAPABILITIES, CAPABILITY = 0x80685600, struct.Struct("16s32s32sIII12x")
LIST_FORMATS, FORMAT = 0xC0405602, struct.Struct("III32s4s16x")
LIST_SIZES, SIZE = 0xC02C564A, struct.Struct("I4sIII24x")
VIDEO_CAPTURE = DISCRETE = 1
NODES = 64

INFRARED_OR_DEPTH = {b"GREY", b"Y8I ", b"Y10 ", b"Y12 ", b"Y12I", b"Y16 ", b"Z16 ", b"INVI", b"INVZ", b"INZI"}
RIBBON_DRIVERS = (b"unicam", b"rp1-cfe")
"""A Raspberry Pi's, which give the sensor's raw data and only once libcamera has set them up."""
PROCESSOR_DRIVERS = (b"bcm2835-isp", b"pispbe")
NEEDS_LIBCAMERA = (
    "a Raspberry Pi ribbon camera, which only libcamera can drive: serve it with MediaMTX "
    "(`source: rpiCamera`), and give --source its rtsp:// address"
)


class Camera(NamedTuple):
    source: str
    """What to give `--source`."""
    name: str
    sizes: list[tuple[int, int]]
    lasting: str | None = None
    """A path that still leads to this camera when it is plugged in again and its number changes."""


def attached_cameras() -> list[Camera]:
    silence_opencv()
    if sys.platform == "linux":
        return list(filter(None, map(_ask_driver, range(NODES))))
    found = list(filter(None, map(_try_opening, range(8))))
    return attached_cameras() if not found and newly_permitted() else found


def needs_libcamera(node: Path) -> bool:
    with suppress(OSError), node.open("rb", buffering=0) as device:
        return _identify(device.fileno())[0].startswith(RIBBON_DRIVERS)
    return False


def silence_opencv() -> None:
    """Every failure is reported here in plain words."""
    if "OPENCV_LOG_LEVEL" not in os.environ:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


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
            driver, card, abilities = _identify(device.fileno())
            formats = set(_formats(device.fileno())) - INFRARED_OR_DEPTH
            sizes = {size for code in formats for size in _sizes(device.fileno(), code)}
    except PermissionError:
        return Camera(str(index), "no permission: run `sudo usermod -aG video $USER`, then log in again", [])
    except OSError:
        return None
    if not abilities & VIDEO_CAPTURE or not formats or driver.startswith(PROCESSOR_DRIVERS):
        return None
    if driver.startswith(RIBBON_DRIVERS):
        return Camera(str(index), NEEDS_LIBCAMERA, [])
    links = [str(link) for link in Path("/dev/v4l/by-id").glob("*") if link.resolve() == node]
    name = card.partition(b"\0")[0].decode(errors="replace")
    return Camera(str(index), name, sorted(sizes), min(links, default=None))


def _identify(device: int) -> tuple[bytes, bytes, int]:
    driver, card, _, _, _, abilities = _ask(device, QUERY_CAPABILITIES, CAPABILITY, bytes(CAPABILITY.size))
    return driver, card, abilities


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
