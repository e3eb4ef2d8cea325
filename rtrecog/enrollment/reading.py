"""Views from files: photos, clips, and folders of either."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from rtrecog.boxes import Box
from rtrecog.enrollment.clips import capture_clip
from rtrecog.errors import UserError
from rtrecog.outlining.backdrop import backdrop_mask
from rtrecog.outlining.framing import framed
from rtrecog.outlining.masks import region
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame
from rtrecog.sources.opening import open_source
from rtrecog.sources.pictures import is_picture, natural_order, read_picture
from rtrecog.views import Capture, View

log = logging.getLogger(__name__)

CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}
"""What operating systems and file servers leave in folders, besides hidden files."""
LEAST_SIDE = 720  # a large photo need not be decoded finer than this


def read_set(path: Path, settings: Settings) -> list[View]:
    """One photo, clip or folder as a set of views, outlined as they would be for the gallery."""
    if not path.is_dir():
        return read_file(path, settings).views
    views = []
    for file in files_under(path):
        try:
            views += read_file(file, settings).views
        except UserError as error:
            log.warning("Skipped: %s", error)
    if not views:
        raise UserError(f"{path} holds no photo or clip that can be read. Name a folder that does.")
    return views


def read_file(
    path: Path, settings: Settings, start: float | None = None, end: float | None = None
) -> Capture:
    """A photo's one view, or a clip's many."""
    if not path.is_file():
        raise UserError(f"There is no photo, clip or folder {path}. Check the path.")
    roi = settings.recognition.roi
    if is_picture(path):
        return Capture([_photo_view(path, roi)])
    with open_source(
        str(path.absolute() if path.name.isdecimal() else path), settings.camera, start, end
    ) as clip:
        return capture_clip(cropped(clip, roi), settings.enrollment)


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


def is_wanted(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in CLUTTER


def _skip_unreadable(error: OSError) -> None:
    log.warning("Skipped: cannot read %s: %s.", error.filename, error.strerror)


def _photo_view(path: Path, roi: tuple[int, int, int, int] | None) -> View:
    photo = read_picture(path, None if roi else LEAST_SIDE)
    part = region(roi, Box.of(photo.image)).slices
    image = photo.image[part]
    return framed(image, backdrop_mask(image) if photo.mask is None else photo.mask[part])


def cropped(frames: Iterable[Frame], roi: tuple[int, int, int, int] | None) -> Iterator[Frame]:
    for frame in frames:
        yield (
            frame._replace(image=frame.image[region(roi, Box.of(frame.image)).slices].copy())
            if roi
            else frame
        )
