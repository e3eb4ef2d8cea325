"""Adding photos and clips to the gallery, each file once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rtrecog.enrollment.reading import is_wanted, read_file
from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.sources.pictures import is_picture, natural_order
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.gallery import Gallery
from rtrecog.views import Capture, View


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
    if (tree / "gallery.json").exists():
        raise UserError(f"{tree} is a gallery already. Use it with --gallery.")
    entries = sorted((entry for entry in tree.iterdir() if is_wanted(entry.name)), key=natural_order)
    folders = [entry for entry in entries if entry.is_dir() and entry.resolve() != gallery.root.resolve()]
    if not folders:
        raise UserError(
            f"{tree} holds no folders, and import takes a folder per object. "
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
    result = Imported()
    known = {source for capture in gallery.captures(name) for source in capture.record.sources}
    photos: dict[str, View] = {}
    for file in files:
        try:
            source = _fingerprint(file, (start, end, settings.recognition.roi))
            capture = None if source in known else read_file(file, settings, start, end)
        except UserError as error:
            result.problems.append(str(error))
            continue
        known.add(source)
        if capture is None:
            result.known += 1
        elif is_picture(file):
            photos[source] = capture.views[0]
        else:
            result.captures.append(gallery.add(name, capture, [source]))
    if photos:
        result.captures.append(gallery.add(name, Capture(list(photos.values())), photos))
    return result


def _fingerprint(file: Path, part: tuple[object, ...]) -> str:
    """The file's SHA-256, and which part of it was used if not the whole."""
    if not file.is_file():
        raise UserError(f"There is no photo, clip or folder {file}. Check the path.")
    try:
        with file.open("rb") as contents:
            digest = hashlib.file_digest(contents, "sha256").hexdigest()
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
    return f"{digest} {part}" if any(part) else digest
