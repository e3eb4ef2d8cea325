"""From what the user typed to a source of frames."""

import math
from pathlib import Path

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings
from rtrecog.sources.addresses import is_address
from rtrecog.sources.folder import open_pictures
from rtrecog.sources.pictures import is_picture
from rtrecog.sources.recorded import Playback
from rtrecog.sources.signatures import picture_format
from rtrecog.sources.source import Source
from rtrecog.sources.video import play
from rtrecog.sources.webcam import open_webcam

FOLDER_RATE = 30.0


def open_source(
    spec: str, camera: CameraSettings, start: float | None = None, end: float | None = None
) -> Source:
    """Open a camera index or device, an address, a video file, a picture or a folder of pictures.

    Use the result in a `with` block. `start` and `end` pick a stretch of a recording, in seconds.
    """
    playback = stretch(start, end)
    if is_recording(spec):
        return open_recording(Path(spec), camera, playback)
    if is_address(spec):
        from rtrecog.sources.stream import open_stream  # only now, as a webcam needs no PyAV

        source = open_stream(spec, camera, playback)
    else:
        source = open_webcam(spec, camera)
    if source.live and playback != Playback():
        source.close()
        raise UserError(f"--start and --end are for recordings: leave them out for {source.name}.")
    return source


def stretch(start: float | None, end: float | None) -> Playback:
    playback = Playback(start or 0.0, math.inf if end is None else end)
    if not playback.start < playback.end:
        raise UserError("--end must come after --start: both are seconds from the first frame.")
    return playback


def is_recording(spec: str) -> bool:
    """Neither a camera nor an address. Write `./0` for a file or folder that is named like a camera."""
    return not is_address(spec) and not is_camera(spec)


def is_camera(spec: str) -> bool:
    return spec.isdecimal() or spec.startswith(("/dev/video", "/dev/v4l/")) or Path(spec).is_char_device()


def open_recording(path: Path, camera: CameraSettings, playback: Playback) -> Source:
    if not path.is_file() and not path.is_dir():
        raise UserError(f"There is no file or folder {path}: give a video, a folder, a camera or an address.")
    if path.is_dir() or is_picture(path):
        return open_pictures(path, camera.fps or FOLDER_RATE, playback)
    if picture_format(path) not in (None, "JPEG"):
        from rtrecog.sources.animation import open_animation

        return open_animation(path, playback)
    from rtrecog.sources.decoding import open_file

    return play(open_file(path), playback)
