"""From what the user typed to a source of frames."""

import os
from pathlib import Path

import cv2

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings
from rtrecog.sources.addresses import is_address
from rtrecog.sources.source import Source
from rtrecog.sources.stream import open_stream
from rtrecog.sources.video import open_video
from rtrecog.sources.webcam import open_webcam

FOLDER_RATE = 30.0


def open_source(
    spec: str, camera: CameraSettings, start: float | None = None, end: float | None = None
) -> Source:
    """Open a camera index or device, an address, a video file, a picture or a folder of pictures.

    Use the result in a `with` block. `start` and `end` pick a stretch of a recording, in seconds.
    """
    _silence_opencv()
    if start is not None and end is not None and end <= start:
        raise UserError(f"--end {end:g} is not after --start {start:g}: both count from the first frame.")
    if is_address(spec):
        source = open_stream(spec, camera.timeout, start, end)
    elif is_camera(spec):
        source = open_webcam(spec, camera)
    else:
        source = _open_path(Path(spec), camera, start, end)
    if source.live and (start or end is not None):
        source.close()
        raise UserError(f"--start and --end pick a stretch of a recording: leave them out for {source.name}.")
    return source


def is_camera(spec: str) -> bool:
    return spec.isdecimal() or spec.startswith(("/dev/video", "/dev/v4l/")) or Path(spec).is_char_device()


def _open_path(path: Path, camera: CameraSettings, start: float | None, end: float | None) -> Source:
    if not path.is_file() and not path.is_dir():
        raise UserError(f"There is no file or folder {path}: give a video, a folder, a camera or an address.")
    if path.is_file():
        return open_video(path, start, end)
    from rtrecog.sources.folder import open_folder

    return open_folder(path, camera.fps or FOLDER_RATE, start, end)


def _silence_opencv() -> None:
    """Its messages can hold a stream's password, and every failure is reported here in plain words."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    if "OPENCV_LOG_LEVEL" not in os.environ:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
