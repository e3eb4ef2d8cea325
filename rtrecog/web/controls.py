"""What is set from the page, and kept beside the gallery: strictness, areas, and the empty scene."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.errors import UserError
from rtrecog.results import FrameResult
from rtrecog.settings import Settings
from rtrecog.settings.loading import changed, load_settings
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.sources.pictures import read_picture
from rtrecog.station.loop import Station
from rtrecog.storage.atomic import replacing
from rtrecog.web.failures import Json
from rtrecog.web.monitor import NO_PICTURE
from rtrecog.web.pictures import jpeg

log = logging.getLogger(__name__)

SETTINGS_FILE, BACKGROUND_FILE = ".serve.yaml", ".serve-background.jpg"
SECTIONS = {"recognition": {"strictness", "roi", "ignore"}, "counting": {"zones", "lines"}}
SMALLEST_REGION = 32


class Controls(Sink):
    """Any thread may read the settings; changes are made on the station's."""

    def __init__(self, station: Station, settings: Settings, folder: Path) -> None:
        self._station = station
        self._file, self._background_file = folder / SETTINGS_FILE, folder / BACKGROUND_FILE
        self._saved = load_settings(self._file) if self._file.exists() else Settings()
        self._empty = read_picture(self._background_file).image if self._background_file.exists() else None
        self._whole: Box | None = None
        self.settings = changed(settings, _chosen(self._saved))
        given = _chosen(settings)
        if any(keys.keys() & given.get(section, {}) for section, keys in _chosen(self._saved).items()):
            log.warning("What was set on the page overrides --config. Delete %s to undo that.", self._file)

    def to_json(self) -> Json:
        sections = self.settings.model_dump(include=SECTIONS)
        return {key: value for section in sections.values() for key, value in section.items()}

    def write(self, frame: Frame, result: FrameResult) -> None:
        first, self._whole = self._whole is None, Box.of(frame.image)
        if first:
            self._resume_with(frame.image)

    def change(self, changes: Mapping[str, object]) -> None:
        asked = {
            section: {key: changes[key] for key in keys & changes.keys()}
            for section, keys in SECTIONS.items()
        }
        settings, saved = changed(self.settings, asked), changed(self._saved, asked)
        if settings.recognition.roi != self.settings.recognition.roi and not self._shows(settings):
            raise UserError(
                f"The region must cover {SMALLEST_REGION} pixels or more of the picture each way."
            )
        with replacing(self._file) as file:
            file.write(json.dumps(_chosen(saved), ensure_ascii=False).encode())  # JSON is YAML too
        self._saved = saved
        self._use(settings)

    def relearn_background(self, image: Image) -> None:
        with replacing(self._background_file) as file:
            file.write(jpeg(image, quality=98))
        self._station.recognizer.relearn_background(image)

    def _resume_with(self, first: Image) -> None:
        """What was saved may be another camera's, so it waits for the first frame."""
        settings = self.settings
        if not self._shows(settings):
            roi = settings.recognition.roi
            log.warning("The region %s is not in the picture, so all of it is watched.", roi)
            settings = changed(settings, {"recognition": {"roi": None}})
        self._use(settings)
        if self._empty is not None and self._empty.shape == first.shape:
            self._station.recognizer.relearn_background(self._empty)

    def _use(self, settings: Settings) -> None:
        self.settings = settings
        self._station.counter.configure(settings.counting)
        if self._station.recognizer.settings != settings.recognition:
            self._station.recognizer.configure(settings.recognition)

    def _shows(self, settings: Settings) -> bool:
        if self._whole is None:
            raise UserError(NO_PICTURE)
        roi = settings.recognition.roi
        return not roi or min(Box(*roi).within(self._whole)[2:]) >= SMALLEST_REGION


def _chosen(settings: Settings) -> dict[str, Json]:
    """What somebody has set, of the sections that the page changes."""
    sections = settings.model_dump(include=set(SECTIONS), exclude_unset=True)
    return {name: section for name, section in sections.items() if section}
