"""A gallery's folder: a folder per object, holding a numbered folder per capture.

Every change is made under a lock and takes effect by one rename, so a killed process or a full disk
cannot leave half a capture. Nothing is deleted: what is removed moves to `.removed/`.
"""

import difflib
import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from rtrecog.errors import UserError
from rtrecog.names import clean_name, folder_for, is_wanted, name_of, new_id
from rtrecog.storage.atomic import replacing, writing_to
from rtrecog.storage.captures import StoredCapture, write_capture
from rtrecog.storage.locations import MODEL_NAME
from rtrecog.storage.objects import Identity, StoredObject, numbered_folders, objects_in
from rtrecog.storage.removals import REMOVED, Removal, removals_in
from rtrecog.storage.stamps import Stamp
from rtrecog.views import Capture

STAMP = Stamp("gallery", 2)
MARKER, LOCK, INCOMING = "gallery.json", ".lock", ".incoming"


class Ledger(BaseModel, defer_build=True):
    """What the marker holds beside its stamp. The first format's has none of it."""

    settings: dict[str, Any] = {}
    """The sections that say how the model is built."""
    ids: list[str] = []
    """Of every object that the gallery has had."""
    last_removal: int = 0


class GalleryFolder:
    def __init__(self, root: Path) -> None:
        """Check that `root` is a gallery, or can become one. Nothing is written until the first change."""
        self.root = root
        self.ledger()

    def ledger(self) -> Ledger:
        try:
            if all(entry.name == MODEL_NAME or not is_wanted(entry.name) for entry in self._entries()):
                return Ledger()
            STAMP.check(marker := json.loads((self.root / MARKER).read_bytes()), self.root)
            return Ledger.model_validate(marker)
        except FileNotFoundError:
            raise UserError(
                f"{self.root} holds other files and is not a gallery. Give --gallery a new or empty folder; "
                "`rtrecog import` is what reads folders of photos."
            ) from None
        except OSError as error:
            raise UserError(
                f"Cannot read {self.root}: {error.strerror}. Name a folder with --gallery."
            ) from error
        except ValueError as error:
            raise UserError(
                f"{self.root / MARKER} is damaged or is another program's. If this is an rtrecog gallery, "
                f"make that file read {json.dumps(STAMP.to_json())}"
            ) from error

    def objects(self) -> list[StoredObject]:
        return [stored for stored in objects_in(self.root) if stored.captures()]

    def names(self) -> list[str]:
        return [stored.name for stored in self.objects()]

    def captures(self, name: str | None = None) -> list[StoredCapture]:
        """All captures, or those of one object; by name, then oldest first."""
        objects = objects_in(self.root) if name is None else [self.home_of(name)]
        return [capture for stored in objects for capture in stored.captures()]

    def home_of(self, name: str) -> StoredObject:
        """Whether or not there is such an object yet."""
        return StoredObject(clean_name(name), self.root / folder_for(name))

    def with_id(self, *ids: str) -> StoredObject | None:
        return next((o for o in objects_in(self.root) if not set(ids).isdisjoint(o.identity.ids)), None)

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

    def removals(self) -> list[Removal]:
        return removals_in(self.root)

    def ids_ever(self) -> set[str]:
        objects = [*objects_in(self.root), *(removal.aside for removal in self.removals())]
        return {*self.ledger().ids, *(id for stored in objects for id in stored.identity.ids)}

    def strays(self) -> list[Path]:
        """Files and folders that rtrecog did not put in the gallery, and does not learn from."""
        folders = (entry for entry in self._entries() if is_wanted(entry.name) and entry.is_dir())
        foreign = sorted(folder for folder in folders if name_of(folder.name) is None)
        return foreign + [stray for stored in objects_in(self.root) for stray in stored.strays()]

    def add(self, name: str, capture: Capture, sources: Collection[str] = ()) -> StoredCapture | None:
        """Keep a capture as a new object, or as more views of one; None if it has any of `sources` by now."""
        name, draft = clean_name(name), self.root / INCOMING
        with self._changing() as ledger:
            if not self.sources(name).isdisjoint(sources):
                return None
            shutil.rmtree(draft, ignore_errors=True)  # a killed process's
            try:
                write_capture(draft, capture, sources)
                home = self.home_of(name)
                if not numbered_folders(home.folder):
                    self._note(ledger.model_copy(update={"ids": [*ledger.ids, id := new_id()]}))
                    home = home.keep(Identity(ids=[id]))
                return home.admit(draft)
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def rename(self, name: str, new_name: str) -> None:
        self.find(name)
        target = self.home_of(new_name)
        with self._changing():
            self.find(name)
            if target.folder.exists():
                raise UserError(f'There is already an object called "{new_name}". Choose another name.')
            identity = (home := self.home_of(name)).current_identity()
            identity.former_names = list(dict.fromkeys([*identity.former_names, home.name]))
            home.keep(identity).folder.rename(target.folder)

    def remove(self, name: str, capture: int | None = None, view: int | None = None) -> Removal:
        """Set an object aside, or one capture of it, or one view of that, until `restore`."""
        self._removable(name, capture, view)  # before the lock, so that a mistyped path becomes no gallery
        with self._changing() as ledger:
            chosen, home = self._removable(name, capture, view), self.home_of(name)
            taken = [int(folder.name) for folder in numbered_folders(self.root / REMOVED)]
            number = max([ledger.last_removal, *taken]) + 1
            self._note(ledger.model_copy(update={"last_removal": number}))
            home, removal = home.keep(home.current_identity()), Removal.begin(self.root, number, home)
            if view is not None and chosen[0].numbers != [view]:
                removal.take_view(home, chosen[0], view)
            elif chosen != home.captures():
                removal.take_capture(home, chosen[0])
            else:
                removal.take_object(home)
            return removal

    def restore(self, which: str | int | None = None) -> list[StoredCapture]:
        """Undo the latest removal, the latest of the object with that name, or the one with that number."""
        self._removal(which)
        with self._changing():
            removal = self._removal(which)
            return removal.restore(self._heir_of(removal))

    def remember(self, settings: dict[str, Any]) -> None:
        if settings != self.ledger().settings:
            with self._changing() as ledger:
                self._note(ledger.model_copy(update={"settings": settings}))

    def _removable(self, name: str, capture: int | None, view: int | None) -> list[StoredCapture]:
        chosen = self.find(name, capture)
        if view is not None and len(chosen) > 1:
            raise UserError(
                f'"{name}" has {len(chosen)} captures. Say which one the view is in, with --capture.'
            )
        if view is not None and view not in chosen[0].numbers:
            raise UserError(f'That capture of "{name}" has no view {view}. Its contact sheet numbers them.')
        return chosen

    def _removal(self, which: str | int | None) -> Removal:
        name = clean_name(which) if isinstance(which, str) else None
        for removal in self.removals():
            if which in (None, removal.number) or (
                name and name in (removal.aside.name, self._heir_of(removal).name)
            ):
                return removal
        what = (
            f'Nothing called "{name}"'
            if name
            else "Nothing"
            if which is None
            else f"Nothing numbered {which}"
        )
        raise UserError(f"{what} has been removed from {self.root}, so there is nothing to restore.")

    def _heir_of(self, removal: Removal) -> StoredObject:
        """The object that it was taken from, whatever that is called now; else the one with its name."""
        return self.with_id(*removal.aside.identity.ids) or self.home_of(removal.aside.name)

    @contextmanager
    def _changing(self) -> Iterator[Ledger]:
        from filelock import FileLock  # only now, to keep it out of start-up

        with writing_to(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
            with FileLock(self.root / LOCK):
                ledger = self.ledger()
                if not ledger.ids:  # a new gallery, or one of the first format
                    self._note(ledger := ledger.model_copy(update={"ids": sorted(self.ids_ever())}))
                yield ledger

    def _note(self, ledger: Ledger) -> None:
        with replacing(self.root / MARKER) as file:
            file.write(json.dumps(STAMP.to_json() | ledger.model_dump()).encode())

    def _entries(self) -> list[Path]:
        return list(self.root.iterdir()) if self.root.exists() else []


def state_of(captures: Collection[StoredCapture]) -> str:
    """Differs whenever a model of these captures would."""
    listed = [(capture.name, capture.id, capture.fingerprint) for capture in captures]
    return hashlib.sha256(repr(listed).encode()).hexdigest()[:16]


def is_gallery(folder: Path) -> bool:
    return os.path.exists(folder / MARKER)  # noqa: PTH110 (Path.exists raises for a forbidden folder)
