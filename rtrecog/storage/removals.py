"""What has been removed from a gallery. It is only set aside, and every step of that is a rename."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from rtrecog.errors import UserError
from rtrecog.storage.atomic import replacing
from rtrecog.storage.captures import VIEW, StoredCapture
from rtrecog.storage.objects import IDENTITY, StoredObject, numbered_folders, objects_in

REMOVED = ".removed"
VIEW_OF = ".view-of"  # in the folder of a single view: the key of its capture


@dataclass(frozen=True)
class Removal:
    """An object, a capture or a view, in a numbered folder that is laid out as a gallery is."""

    aside: StoredObject

    @property
    def number(self) -> int:
        return int(self.aside.folder.parent.name)

    @classmethod
    def begin(cls, root: Path, number: int, owner: StoredObject) -> Removal:
        folder = root / REMOVED / f"{number:03}"
        folder.mkdir(parents=True)
        return cls(StoredObject(owner.name, folder / owner.folder.name))

    def take_object(self, owner: StoredObject) -> None:
        owner.folder.rename(self.aside.folder)

    def take_capture(self, owner: StoredObject, capture: StoredCapture) -> None:
        self.aside.keep(owner.identity)
        capture.folder.rename(self.aside.folder / capture.folder.name)

    def take_view(self, owner: StoredObject, capture: StoredCapture, view: int) -> None:
        """Its mask stays behind, where nothing reads it."""
        self.aside.keep(owner.identity)
        folder = self.aside.folder / capture.folder.name
        with replacing(folder / VIEW_OF) as file:
            file.write(capture.key.encode())
        (capture.folder / VIEW.format(view)).rename(folder / VIEW.format(view))

    def restore(self, home: StoredObject) -> list[StoredCapture]:
        """Move everything to `home`, whoever put it here. Gives the captures that have gained views."""
        captures = self.aside.captures()
        owners = {capture: self._owner_of(capture, home) for capture in captures if is_single_view(capture)}
        if not home.folder.exists():
            self.aside.folder.rename(home.folder)
            restored = home.captures()
        else:
            home = self._joined(home)
            restored = [owners.get(capture) or home.admit(capture.folder) for capture in captures]
            for view, owner in owners.items():
                _move_into(view.folder / VIEW.format(view.numbers[0]), owner.folder)
                (view.folder / VIEW_OF).unlink()
                with suppress(OSError):
                    view.folder.rmdir()
            for entry in self.aside.folder.iterdir():
                if entry.name != IDENTITY:
                    _move_into(entry, home.folder)
            shutil.rmtree(self.aside.folder)  # only a copy of the identity is left
        with suppress(OSError):
            self.aside.folder.parent.rmdir()
        return [StoredCapture(home.name, capture.folder) for capture in restored]

    def _joined(self, home: StoredObject) -> StoredObject:
        own, other = home.current_identity(), self.aside.current_identity()
        own.ids = list(dict.fromkeys(own.ids + other.ids))
        own.former_names = list(dict.fromkeys(own.former_names + other.former_names))
        own.last_capture = max(own.last_capture, other.last_capture if other.ids[0] == own.ids[0] else 0)
        return home.keep(own)

    def _owner_of(self, view: StoredCapture, home: StoredObject) -> StoredCapture:
        key = (view.folder / VIEW_OF).read_text()
        owners = [StoredCapture(home.name, folder) for folder in numbered_folders(home.folder)]
        if owners := [capture for capture in owners if capture.key == key]:
            return min(owners, key=lambda capture: capture.id != view.id)
        raise UserError(f'That view\'s capture of "{home.name}" has been removed too. Restore that first.')


def is_single_view(capture: StoredCapture) -> bool:
    return (capture.folder / VIEW_OF).exists()


def removals_in(root: Path) -> list[Removal]:
    """The latest first. One that was interrupted before it took anything does not count."""
    asides = (aside for folder in numbered_folders(root / REMOVED)[::-1] for aside in objects_in(folder))
    return [Removal(aside) for aside in asides if aside.captures()]


def _move_into(entry: Path, folder: Path) -> None:
    """Beside anything of the same name, never over it."""
    names = (entry.name if copy == 1 else f"{entry.stem} ({copy}){entry.suffix}" for copy in count(1))
    entry.rename(next(folder / name for name in names if not (folder / name).exists()))
