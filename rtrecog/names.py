"""Objects' names, and the folder names that stand for them on any disk."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable
from typing import Protocol
from urllib.parse import unquote

from rtrecog.errors import UserError

LONGEST = 240  # bytes; with the suffix, this fits every common file system's 255
UNSAFE = re.compile(r'[<>:"/\\|?*%.]')
NOT_THIS = "(not this)"
"""Things that must never be named are kept as the captures of an object with this name."""
CLUTTER = {
    "thumbs.db", "desktop.ini", "__macosx", "@eadir", "#recycle", "lost+found", "$recycle.bin",
    "system volume information",
}  # fmt: skip
"""What operating systems, disks and file servers leave in folders, besides hidden files."""
SIDECARS = (".aae", ".xmp", ".thm", ".lrv")
"""What phones and cameras keep beside a photo or a clip: its edits, and its previews."""


class Named(Protocol):
    @property
    def name(self) -> str: ...


def is_wanted(file_name: str) -> bool:
    name = file_name.lower()
    return not name.startswith(".") and name not in CLUTTER and not name.endswith(SIDECARS)


def new_id() -> str:
    return os.urandom(8).hex()


def clean_name(name: str) -> str:
    """The one spelling of a name that is kept: no space at either end, accents composed."""
    name = unicodedata.normalize("NFC", name.strip())
    if not name:
        raise UserError("The object's name is empty. Give it one, such as mug.")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        raise UserError(f"The name {name[:40]!r} holds a character that cannot be shown. Use plain text.")
    if len(_escaped(name).encode()) > LONGEST:
        raise UserError(f"The name {name[:20]!r}... is longer than {LONGEST} bytes. Use a shorter one.")
    return name


def folder_for(name: str) -> str:
    """The name, escaped, with a suffix that keeps `Mug` and `mug` apart on a disk that is blind to case."""
    name = clean_name(name)
    return f"{_escaped(name)}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def name_of(folder: str) -> str | None:
    """The name that `folder` stands for, if `folder_for` made it."""
    folder = unicodedata.normalize("NFC", folder)  # some disks decompose accents
    name = unquote(folder.rpartition("-")[0])
    try:
        return name if unicodedata.normalize("NFC", folder_for(name)) == folder else None
    except UserError:
        return None


def _escaped(name: str) -> str:
    return UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)


def by_name[T: Named](items: Iterable[T]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(item.name, []).append(item)
    return groups
