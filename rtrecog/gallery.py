"""The objects that have been taught. This is the only code that changes a gallery."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from rtrecog.boxes import Box
from rtrecog.errors import UserError
from rtrecog.features.describer import Describer
from rtrecog.model.building import Builder
from rtrecog.model.file import load_model
from rtrecog.model.model import Model
from rtrecog.names import NOT_THIS, clean_name
from rtrecog.progress import Progress, silently
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.settings import Settings
from rtrecog.settings.loading import AnySettings, as_settings
from rtrecog.sources.sets import Pictures, frames_of, is_clip, parts_of, pictures_of
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.folder import GalleryFolder
from rtrecog.storage.locations import locate
from rtrecog.views import Capture

if TYPE_CHECKING:
    from rtrecog.enrollment.importing import Added, Importer
    from rtrecog.model.ahead import Ahead

Place = str | PathLike[str] | None


class Gallery:
    """A folder of taught objects, and the model that follows it.

    Each change is kept at once, and then the model is rebuilt. If that is interrupted, whatever next opens
    the gallery catches up. Nothing is deleted: `restore` undoes any `remove`. Threads may share a gallery,
    and so may processes.

    Args:
        folder: Made with the first change if it is missing. By default, the command line's.
        settings: A dict of sections such as `{"features": {"kind": "light"}}`, or a YAML file's path.
            The gallery remembers `features`, `matching` and `training`.
        model: Where the model is kept, if not in the folder.
        train: False leaves the model behind until `train` or `recognizer` is called.
        progress: Wraps the iterables of long jobs, as `tqdm` does.

    Raises:
        UserError: From every method, for a mistake that can be put right. The message names the remedy.
    """

    def __init__(
        self,
        folder: Place = None,
        settings: AnySettings = None,
        *,
        model: Place = None,
        train: bool = True,
        progress: Progress = silently,
    ) -> None:
        root, self.model_path = locate(*(None if place is None else Path(place) for place in (folder, model)))
        self.folder = GalleryFolder(root)
        """For reading what is stored."""
        self.trains = train
        self._asked, self._progress = as_settings(settings), progress
        self._builder = Builder(self.folder, self.model_path, self._asked)
        self.changes = 0
        """How many changes have been made, or tried, through this object."""
        self._lock, self._depth = RLock(), 0
        self._built: Model | None = None

    def __repr__(self) -> str:
        return f"<Gallery {self.folder.root}: {', '.join(self.names) or 'empty'}>"

    @property
    def names(self) -> list[str]:
        """The objects, sorted."""
        return [name for name in self.folder.names() if name != NOT_THIS]

    @property
    def settings(self) -> Settings:
        """Those that were given, and what the gallery remembers where they are silent."""
        return self._builder.settings

    @property
    def describer(self) -> Describer:
        return self._builder.describer

    @property
    def busy(self) -> bool:
        """Whether another thread is changing the gallery."""
        return self._depth > 0

    def add(
        self,
        name: str,
        source: Pictures,
        *,
        box: Sequence[int] | None = None,
        start: float | None = None,
        end: float | None = None,
        roi: tuple[int, int, int, int] | None = None,
    ) -> Added:
        """Teach a new object, or more views of a known one. Files that it has already are passed over.

        Args:
            name: What to call it.
            source: A clip, a photo, a folder or zip of those, or a list: paths, PIL images, or arrays.
            box: x, y, width and height of the object in the first frame or photo. Without it, the pictures
                must tell which thing is meant.
            start, end: The stretch of a clip to use, in seconds.
            roi: The part of each picture to use, as x, y, width and height.

        Returns:
            The number of `views` kept, the `problems` with files that were skipped, and any `lookalikes`.
        """
        from rtrecog.enrollment.importing import Part

        name, part = clean_name(name), Part(None if box is None else Box(*map(round, box)), start, end, roi)
        with self.changing():
            added = self._importer().add(name, parts_of(source), part)
            if not added.captures and not added.known:
                raise UserError(_why_nothing(added.problems, source))
        added.lookalikes = self.lookalikes(name)
        return added

    def add_not_this(
        self,
        source: Pictures,
        *,
        box: Sequence[int] | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> Added:
        """Keep pictures of something that must never be named. The arguments are those of `add`.

        Without a `box`, it is whatever in them would be named now. Undo it by `remove("(not this)")`.
        """
        from rtrecog.enrollment.mistakes import capture_mistakes

        if box is not None or not self.names:
            return self.add(NOT_THIS, source, box=box, start=start, end=end)
        parts = parts_of(source)
        pictures = (
            frames_of(parts[0], start, end) if len(parts) == 1 and is_clip(parts[0]) else pictures_of(source)
        )
        return self.keep(NOT_THIS, capture_mistakes(pictures, self.recognizer().model))

    def add_tree(self, tree: str | PathLike[str]) -> dict[str, Added]:
        """Teach an object from each folder in `tree`, which may be a zip.

        Of `train`, `val` and `test` folders, only the first is taken. Given again, it adds only what is new:
        a folder goes on standing for its object after a rename, and what has been removed stays so.
        """
        from rtrecog.enrollment.trees import import_tree

        with self.changing():
            return import_tree(Path(tree), self.folder, self._importer(), self._progress)

    def keep(self, name: str, capture: Capture, ahead: Ahead | None = None) -> Added:
        """Add views that are outlined already, as those of a guided capture or a sighting are.

        Training takes what `ahead` has already described of them.
        """
        from rtrecog.enrollment.importing import Added
        from rtrecog.model.cache import capture_samples

        with self.changing():
            if (stored := self.folder.add(name, capture)) and ahead and self.trains:
                capture_samples(stored, self.describer, self.settings.training, ahead)
        return Added([stored] if stored else [], lookalikes=self.lookalikes(clean_name(name)))

    def rename(self, name: str, new_name: str) -> None:
        """Give an object a name that no other has."""
        with self.changing():
            self.folder.rename(name, new_name)

    def remove(self, name: str, capture: int | None = None, view: int | None = None) -> int:
        """Set aside an object, one of its captures, or one view of that. Gives a number for `restore`."""
        with self.changing():
            return self.folder.remove(name, capture, view).number

    def restore(self, which: str | int | None = None) -> list[StoredCapture]:
        """Undo the last removal, the last of the object with that name, or the one with that number."""
        with self.changing():
            return self.folder.restore(which)

    def train(self, replace: bool = False) -> Model | None:
        """Rebuild the model. With `replace`, also over one whose objects were never in this gallery."""
        with self._lock:
            self._built = self._builder.rebuild(self._progress, replace)
            return self._built

    def prepare(self) -> None:
        """Do now what the training after the next change would have to, as far as it is known."""
        with self._lock:
            if self.trains:
                self._builder.prepare()

    def catch_up(self) -> None:
        """Rebuild the model if it is behind the gallery."""
        with self._lock:
            self._builder.catch_up(self._progress)

    def recognizer(self, settings: AnySettings = None) -> Recognizer:
        """A new recogniser of the objects as they are now."""
        self.catch_up()
        return Recognizer(load_model(self.model_path), settings or self._asked)

    def lookalikes(self, name: str) -> list[str]:
        """What the last training here found that object easily confused with."""
        return self._built.lookalikes(name) if self._built and name in self._built.indices else []

    def check(self) -> None:
        """Raise now what would stop the training after a change: a foreign model, or no weights."""
        if self.trains:
            self._builder.check_belonging()
            _ = self.describer

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Make several changes, with one training at the end."""
        with self._lock:
            self._depth += 1
            try:
                if self._depth == 1:
                    self.check()
                yield
                if self._depth == 1:
                    self._builder.remember_settings()
                    if self.trains and self._builder.is_stale():
                        self._built = self._builder.rebuild(self._progress, quickly=True)
            finally:
                self._depth -= 1
                self.changes += 1

    def _importer(self) -> Importer:
        from rtrecog.enrollment.importing import Importer  # only now, to keep it out of a station's start-up

        return Importer(self.folder, self._asked.enrollment, self.describer)


def _why_nothing(problems: list[str], source: Pictures) -> str:
    what = source if isinstance(source, str | PathLike) else "The list"
    if len(problems) == 1:
        return problems[0]
    remedy = problems[-1] if problems else "Give one that does."
    return f"{what} holds no photo or clip that can be used. {remedy}"
