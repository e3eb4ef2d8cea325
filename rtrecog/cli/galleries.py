"""Opening a gallery or its model for a command, and saying what became of it."""

from pathlib import Path

from rtrecog.cli.console import progress, say
from rtrecog.gallery import Gallery
from rtrecog.settings import Settings
from rtrecog.sinks.narration import counted
from rtrecog.storage.archive import no_model
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.folder import is_gallery
from rtrecog.storage.locations import locate


def open_gallery(folder: Path | None, model: Path | None, settings: Settings, train: bool = True) -> Gallery:
    return Gallery(folder, settings, model=model, train=train, progress=progress)


def current_model(folder: Path | None, model: Path | None) -> Path:
    """The model's file, caught up with its gallery. One that is named without a gallery stands alone."""
    places = locate(folder, model)
    if (folder or not model) and is_gallery(places.gallery):
        open_gallery(folder, model, Settings()).catch_up()
    if not places.model.exists():
        raise no_model(places.model)
    return places.model


def say_where(gallery: Gallery) -> None:
    say(f"Gallery: {gallery.folder.root}")
    if not gallery.trains:
        say("The model is as it was: `rtrecog train` brings it up to date.")
    elif gallery.model_path.exists():
        say(f"Model: {gallery.model_path}")
    else:
        say("The gallery has no objects now, so there is no model.")


def summary(capture: StoredCapture) -> str:
    views, outlined = len(capture.numbers), capture.outlined
    how = "outlined" if outlined == views else f"{outlined} outlined" if outlined else "no outlines"
    angles = any(view.angle is not None for view in capture.record.views)
    return ", ".join([counted(views, "view"), how] + ["with angles"] * angles)
