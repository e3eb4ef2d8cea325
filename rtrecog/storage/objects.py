"""One object on disk: a folder of numbered captures, and an identity that outlasts its name."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, ValidationError

from rtrecog.names import is_wanted, name_of
from rtrecog.storage.atomic import replacing
from rtrecog.storage.captures import StoredCapture

IDENTITY = "object.json"


class Identity(BaseModel, defer_build=True):
    ids: list[str]
    """Its own, and then those of any objects that were restored into it."""
    former_names: list[str] = []
    last_capture: int = 0


@dataclass(frozen=True)
class StoredObject:
    name: str
    folder: Path

    @cached_property
    def identity(self) -> Identity:
        try:
            return Identity.model_validate_json((self.folder / IDENTITY).read_bytes())
        except OSError, ValidationError:
            return Identity(ids=[first_format_id(self.name)])

    @property
    def id(self) -> str:
        return self.identity.ids[0]

    def captures(self) -> list[StoredCapture]:
        """Those that hold a view, oldest first."""
        captures = (StoredCapture(self.name, folder) for folder in numbered_folders(self.folder))
        return [capture for capture in captures if capture.numbers]

    def strays(self) -> list[Path]:
        """What someone else has put in the folder, or in a capture's."""
        ours = {self.folder / IDENTITY, *numbered_folders(self.folder)}
        foreign = [entry for entry in self.folder.iterdir() if entry not in ours and is_wanted(entry.name)]
        return sorted(foreign + [stray for capture in self.captures() for stray in capture.strays()])

    def current_identity(self) -> Identity:
        """With the count of captures brought up to date, as it must be before one of them leaves."""
        numbers = [int(folder.name) for folder in numbered_folders(self.folder)]
        return self.identity.model_copy(update={"last_capture": max([self.identity.last_capture, *numbers])})

    def keep(self, identity: Identity) -> StoredObject:
        with replacing(self.folder / IDENTITY) as file:
            file.write(identity.model_dump_json(indent=1).encode())
        return StoredObject(self.name, self.folder)

    def admit(self, capture: Path) -> StoredCapture:
        """Move a finished capture in, under its own number if it has one that is free."""
        target = self.folder / capture.name
        if not capture.name.isdecimal() or target.exists():
            target = self.folder / f"{self.current_identity().last_capture + 1:03}"
        return StoredCapture(self.name, capture.rename(target))


def first_format_id(name: str) -> str:
    """The first format has no ids, in a gallery or in a model. Both get the same one from the name."""
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def objects_in(parent: Path) -> list[StoredObject]:
    named = ((name_of(folder.name), folder) for folder in _folders(parent))
    return sorted((StoredObject(name, folder) for name, folder in named if name), key=lambda o: o.name)


def numbered_folders(parent: Path) -> list[Path]:
    folders = (folder for folder in _folders(parent) if folder.name.isascii() and folder.name.isdecimal())
    return sorted(folders, key=lambda folder: int(folder.name))


def _folders(parent: Path) -> list[Path]:
    try:
        return [entry for entry in parent.iterdir() if entry.is_dir()]
    except FileNotFoundError:
        return []
