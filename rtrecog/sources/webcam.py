"""Opening a webcam, setting it up, and saying why when that fails."""

import errno
import logging
import math
import os
import sys
from functools import partial

import cv2

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings
from rtrecog.sources.live import LiveSource, interruptibly

log = logging.getLogger(__name__)

LINUX = sys.platform == "linux"
MANUAL_EXPOSURE = 1 if LINUX else 0


def open_webcam(device: str, settings: CameraSettings) -> LiveSource:
    """`device` is an index or a path. macOS needs this first opening to be on the main thread."""
    os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(math.ceil(settings.timeout)))
    connect = partial(_connect, device, settings)
    capture = interruptibly(connect) if LINUX else connect()
    _report_refusals(capture, settings)
    return LiveSource(
        f"camera {device}", capture, connect, settings.timeout, settings.warm_up, settings.mirror
    )


def _connect(device: str, settings: CameraSettings) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(_node(device), cv2.CAP_V4L2) if LINUX else _by_index(device)
    if capture.isOpened():
        _set_up(capture, settings)
    if not capture.grab():
        capture.release()
        raise UserError(_explain(device))
    return capture


def _node(device: str) -> str:
    return f"/dev/video{int(device)}" if device.isdecimal() else device


def _by_index(device: str) -> cv2.VideoCapture:
    return cv2.VideoCapture(int(device)) if device.isdecimal() else cv2.VideoCapture()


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


def _set_up(capture: cv2.VideoCapture, settings: CameraSettings) -> None:
    if settings.width or settings.height:
        # USB 2 carries large pictures at full rate only when they are compressed.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    if settings.exposure is not None:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE)
    if settings.focus is not None:
        capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
    for key, value in _requests(settings).values():
        capture.set(key, value)


def _report_refusals(capture: cv2.VideoCapture, settings: CameraSettings) -> None:
    """`set` reports success even when nothing changed, so each value is read back."""
    for name, (key, wanted) in _requests(settings).items():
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
    return (
        f"{node} is busy or gives no pictures: close the program that uses it (`fuser {node}` names it), "
        "or pick another from `rtrecog cameras`."
    )
