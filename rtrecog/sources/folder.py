"""Pictures as the frames of a recording."""

from functools import partial
from pathlib import Path

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.sources.pictures import pictures_in, read_picture
from rtrecog.sources.recorded import Playback, RecordedSource


def open_pictures(path: Path, rate: float, playback: Playback) -> RecordedSource:
    """A folder's pictures in natural order, or a single one. In a folder, a bad picture is only a gap."""
    paths = pictures_in(path) if path.is_dir() else [path]
    if not paths:
        raise UserError(f"{path} holds no pictures: give a folder of JPEG or PNG files, or a video.")

    def read(picture: Path) -> Image | None:
        try:
            return read_picture(picture).image
        except UserError as error:
            if len(paths) == 1:
                raise
            playback.warn(f"Skipped a frame. {error}")
            return None

    cues = ((number / rate, partial(read, picture)) for number, picture in enumerate(paths))
    source = RecordedSource(str(path), cues, playback.length(len(paths), rate), playback)
    source.still = len(paths) == 1
    return source
