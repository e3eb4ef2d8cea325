"""Samples kept on disk, so that training describes only the pictures that are new."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from rtrecog.errors import UserError
from rtrecog.features.describer import Describer
from rtrecog.model.ahead import Ahead
from rtrecog.model.samples import Samples, describe_strangers, describe_views
from rtrecog.outlining.stored import with_outlines
from rtrecog.progress import Progress, silently
from rtrecog.settings.recognition import TrainingSettings
from rtrecog.storage.archive import DAMAGE
from rtrecog.storage.atomic import replacing
from rtrecog.storage.captures import StoredCapture
from rtrecog.views import Capture

VERSION = 6
"""Raise it with any change to the features, the variations or the made-up strangers."""


def samples_of(
    captures: Sequence[StoredCapture],
    describer: Describer,
    settings: TrainingSettings,
    progress: Progress = silently,
) -> list[Samples]:
    """Of each capture that has a view which can be read."""
    described = (
        capture_samples(capture, describer, settings) for capture in progress(captures, "Describing")
    )
    return [samples for samples in described if samples]


def stranger_samples(describer: Describer) -> Samples:
    path = user_cache_path("rtrecog") / f"strangers-{describer.kind}-{VERSION}.npz"
    samples = _cached(path, "", "", partial(describe_strangers, describer))
    assert samples
    return samples


def capture_samples(
    stored: StoredCapture, describer: Describer, settings: TrainingSettings, ahead: Ahead | None = None
) -> Samples | None:
    def describe() -> Samples | None:
        if not (views := stored.views()):
            return None
        capture = with_outlines(Capture(views, stored.scenes()), describer)
        known = ahead.known(describer) if ahead else None
        return describe_views(stored.name, capture.views, describer, settings, capture.scenes, known)

    turns = "any-angle" if settings.any_angle else "upright"
    path = stored.folder / f".features-{describer.kind}-{turns}-{VERSION}.npz"
    return _cached(path, stored.name, stored.fingerprint, describe)


def _cached(
    path: Path, name: str, fingerprint: str, describe: Callable[[], Samples | None]
) -> Samples | None:
    with suppress(*DAMAGE), np.load(path) as arrays:
        if arrays["fingerprint"] == fingerprint:
            return Samples(name, **{key: arrays[key] for key in arrays if key != "fingerprint"})
    samples = describe()
    # A read-only gallery still trains. One whose capture has just been moved must not get its folder back.
    with suppress(UserError, OSError):
        if samples:
            with replacing(path, make_folder=not name) as file:
                parts = {key: value for key, value in vars(samples).items() if key != "name"}
                np.savez(file, fingerprint=fingerprint, **parts)
    return samples
