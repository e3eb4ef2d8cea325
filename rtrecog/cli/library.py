"""What the commands that change the gallery share."""

from pathlib import Path
from typing import TYPE_CHECKING

from rtrecog.cli.console import progress, say
from rtrecog.settings import Settings
from rtrecog.sinks.narration import counted
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.locations import locate

if TYPE_CHECKING:
    from rtrecog.model.model import Model


class Library:
    """A gallery and the model that follows it. What would stop the training is found before any change."""

    def __init__(self, gallery: Path | None, model: Path | None, settings: Settings, train: bool) -> None:
        places = locate(gallery, model)
        self.gallery = Gallery(places.gallery)
        self._model, self._settings, self._train = places.model, settings, train
        if train:
            from rtrecog.model.building import prepare

            self.gallery.captures()
            prepare(self._model, settings)

    def retrain(self) -> "Model | None":
        say(f"Gallery: {self.gallery.root}")
        if not self._train:
            say("The model is as it was: `rtrecog train` brings it up to date.")
            return None
        from rtrecog.model.building import rebuild

        model = rebuild(self.gallery, self._model, self._settings, progress)
        say(f"Model: {self._model}" if model else "The gallery is empty now, so there is no model.")
        return model


def summary(capture: StoredCapture) -> str:
    views = capture.record.views
    outlined = sum(view.masked for view in views)
    parts = [
        counted(len(views), "view"),
        "outlined" if outlined == len(views) else f"{outlined} outlined" if outlined else "no outlines",
    ]
    return ", ".join(parts + ["with angles"] * (views[0].angle is not None))


def warn_of_lookalikes(model: "Model | None", name: str) -> None:
    if model and name in model.names and (others := model.lookalikes(name)):
        alike = ", ".join(f'"{other}"' for other in others)
        say(f'Warning: "{name}" is easily confused with {alike}. Enroll the sides on which they differ.')
