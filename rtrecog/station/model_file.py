"""Noticing that the model has been rebuilt, or has gone."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

from rtrecog.errors import UserError
from rtrecog.features.describer import Describer
from rtrecog.model.building import Built
from rtrecog.model.file import load_model
from rtrecog.model.model import Model
from rtrecog.names import NOT_THIS
from rtrecog.settings import Settings
from rtrecog.storage.archive import no_model
from rtrecog.storage.folder import GalleryFolder, is_gallery

log = logging.getLogger(__name__)

LOOK_EVERY = 0.1


class Loaded(NamedTuple):
    model: Model
    ids: dict[str, str]
    """Of its objects, by name."""


class ModelFile:
    """A model's file. Only its `gallery` can tell a file that is lost from one with no objects left."""

    def __init__(self, path: Path, gallery: Path | None = None) -> None:
        self.path, self._gallery = path, gallery
        self._seen: tuple[int, int, int] | None = None
        self.loaded: Loaded
        """What `load` last gave."""

    def load(self, describer: Describer | None = None) -> Loaded:
        """With a `describer`, no file means that nothing is enrolled, and the model has no names."""
        self._seen = self._version()  # First, so that a rebuild during the load is noticed later.
        if built := Built.of(self.path):
            model = load_model(self.path)
            self.loaded = Loaded(model, {name: built.ids.get(name, name) for name in model.names})
        elif describer:
            from rtrecog.model.training import fit_model  # Only now, to keep it out of start-up.

            self.loaded = Loaded(fit_model([], describer, Settings()), {})
        else:
            raise no_model(self.path)
        return self.loaded

    @contextmanager
    def watched(self, changed: Callable[[Loaded], object]) -> Iterator[None]:
        """Meanwhile, load each new version on another thread and pass it to `changed`."""
        done = Event()
        Thread(target=self._watch, args=(changed, done), name="model watcher", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _watch(self, changed: Callable[[Loaded], object], done: Event) -> None:
        complaint = ""
        while not done.wait(LOOK_EVERY):
            try:
                if (version := self._version()) is None and self._is_emptied():
                    changed(self.load(self.loaded.model.describer))
                elif version != self._seen:
                    complaint = ""
                    changed(self.load())
            except (UserError, OSError) as error:
                if complaint != (complaint := str(error)):
                    log.warning("Keeping the model in use. %s", error)

    def _is_emptied(self) -> bool:
        """Whether the objects in use were the gallery's, and it has none now."""
        if not self.loaded.ids or not self._gallery or not is_gallery(self._gallery):
            return False
        folder = GalleryFolder(self._gallery)
        return set(folder.names()) <= {NOT_THIS} and not folder.ids_ever().isdisjoint(
            self.loaded.ids.values()
        )

    def _version(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size
