"""Samples kept on disk, so that training describes only the pictures that are new."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from rtrecog.errors import UserError
from rtrecog.features.describer import Describer
from rtrecog.model.samples import Samples, describe_strangers, describe_views
from rtrecog.progress import Progress, silently
from rtrecog.settings.recognition import TrainingSettings
from rtrecog.storage.archive import DAMAGE
from rtrecog.storage.atomic import replacing
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.gallery import Gallery

VERSION = 2
"""Raise it with any change to the features, the variations or the made-up strangers."""


def gallery_samples(
    gallery: Gallery, describer: Describer, settings: TrainingSettings, progress: Progress = silently
) -> list[Samples]:
    captures = progress(gallery.captures(), "Describing")
    return [_capture_samples(capture, describer, settings) for capture in captures]


def stranger_samples(describer: Describer) -> Samples:
    path = user_cache_path("rtrecog") / f"strangers-{describer.kind}-{VERSION}.npz"
    return _cached(path, "", partial(describe_strangers, describer))


def _capture_samples(capture: StoredCapture, describer: Describer, settings: TrainingSettings) -> Samples:
    def describe() -> Samples:
        return describe_views(capture.name, capture.views(), describer, settings, capture.scenes())

    turns = "any-angle" if settings.any_angle else "upright"
    return _cached(
        capture.folder / f".features-{describer.kind}-{turns}-{VERSION}.npz", capture.name, describe
    )


def _cached(path: Path, name: str, describe: Callable[[], Samples]) -> Samples:
    with suppress(*DAMAGE), np.load(path) as arrays:
        return Samples(name, **arrays)
    samples = describe()
    # A read-only gallery still trains. One whose capture has just been moved must not get its folder back.
    with suppress(UserError, OSError):
        if not name or path.parent.exists():
            with replacing(path) as file:
                np.savez(file, **{key: value for key, value in vars(samples).items() if key != "name"})
    return samples
