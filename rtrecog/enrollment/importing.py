"""Adding photos and clips to the gallery, each file once."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.enrollment.reading import is_wanted, read_file
from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.sources.pictures import is_picture, natural_order
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.gallery import Gallery, is_gallery
from rtrecog.views import Capture

log = logging.getLogger(__name__)

BLANK = 8  # levels between the lightest and darkest patch of a picture that shows nothing
STILL = (
    'Warning: nothing moves or stands out in %s, so the whole picture is learnt as "%s". '
    "If it shows only the scene, remove that capture."
)


@dataclass
class Imported:
    """What became of one object's files."""

    captures: list[StoredCapture] = field(default_factory=list)
    known: int = 0
    """Files that the object had already."""
    problems: list[str] = field(default_factory=list)


def object_folders(tree: Path, gallery: Gallery) -> tuple[list[Path], list[Path]]:
    """The folders that each hold an object, and the files that lie outside any."""
    if not tree.is_dir():
        raise UserError(
            f"{tree} is not a folder. Give one that holds a folder of photos or clips per object."
        )
    if is_gallery(tree):
        raise UserError(f"{tree} is a gallery already. Use it with --gallery.")
    entries = sorted((entry for entry in tree.iterdir() if is_wanted(entry.name)), key=natural_order)
    folders = [entry for entry in entries if entry.is_dir() and entry.resolve() != gallery.root.resolve()]
    for other in [folder for folder in folders if is_gallery(folder)]:
        log.warning("Skipped: %s is a gallery, not an object. Use it with --gallery.", other)
        folders.remove(other)
    if not folders:
        raise UserError(
            f"{tree} holds no objects' folders, and import takes a folder per object. "
            f'For one object, use `rtrecog enroll NAME --source "{tree}"`.'
        )
    return folders, [entry for entry in entries if not entry.is_dir()]


def import_files(
    gallery: Gallery,
    name: str,
    files: Sequence[Path],
    settings: Settings,
    start: float | None = None,
    end: float | None = None,
) -> Imported:
    """Each clip becomes a capture, and the photos together become one."""
    result, known = Imported(), gallery.sources(name)
    photos: dict[str, Capture] = {}

    def keep(parts: dict[str, Capture]) -> None:
        stored = gallery.add_files(name, parts)  # another import may have been quicker
        result.captures += [stored] if stored else []
        result.known += len(parts) - (len(stored.record.sources) if stored else 0)

    for file in files:
        try:
            source = fingerprint(file, start, end, settings.recognition.roi)
            capture = None if source in known else _not_blank(read_file(file, settings, start, end), file)
        except UserError as error:
            result.problems.append(str(error))
            continue
        known.add(source)
        if capture is None:
            result.known += 1
        elif is_picture(file):
            photos[source] = capture
        else:
            keep({source: capture})
            if len(capture.views) == 1 and capture.views[0].mask is None:
                log.warning(STILL, file, name)
    if photos:
        keep(photos)
    return result


def _not_blank(capture: Capture, file: Path) -> Capture:
    """A blank view would give its name to every bare wall."""
    views = [view for view in capture.views if view.mask is not None or _contrast(view.image) > BLANK]
    if not views:
        raise UserError(f"{file} shows nothing but one plain colour. Give a photo or clip of the object.")
    return Capture(views, capture.scenes)


def _contrast(image: Image) -> int:
    smooth = cv2.resize(image, (32, 32), interpolation=cv2.INTER_AREA)
    return int(np.ptp(smooth, axis=(0, 1)).max())


def fingerprint(file: Path, *part: object) -> str:
    """The file's SHA-256, and which part of it was used if not the whole."""
    if not file.is_file():
        raise UserError(f"There is no photo, clip or folder {file}. Check the path.")
    try:
        with file.open("rb") as contents:
            digest = hashlib.file_digest(contents, "sha256").hexdigest()
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
    return f"{digest} {part}" if any(part) else digest
