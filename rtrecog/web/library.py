"""Changes to the gallery, each followed by a new model, which the station picks up by itself."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from threading import Lock
from typing import Any

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.model.building import prepare, rebuild
from rtrecog.model.model import Model
from rtrecog.settings import Settings
from rtrecog.sources.pictures import read_picture
from rtrecog.storage.captures import VIEW, StoredCapture
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.locations import Locations


class Library:
    def __init__(self, places: Locations, settings: Settings) -> None:
        self.gallery, self._model = Gallery(places.gallery), places.model
        self._settings = settings
        # Missing weights fail now, and the features outlive the model when its last object is removed.
        self._prepared, _ = prepare(places.model, settings)
        self._lock, self._changes = Lock(), 0
        self._built: Model | None = None
        if not places.model.exists() and self.gallery.captures():
            rebuild(self.gallery, places.model, self._prepared)

    @property
    def training(self) -> bool:
        return self._lock.locked()

    @property
    def version(self) -> str:
        """Changes with the gallery, also when another process changes it and rebuilds the model."""
        try:
            return f"{self._changes}-{self._model.stat().st_mtime_ns}"
        except FileNotFoundError:
            return str(self._changes)

    def objects(self) -> list[dict[str, Any]]:
        by_name = groupby(self.gallery.captures(), lambda capture: capture.name)
        return [_described(name, list(captures)) for name, captures in by_name]

    def picture(self, name: str, capture: int, view: int) -> Image:
        (stored,) = self.gallery.find(name, capture)
        if not 0 <= view < len(stored.angles):
            raise UserError(f"That capture has views 0 to {len(stored.angles) - 1}, and no view {view}.")
        return read_picture(stored.folder / VIEW.format(view)).image

    @contextmanager
    def changing(self) -> Iterator[Gallery]:
        """One change at a time; the model is rebuilt when the block ends."""
        with self._lock:
            try:
                yield self.gallery
            finally:
                self._changes += 1
            settings = self._settings if self._model.exists() else self._prepared
            self._built = rebuild(self.gallery, self._model, settings)

    def learnt(self, added: list[StoredCapture], notes: Iterable[str] = ()) -> dict[str, Any]:
        """What to tell whoever has just added views."""
        model, name, notes = self._built, added[0].name, list(notes)
        if model and name in model.names and (alike := model.lookalikes(name)):
            notes.append(f"It is easily confused with {', '.join(alike)}: show the sides that differ.")
        return {"name": name, "views": _count_views(added), "captures": [c.id for c in added], "notes": notes}


def _described(name: str, captures: list[StoredCapture]) -> dict[str, Any]:
    listed = [{"id": c.id, "views": len(c.angles), "created": c.record.created} for c in captures]
    return {"name": name, "views": _count_views(captures), "captures": listed}


def _count_views(captures: list[StoredCapture]) -> int:
    return sum(len(capture.angles) for capture in captures)
