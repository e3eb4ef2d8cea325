"""The gallery: a folder per object, holding a numbered folder per capture.

Every change is made under a lock and takes effect by renaming a folder, so a killed process or a
full disk cannot leave half a capture. Nothing is deleted: what is removed moves to `.removed/`.
"""

import difflib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rtrecog.errors import UserError
from rtrecog.storage.atomic import replacing, writing_to
from rtrecog.storage.captures import StoredCapture, write_capture
from rtrecog.storage.locations import MODEL_NAME
from rtrecog.storage.names import clean_name, folder_for, name_of
from rtrecog.storage.stamps import Stamp
from rtrecog.views import Capture

STAMP = Stamp("gallery", 1)
MARKER, LOCK, INCOMING, REMOVED = "gallery.json", ".lock", ".incoming", ".removed"
SYSTEM_FILES = ("Thumbs.db", "desktop.ini")


class Gallery:
    def __init__(self, root: Path) -> None:
        """Check that `root` is a gallery, or can become one. Nothing is written until the first change."""
        self.root = root
        try:
            self._check()
        except OSError as error:
            raise UserError(f"Cannot read {root}: {error.strerror}. Name a folder with --gallery.") from error

    def names(self) -> list[str]:
        return list(dict.fromkeys(capture.name for capture in self.captures()))

    def captures(self, name: str | None = None) -> list[StoredCapture]:
        """All captures, or those of one object; by name, then oldest first."""
        folders = _visible_folders(self.root) if name is None else [self.root / folder_for(name)]
        found = [capture for folder in folders for capture in _captures_in(folder)]
        return sorted(found, key=lambda capture: (capture.name, capture.id))

    def find(self, name: str, capture: int | None = None) -> list[StoredCapture]:
        """An object's captures, or just the numbered one; an error if there is none."""
        captures = self.captures(name)
        if not captures:
            near = difflib.get_close_matches(name, self.names(), n=1)
            remedy = f'Did you mean "{near[0]}"?' if near else "`rtrecog objects list` shows what there is."
            raise UserError(f'{self.root} has no object called "{name}". {remedy}')
        chosen = [stored for stored in captures if capture in (None, stored.id)]
        if not chosen:
            numbers = ", ".join(str(stored.id) for stored in captures)
            raise UserError(f'"{name}" has no capture {capture}. Choose from {numbers}.')
        return chosen

    def sources(self, name: str | None = None) -> set[str]:
        """The digests of the files that were imported, for all objects or for one."""
        return {source for capture in self.captures(name) for source in capture.record.sources}

    def add(self, name: str, capture: Capture) -> StoredCapture:
        """Keep a capture as a new object, or as more views of one."""
        name = clean_name(name)
        with self._changing():
            return self._write(name, capture, ())

    def add_files(self, name: str, files: Mapping[str, Capture]) -> StoredCapture | None:
        """Keep what files held as one capture, less those whose digests (the keys) the object has by now."""
        name = clean_name(name)
        with self._changing():
            known = self.sources(name)
            new = {source: part for source, part in files.items() if source not in known}
            views = [view for part in new.values() for view in part.views]
            scenes = [scene for part in new.values() for scene in part.scenes]
            return self._write(name, Capture(views, scenes), new) if new else None

    def rename(self, name: str, new_name: str) -> None:
        self.find(name)
        target = self.root / folder_for(new_name)
        with self._changing():
            if self.captures(new_name):
                raise UserError(f'There is already an object called "{new_name}". Choose another name.')
            (self.root / folder_for(name)).rename(target)

    def remove(self, name: str, capture: int | None = None) -> None:
        """Set an object aside, or one capture of it, until `restore`."""
        self.find(name, capture)  # before the lock, so that a mistyped path does not become a gallery
        with self._changing():
            captures = self.find(name, capture)
            folder = captures[0].folder.parent
            aside = _next_numbered(self.root / REMOVED) / folder.name
            if captures == self.captures(name):
                aside.parent.mkdir(parents=True)
                folder.rename(aside)
            else:
                aside.mkdir(parents=True)
                captures[0].folder.rename(aside / captures[0].folder.name)

    def restore(self, name: str | None = None) -> list[StoredCapture]:
        """Undo the latest removal, or the latest of that object."""
        self._last_removed(name)
        with self._changing():
            captures = self._last_removed(name)
            restored = [self._admit(capture.name, capture.folder) for capture in captures]
            shutil.rmtree(captures[0].folder.parent.parent)
            return restored

    def _last_removed(self, name: str | None) -> list[StoredCapture]:
        for removal in reversed(_numbered(self.root / REMOVED)):
            for folder in _visible_folders(removal):
                captures = _captures_in(folder)
                if captures and (name is None or clean_name(name) == captures[0].name):
                    return captures
        what = "Nothing" if name is None else f'Nothing called "{name}"'
        raise UserError(f"{what} has been removed from {self.root}, so there is nothing to restore.")

    def _write(self, name: str, capture: Capture, sources: Iterable[str]) -> StoredCapture:
        draft = self.root / INCOMING
        shutil.rmtree(draft, ignore_errors=True)  # a killed process's
        try:
            write_capture(draft, capture, sources)
            return self._admit(name, draft)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _admit(self, name: str, folder: Path) -> StoredCapture:
        """Move a finished capture in, under its own number if it has one that is free."""
        home = self.root / folder_for(name)
        home.mkdir(exist_ok=True)
        keeps_number = folder.name.isdecimal() and not (home / folder.name).exists()
        target = home / folder.name if keeps_number else _next_numbered(home)
        return StoredCapture(name, folder.rename(target))

    @contextmanager
    def _changing(self) -> Iterator[None]:
        from filelock import FileLock  # only now, to keep it out of start-up

        with writing_to(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
            with FileLock(self.root / LOCK):
                if not (self.root / MARKER).exists():
                    with replacing(self.root / MARKER) as file:
                        file.write(json.dumps(STAMP.to_json()).encode())
                yield

    def _check(self) -> None:
        ignored = (".", MODEL_NAME, *SYSTEM_FILES)
        if not self.root.exists() or all(entry.name.startswith(ignored) for entry in self.root.iterdir()):
            return
        try:
            STAMP.check(json.loads((self.root / MARKER).read_bytes()), self.root)
        except FileNotFoundError:
            raise UserError(
                f"{self.root} holds other files and is not a gallery. Give --gallery a new or empty folder; "
                "`rtrecog import` is what reads folders of photos."
            ) from None
        except ValueError as error:
            raise UserError(
                f"{self.root / MARKER} is damaged or is another program's. If this is an rtrecog gallery, "
                f"make that file read {json.dumps(STAMP.to_json())}"
            ) from error


def is_gallery(folder: Path) -> bool:
    return os.path.exists(folder / MARKER)  # noqa: PTH110 (Path.exists raises for a forbidden folder)


def _visible_folders(parent: Path) -> list[Path]:
    entries = parent.iterdir() if parent.is_dir() else ()
    return [entry for entry in entries if entry.is_dir() and not entry.name.startswith(".")]


def _numbered(parent: Path) -> list[Path]:
    folders = (folder for folder in _visible_folders(parent) if folder.name.isdecimal())
    return sorted(folders, key=lambda folder: int(folder.name))


def _next_numbered(parent: Path) -> Path:
    return parent / f"{max((int(folder.name) for folder in _numbered(parent)), default=0) + 1:03}"


def _captures_in(folder: Path) -> list[StoredCapture]:
    name = name_of(folder.name)
    if name is None:
        raise UserError(
            f"{folder} is not a folder that rtrecog made. Move it out of the gallery, or give it its old "
            "name back; `rtrecog import` adds photos and `rtrecog objects rename` renames."
        )
    return [StoredCapture(name, numbered) for numbered in _numbered(folder)]
