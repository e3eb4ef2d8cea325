"""The region, the strictness and the empty scene: set from the page, and kept beside the gallery."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path

from rtrecog.boxes import Box
from rtrecog.errors import UserError
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.results import FrameResult
from rtrecog.settings import Settings
from rtrecog.settings.loading import changed, load_settings
from rtrecog.settings.recognition import RecognitionSettings
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.sources.pictures import read_picture
from rtrecog.station.loop import Station
from rtrecog.storage.atomic import replacing
from rtrecog.web.monitor import jpeg

log = logging.getLogger(__name__)

SETTINGS_FILE, BACKGROUND_FILE = ".serve.yaml", ".serve-background.jpg"
SMALLEST_REGION = 32


class Controls(Sink):
    """Any thread may read the settings; changes are made on the station's."""

    def __init__(self, station: Station, settings: Settings, folder: Path) -> None:
        self._station = station
        self._file, self._background_file = folder / SETTINGS_FILE, folder / BACKGROUND_FILE
        saved = load_settings(self._file) if self._file.exists() else Settings()
        self._chosen = saved.recognition.model_dump(exclude_unset=True)
        self.settings = changed(settings, {"recognition": self._chosen})
        self._empty = read_picture(self._background_file).image if self._background_file.exists() else None
        self._frame: Frame | None = None
        self._primed: Recognizer | None = None
        if self._chosen.keys() & settings.recognition.model_fields_set:
            log.warning("What was set on the page overrides --config. Delete %s to undo that.", self._file)

    @property
    def recognition(self) -> RecognitionSettings:
        return self.settings.recognition

    def to_json(self) -> dict[str, object]:
        return self.recognition.model_dump(include={"strictness", "roi"})

    def write(self, frame: Frame, result: FrameResult) -> None:
        first, self._frame = self._frame is None, frame
        if first:
            self._fit_to(frame)
        if first or self._station.recognizer is not self._primed:
            self._prime()

    def change(self, changes: Mapping[str, object]) -> None:
        settings = changed(self.settings, {"recognition": changes})
        moved = settings.recognition.roi != self.recognition.roi
        if moved and not _holds(self._newest(), settings.recognition):
            raise UserError(
                f"The region must cover {SMALLEST_REGION} pixels or more of the picture each way."
            )
        chosen = self._chosen | settings.recognition.model_dump(include=set(changes))
        with replacing(self._file) as file:
            file.write(json.dumps({"recognition": chosen}).encode())  # JSON is YAML too
        self._chosen, self.settings, self._station.settings = chosen, settings, settings.recognition
        if self._station.recognizer:
            self._station.recognizer.configure(self.recognition)

    def relearn_background(self) -> None:
        image = self._newest().image
        with replacing(self._background_file) as file:
            file.write(jpeg(image, quality=98))
        self._empty = image
        self._prime()

    def _newest(self) -> Frame:
        if self._frame is None:
            raise UserError("There is no picture yet. Check the camera, and try again.")
        return self._frame

    def _fit_to(self, frame: Frame) -> None:
        """What was saved may be another camera's."""
        if self._empty is None or self._empty.shape != frame.image.shape:
            self._empty = frame.image
        if not _holds(frame, self.recognition):
            log.warning("The region %s is not in the picture, so all of it is watched.", self.recognition.roi)
            self.settings = changed(self.settings, {"recognition": {"roi": None}})
        self._station.settings = self.recognition

    def _prime(self) -> None:
        """A recogniser takes its first frame for the empty scene, though objects may be in view by now."""
        self._primed = self._station.recognizer
        if self._primed:
            self._primed.configure(self.recognition)
            self._primed.relearn_background(self._empty)


def _holds(frame: Frame, settings: RecognitionSettings) -> bool:
    return not settings.roi or min(Box(*settings.roi).within(Box.of(frame.image))[2:]) >= SMALLEST_REGION
