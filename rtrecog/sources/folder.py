"""Pictures as the frames of a recording."""

import logging
from functools import partial
from pathlib import Path

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.sources.pictures import pictures_in, read_picture
from rtrecog.sources.recorded import RecordedSource

log = logging.getLogger(__name__)


def open_folder(folder: Path, rate: float, start: float | None, end: float | None) -> RecordedSource:
    paths = list(pictures_in(folder))
    if not paths:
        raise UserError(f"{folder} holds no pictures: give a folder of JPEG or PNG files, or a video.")
    cues = ((number / rate, partial(_read_or_skip, path)) for number, path in enumerate(paths))
    last = len(paths) if end is None else min(len(paths), round(end * rate))
    return RecordedSource(str(folder), cues, max(1, last - round((start or 0) * rate)), start, end)


def open_picture(path: Path) -> RecordedSource:
    return RecordedSource(str(path), ((0.0, lambda: read_picture(path).image) for _ in range(1)), 1)


def _read_or_skip(path: Path) -> Image | None:
    try:
        return read_picture(path).image
    except UserError as error:
        log.warning("Skipped a frame. %s", error)
        return None
