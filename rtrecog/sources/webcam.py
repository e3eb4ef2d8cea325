"""Opening a webcam, setting it up, and saying why when that fails."""

import errno
import logging
import math
import os
import sys
from functools import partial
from pathlib import Path
from time import monotonic

import cv2

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings
from rtrecog.sources.devices import NEEDS_LIBCAMERA, needs_libcamera, silence_opencv
from rtrecog.sources.live import Feed, LiveSource, connecting, glance
from rtrecog.sources.permission import newly_permitted

log = logging.getLogger(__name__)

LINUX = sys.platform == "linux"
MANUAL_EXPOSURE = 1 if LINUX else 0


def open_webcam(device: str, settings: CameraSettings) -> LiveSource:
    """`device` is an index or a path. macOS needs this first opening to be on the main thread."""
    os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(math.ceil(settings.timeout)))
    silence_opencv()
    connect = partial(_connect, device, settings)
    first = partial(connect, first=True)
    feed = connecting(first).result() if LINUX else first()
    return LiveSource(f"camera {device}", feed, connect, settings.warm_up, settings.mirror)


def _connect(device: str, settings: CameraSettings, first: bool = False) -> Feed:
    capture = _open(device)
    if first and not capture.isOpened() and newly_permitted():
        capture = _open(device)
    accepted = _set_up(capture, settings) if capture.isOpened() else set()
    if not capture.grab():
        capture.release()
        raise UserError(_explain(device))
    if first:
        _report_refusals(capture, settings, accepted)
    return _feed(capture, settings.timeout)


def _feed(capture: cv2.VideoCapture, timeout: float) -> Feed:
    """After an unplug, reads can go on succeeding with the last frame and its time stamp."""
    changed, last = monotonic(), None
    try:
        while (image := capture.read()[1]) is not None and monotonic() - changed < timeout:
            if (seen := (capture.get(cv2.CAP_PROP_POS_MSEC), glance(image))) != last:
                changed, last = monotonic(), seen
            yield image
    finally:
        capture.release()


def _open(device: str) -> cv2.VideoCapture:
    if LINUX:
        return cv2.VideoCapture(_node(device), cv2.CAP_V4L2)
    return cv2.VideoCapture(int(device)) if device.isdecimal() else cv2.VideoCapture()


def _node(device: str) -> str:
    return f"/dev/video{int(device)}" if device.isdecimal() else device


def _requests(settings: CameraSettings) -> dict[str, tuple[int, float]]:
    properties = {
        "width": cv2.CAP_PROP_FRAME_WIDTH,
        "height": cv2.CAP_PROP_FRAME_HEIGHT,
        "fps": cv2.CAP_PROP_FPS,
        "exposure": cv2.CAP_PROP_EXPOSURE,
        "focus": cv2.CAP_PROP_FOCUS,
    }
    values = settings.model_dump()
    return {name: (key, values[name]) for name, key in properties.items() if values[name] is not None}


def _set_up(capture: cv2.VideoCapture, settings: CameraSettings) -> set[str]:
    """Gives the settings that the driver said yes to."""
    if settings.width or settings.height:
        # USB 2 carries large pictures at full rate only when they are compressed.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    if settings.exposure is not None:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE)
    if settings.focus is not None:
        capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
    return {name for name, (key, value) in _requests(settings).items() if capture.set(key, value)}


def _report_refusals(capture: cv2.VideoCapture, settings: CameraSettings, accepted: set[str]) -> None:
    """`set` can report success when nothing changed, so each value is read back."""
    for name, (key, wanted) in _requests(settings).items():
        if name in ("exposure", "focus") and capture.getBackendName() == "MSMF":
            # Media Foundation reads back a control's default, but its `set` tells the truth.
            if name not in accepted:
                log.warning("camera.%s is set to %g, but the camera refuses that.", name, wanted)
            continue
        actual = capture.get(key)
        if not math.isclose(actual, wanted, rel_tol=0.005):
            outcome = "has no such control" if actual == -1 else f"uses {actual:g}"
            log.warning("camera.%s is set to %g, but the camera %s.", name, wanted, outcome)


def _explain(device: str) -> str:
    if not LINUX:
        return (
            f"Cannot open camera {device}: check `rtrecog cameras`, close other programs that use it, "
            "and allow this terminal to use the camera in the system's privacy settings."
        )
    node = _node(device)
    try:
        os.close(os.open(node, os.O_RDWR | os.O_NONBLOCK))
    except PermissionError:
        return f"No permission to use {node}: run `sudo usermod -aG video $USER`, then log in again."
    except OSError as error:
        if error.errno != errno.EBUSY:
            return (
                f"There is no camera at {node}: plug one in, pick another from `rtrecog cameras`, "
                "or give --source a video file."
            )
    if needs_libcamera(Path(node)):
        return f"{node} is {NEEDS_LIBCAMERA}."
    return (
        f"{node} is busy or gives no pictures: close the program that uses it (`fuser {node}` names it), "
        "or pick another from `rtrecog cameras`."
    )
