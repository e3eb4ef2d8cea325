"""Finding the objects' folders in a tree, which may be zipped, or split for training and testing."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rtrecog.errors import UserError
from rtrecog.names import is_wanted
from rtrecog.sources.pictures import is_picture, natural_order
from rtrecog.sources.zips import as_packed, unpacked
from rtrecog.storage.folder import is_gallery

log = logging.getLogger(__name__)

TRAINING, TESTING, VALIDATION = (
    re.compile(rf"(\w+_)?({part})([ _-]?(set|data|images))?", re.IGNORECASE)
    for part in ("train|training", "test|testing", "val|valid|validation|eval|dev")
)


class Tree(NamedTuple):
    folders: list[Path]
    """Each holds one object."""
    loose: list[Path]
    """The files that lie outside any of them."""
    left_out: list[Path]
    """The parts of a split tree that are for testing, if the training part was taken."""
    as_given: Callable[[str], str]
    """Makes a message name a zip, and not where it was unpacked."""


@contextmanager
def open_tree(given: Path, gallery: Path, testing: bool = False) -> Iterator[Tree]:
    """Of a split tree, the training part; or with `testing`, the test part or else the validation part."""
    with unpacked(given) as root:
        if not root.is_dir():
            raise UserError(f"{given} is not a folder or a zip. Give one that holds a folder per object.")
        if is_gallery(root):
            raise UserError(f"{given} is a gallery already. Use it with --gallery.")
        top = _unwrapped(root) if root != given else root
        training, held_out = _split(top)
        part = (held_out[0] if testing and held_out else training) or top
        folders, loose = _contents(part)
        folders = [folder for folder in folders if _is_no_gallery(folder, gallery)]
        if not folders:
            raise UserError(
                f"{part} holds no objects' folders, and import takes a folder per object. "
                f'For one object, use `rtrecog enroll NAME --source "{given}"`.'
            )
        if root != given:  # an archive comes with its notes and its manifest
            loose = list(filter(is_picture, loose))
        as_given = partial(as_packed, folder=root, path=given)
        yield Tree(folders, loose, [] if testing else held_out, as_given)


def _contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its folders, and its files."""
    entries = sorted((entry for entry in folder.iterdir() if is_wanted(entry.name)), key=natural_order)
    return [entry for entry in entries if entry.is_dir()], [entry for entry in entries if not entry.is_dir()]


def _holds_objects(folder: Path) -> bool:
    folders, files = _contents(folder)
    return bool(folders) and not any(map(is_picture, files))


def _unwrapped(root: Path) -> Path:
    """Zipping a folder puts that folder round the tree."""
    folders, _ = _contents(root)
    return _unwrapped(folders[0]) if len(folders) == 1 and _holds_objects(folders[0]) else root


def _split(top: Path) -> tuple[Path | None, list[Path]]:
    """The training part and the others, the test part first. A toy train among other objects is none."""
    folders, _ = _contents(top)
    training = next((folder for folder in folders if TRAINING.fullmatch(folder.name)), None)
    held_out = [folder for part in (TESTING, VALIDATION) for folder in folders if part.fullmatch(folder.name)]
    if training and (_contents(training)[0] if held_out else len(folders) == 1 and _holds_objects(training)):
        return training, held_out
    if training and held_out and len(folders) == 1 + len(held_out):
        raise UserError(
            f"{training} is the training part of a data set, but its pictures are not sorted by object. "
            "Put them into a folder per object."
        )
    return None, []


def _is_no_gallery(folder: Path, own: Path) -> bool:
    if folder.resolve() == own.resolve():
        return False
    if other := is_gallery(folder):
        log.warning("Skipped: %s is a gallery, not an object. Use it with --gallery.", folder)
    return not other
