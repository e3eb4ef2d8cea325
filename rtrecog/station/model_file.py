"""Noticing that the model has been rebuilt."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from rtrecog.errors import UserError
from rtrecog.model.file import load_model
from rtrecog.model.model import Model

log = logging.getLogger(__name__)

LOOK_EVERY = 0.25


class ModelFile:
    """A model's file, which remembers the version that was last loaded."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._loaded: tuple[int, int, int] | None = None

    def load(self) -> Model | None:
        """None if there is no such file: nothing is enrolled."""
        self._loaded = self._version()  # First, so that a rebuild during the load is noticed later.
        return None if self._loaded is None else load_model(self.path)

    @contextmanager
    def watched(self, changed: Callable[[Model | None], object]) -> Iterator[None]:
        """Meanwhile, load each new version on another thread and pass it to `changed`."""
        done = Event()
        Thread(target=self._watch, args=(changed, done), name="model watcher", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _watch(self, changed: Callable[[Model | None], object], done: Event) -> None:
        while not done.wait(LOOK_EVERY):
            try:
                if self._version() != self._loaded:
                    changed(self.load())
            except (UserError, OSError) as error:
                log.warning("Keeping the model in use. %s", error)

    def _version(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size
