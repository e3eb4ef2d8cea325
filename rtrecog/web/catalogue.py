"""The gallery as the API tells of it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rtrecog.arrays import Image
from rtrecog.enrollment.importing import Added
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.storage.captures import LOST_RECORD, StoredCapture
from rtrecog.storage.objects import StoredObject
from rtrecog.storage.removals import Removal
from rtrecog.views import View
from rtrecog.web.failures import Json


class Entry(NamedTuple):
    id: str
    name: str
    capture_keys: set[str]


class Catalogue:
    """Read again only when the gallery has changed, since every viewer asks several times a second."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._read: tuple[str, dict[str, Entry]] = "", {}

    @property
    def version(self) -> str:
        """Changes with the gallery, also when another process changes it and rebuilds the model."""
        try:
            return f"{self._gallery.changes}-{self._gallery.model_path.stat().st_mtime_ns}"
        except FileNotFoundError:
            return str(self._gallery.changes)

    def by_id(self) -> dict[str, Entry]:
        if self._read[0] != (version := self.version):
            entries: dict[str, Entry] = {}
            for stored in self._gallery.folder.objects():
                entry = Entry(stored.id, stored.name, {capture.key for capture in stored.captures()})
                entries |= dict.fromkeys(stored.identity.ids, entry)
            self._read = version, entries
        return self._read[1]


def object_json(stored: StoredObject) -> Json:
    captures = list(map(_capture_json, stored.captures()))
    views = sum(capture["views"] for capture in captures)
    return {"id": stored.id, "name": stored.name, "views": views, "captures": captures}


def _capture_json(capture: StoredCapture) -> Json:
    views = {"views": len(capture.numbers), "numbers": capture.numbers}
    record = {"created": capture.record.created, "damaged": capture.record is LOST_RECORD}
    return {"id": capture.id, "key": capture.key, **views, **record}


def removal_json(removal: Removal, present: Mapping[str, Entry]) -> Json:
    """By the name that its object has now."""
    name = present.get(removal.aside.id, removal.aside).name
    views = sum(len(capture.numbers) for capture in removal.aside.captures())
    return {"removal": removal.number, "name": name, "views": views}


def added_json(gallery: Gallery, added: Added, findings: Iterable[str] = ()) -> Json:
    """What to tell whoever has just added views."""
    name, notes = added.captures[0].name, [*findings, *added.problems]
    if alike := gallery.lookalikes(name):
        notes.insert(0, f'"{name}" is easily confused with {", ".join(alike)}: show the sides that differ.')
    captures = {"captures": [c.id for c in added.captures], "keys": [c.key for c in added.captures]}
    id = gallery.folder.home_of(name).id
    return {"id": id, "name": name, "views": added.views, **captures, "notes": notes}


def view_of(gallery: Gallery, name: str, capture: int, place: int, number: int | None) -> View:
    """By its `number`, which lasts, or else by its `place` among those that the capture has now."""
    (stored,) = gallery.folder.find(name, capture)
    if number is None and not 0 <= place < len(stored.numbers):
        raise UserError(f"That capture has views 0 to {len(stored.numbers) - 1}, and no view {place}.")
    number = stored.numbers[place] if number is None else number
    if number not in stored.numbers or (view := stored.view(number)) is None:
        raise UserError(f"View {number} of that capture has been removed, or is damaged.")
    return view


def removed_picture(gallery: Gallery, number: int) -> Image:
    captures = (c for r in gallery.folder.removals() if r.number == number for c in r.aside.captures())
    if (image := next((c.image(c.numbers[0]) for c in captures), None)) is None:
        raise UserError(f"Removal {number} has been restored, or is damaged.")
    return image


def name_now(gallery: Gallery, name: str, id: str | None) -> str:
    """The name of the object with that id, which a page may know by an older one; without an id, `name`."""
    home = gallery.folder.home_of(name)
    if id is None or (home.folder.is_dir() and id in home.identity.ids):  # Spares a look at every object.
        return name
    if (stored := gallery.folder.with_id(id)) is None:
        raise UserError(f'"{name}" has been removed meanwhile. Restore it first.')
    return stored.name
