"""Sets of pictures, however they are given: a photo, a clip, a folder of either, or a list."""

import logging
import os
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

import numpy as np

from rtrecog.arrays import spread
from rtrecog.errors import UserError
from rtrecog.names import is_wanted
from rtrecog.settings.station import CameraSettings
from rtrecog.sources.opening import open_source
from rtrecog.sources.pictures import AnyPicture, as_view, is_picture, natural_order
from rtrecog.sources.source import Source
from rtrecog.sources.zips import is_zip
from rtrecog.views import View

log = logging.getLogger(__name__)

type Pictures = AnyPicture | Iterable[AnyPicture]
CLIP_PICTURES = 16


def parts_of(given: Pictures) -> list[AnyPicture]:
    """One entry for each picture or file; a folder stands for its files."""
    single = isinstance(given, str | PathLike) or not isinstance(given, Iterable)
    if single or (isinstance(given, np.ndarray) and given.ndim < 4):
        given = [given]  # type: ignore[list-item]
    parts: list[AnyPicture] = []
    for part in given:  # type: ignore[union-attr]
        path = Path(part) if isinstance(part, str | PathLike) else None
        parts += [part] if path is None else files_under(path) if path.is_dir() else [path]
    return parts


def pictures_of(given: Pictures) -> Iterator[View]:
    """At least one. A clip gives a few of its frames; of several files, one that is bad is only named."""
    parts, found = parts_of(given), False
    for part in parts:
        try:
            views = frames_of(part) if is_clip(part) else [as_view(part)]
        except UserError as error:
            if len(parts) == 1:
                raise
            log.warning("Skipped: %s", error)
        else:
            found = True
            yield from views
    if not found:
        what = given if isinstance(given, str | PathLike) else "The list"
        raise UserError(f"{what} holds no photo or clip that can be read. Give one that does.")


def is_clip(part: AnyPicture) -> bool:
    """Any other file counts as one, and opening it says what is wrong."""
    return isinstance(part, Path) and not (part.is_dir() or is_zip(part) or is_picture(part))


def open_clip(path: Path, start: float | None = None, end: float | None = None) -> Source:
    """A file's frames, even if it is named like a camera."""
    if not path.is_file():
        raise UserError(f"There is no photo, clip or folder {path}. Check the path.")
    return open_source(str(path.absolute() if path.name.isdecimal() else path), CameraSettings(), start, end)


def frames_of(clip: AnyPicture, start: float | None = None, end: float | None = None) -> list[View]:
    with open_clip(Path(str(clip)), start, end) as frames:
        return [View(frame.image) for frame in spread(evenly(frames, 2 * CLIP_PICTURES), CLIP_PICTURES)]


def evenly[T](items: Iterable[T], most: int) -> list[T]:
    """From the first on, equally far apart, and never more than `most` in memory however many come."""
    kept: list[T] = []
    stride = 1
    for index, item in enumerate(items):
        if index % stride == 0:
            kept.append(item)
        if len(kept) > most:
            kept, stride = kept[::2], 2 * stride
    return kept


def files_under(folder: Path) -> list[Path]:
    """The files at any depth, in natural order. Links are followed, each folder once."""
    files, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=_skip_unreadable):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(is_wanted, folders))
        files += [Path(parent, name) for name in names if is_wanted(name)]
    return sorted(files, key=natural_order)


def _skip_unreadable(error: OSError) -> None:
    log.warning("Skipped: cannot read %s: %s.", error.filename, error.strerror)
