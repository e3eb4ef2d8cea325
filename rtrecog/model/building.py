"""Keeping a model file in step with its gallery."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rtrecog.errors import UserError
from rtrecog.features.describer import Describer, load_describer
from rtrecog.model.file import load_model, save_model
from rtrecog.model.model import Model
from rtrecog.names import NOT_THIS, by_name
from rtrecog.progress import Progress, silently
from rtrecog.settings import Settings
from rtrecog.settings.loading import changed
from rtrecog.storage.archive import STAMP, read_manifest
from rtrecog.storage.atomic import writing_to
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.folder import GalleryFolder, is_gallery, state_of
from rtrecog.storage.locations import locate
from rtrecog.storage.objects import first_format_id

if TYPE_CHECKING:
    from rtrecog.model.learning import Learner, Thing
    from rtrecog.model.samples import Samples

log = logging.getLogger(__name__)

SECTIONS = {"features", "matching", "training"}
STRAYS_NAMED = 5
SETTLED, DRIFT = 50, 0.1  # captures whose spaces also suit new objects, and the share that may then change
PREPARED = 500  # captures: with more, a lesson that is cancelled would have to wait for its preparation

type Key = tuple[str, StoredCapture]
"""With its fingerprint."""


class Built(NamedTuple):
    """What a model file says of where it came from."""

    state: str | None
    """Of its gallery; None in the first format."""
    ids: dict[str, str]
    """Of its objects, by name."""
    settings: dict[str, Any]
    fitted_on: list[str]
    """The fingerprints of the captures that its spaces were fitted on."""

    @classmethod
    def of(cls, path: Path) -> Built | None:
        if not path.exists():
            return None
        version, manifest = read_manifest(path)
        origin = (manifest["gallery"] if version == STAMP.version else None) or {}
        sections = {name: manifest[name] for name in SECTIONS} | {"features": {"kind": manifest["features"]}}
        ids = origin.get("ids") or {name: first_format_id(name) for name in manifest["names"]}
        return cls(origin.get("state"), ids, sections, origin.get("fitted_on", []))


class Builder:
    """`settings` need only hold what the user has said; the rest is what was chosen before."""

    def __init__(self, folder: GalleryFolder, path: Path, settings: Settings) -> None:
        self._folder, self._path, self._asked = folder, path, settings
        self._describer: Describer | None = None
        self._learner: tuple[object, Learner] | None = None
        """With what its spaces were fitted on."""

    @property
    def settings(self) -> Settings:
        """A gallery's choices hold for its own model. A model that is kept elsewhere keeps its own."""
        built, remembered = Built.of(self._path), self._folder.ledger().settings
        before = built.settings if built else {}
        kept = before | remembered if self._is_own else remembered | before
        return changed(self._asked, {k: v for k, v in kept.items() if k not in self._asked.model_fields_set})

    @property
    def describer(self) -> Describer:
        """The present model's, if it will do, so that nothing needs to be downloaded."""
        features, built = self.settings.features, Built.of(self._path)
        if self._describer is None or self._describer.kind != features.kind:
            reusable = built and built.state and built.settings["features"]["kind"] == features.kind
            self._describer = load_model(self._path).describer if reusable else load_describer(features)
        return self._describer

    def is_stale(self) -> bool:
        built, captures = Built.of(self._path), self._folder.captures()
        if built is None:
            return any(capture.name != NOT_THIS for capture in captures)
        return built.state != state_of(captures) or not self._has_settings_of(built)

    def catch_up(self, progress: Progress = silently) -> None:
        """Rebuild a model that is behind its gallery. One that cannot be rebuilt is better than none."""
        if not is_gallery(self._folder.root) or not self.is_stale():
            return
        try:
            self.check_belonging()
            log.warning("The gallery has changed since the model was built: training.")
            self.rebuild(progress)
        except UserError as error:
            if not self._path.exists():
                raise
            log.warning("Warning: the model stays as it is. %s", error)

    def check_belonging(self) -> None:
        """An error if the model has an object that this gallery has never had, which training would drop."""
        built, known, names = Built.of(self._path), self._folder.ids_ever(), self._folder.names()
        lacking = [
            name for name, id in (built.ids if built else {}).items() if id not in known and name not in names
        ]
        if lacking:
            raise UserError(
                f'The model {self._path} knows "{lacking[0]}", which was never in the gallery '
                f"{self._folder.root}. Name that model's own gallery with --gallery, or another --model; "
                "`rtrecog train --replace` gives up its objects."
            )

    def remember_settings(self) -> None:
        if is_gallery(self._folder.root) and (self._is_own or not self._folder.ledger().settings):
            self._folder.remember(_chosen(self.settings))

    def rebuild(
        self, progress: Progress = silently, replace: bool = False, quickly: bool = False
    ) -> Model | None:
        """Train on the whole gallery and replace the model. A gallery without objects has none.

        `quickly` keeps the spaces of a large gallery that has hardly changed.
        """
        with self._lock():
            if not replace:
                self.check_belonging()
            self.remember_settings()
            self._name_strays()
            while True:  # another command may change the gallery meanwhile
                captures = self._folder.captures()
                state, ids = state_of(captures), {o.name: o.id for o in self._folder.objects()}
                fitted_on = self._still_fitted_on(captures) if quickly else []
                model = self._fit(captures, progress, fitted_on)
                if state == state_of(self._folder.captures()):
                    break
            if model:
                origin = {"state": state, "ids": {name: ids[name] for name in model.names}}
                fitted_on = fitted_on or [capture.fingerprint for capture in captures]
                save_model(model, self._path, origin | {"fitted_on": fitted_on})
            else:
                self._path.unlink(missing_ok=True)
            return model

    def prepare(self) -> None:
        """Learn what is there now, so that a quick rebuild has only a coming change left."""
        captures = self._folder.captures()
        if len(captures) <= PREPARED and (fitted_on := self._still_fitted_on(captures)):
            self._learner_for(fitted_on).learn(*self._things(captures))

    @property
    def _is_own(self) -> bool:
        return self._path.resolve() == locate(self._folder.root).model.resolve()

    def _still_fitted_on(self, captures: Sequence[StoredCapture]) -> list[str]:
        """Nothing unless the present model's spaces will do."""
        built = Built.of(self._path)
        if not built or len(built.fitted_on) < SETTLED or not self._has_settings_of(built):
            return []
        changes = set(built.fitted_on) ^ {capture.fingerprint for capture in captures}
        return built.fitted_on if len(changes) <= DRIFT * len(built.fitted_on) else []

    def _has_settings_of(self, built: Built) -> bool:
        chosen = _chosen(self.settings)
        return built.settings == chosen | {"features": {"kind": chosen["features"]["kind"]}}

    def _fit(
        self, captures: Sequence[StoredCapture], progress: Progress, fitted_on: list[str]
    ) -> Model | None:
        from rtrecog.model.training import fit_model_from  # only now, to keep it out of start-up

        if all(capture.name == NOT_THIS for capture in captures):
            return None
        things, load = self._things(captures)
        learner = self._learner_for(fitted_on) if fitted_on else None
        settled = set(fitted_on)
        new = [capture for capture in captures if settled and capture.fingerprint not in settled]
        for capture in progress(new, "Describing"):  # on every core, where learning would give it one
            load((capture.fingerprint, capture))
        model = fit_model_from(things, load, self.describer, self.settings, progress, learner)
        return model if model.names else None

    def _things(
        self, captures: Sequence[StoredCapture]
    ) -> tuple[list[Thing[Key]], Callable[[Key], Samples | None]]:
        from rtrecog.model.cache import capture_samples
        from rtrecog.model.training import things_of

        objects = {name: [(one.fingerprint, one) for one in own] for name, own in by_name(captures).items()}
        unwanted, describer, settings = objects.pop(NOT_THIS, []), self.describer, self.settings.training
        return things_of(objects, unwanted), lambda key: capture_samples(key[1], describer, settings)

    def _learner_for(self, fitted_on: list[str]) -> Learner:
        """In the present model's spaces."""
        from rtrecog.model.learning import Learner

        basis = fitted_on, _chosen(self.settings)
        if not self._learner or self._learner[0] != basis:
            model = load_model(self._path)
            self._learner = basis, Learner(self.describer, model.whitening, model.poses.space)
        return self._learner[1]

    def _name_strays(self) -> None:
        if strays := self._folder.strays():
            more = f" and {len(strays) - STRAYS_NAMED} more" * (len(strays) > STRAYS_NAMED)
            log.warning(
                "Warning: not learnt, since rtrecog did not put it there: %s%s. "
                "`rtrecog enroll NAME --source PATH` learns a photo.",
                *(", ".join(map(str, strays[:STRAYS_NAMED])), more),
            )

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock  # only now, to keep it out of start-up

        with writing_to(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            return FileLock(self._path.with_name(f".{self._path.name}.lock")).acquire()


def _chosen(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", include=SECTIONS)
