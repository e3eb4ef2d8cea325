"""One capture on disk: a folder of ordinary pictures, and a record that lists them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from rtrecog.arrays import Floats, Image
from rtrecog.errors import UserError
from rtrecog.storage.atomic import durable
from rtrecog.views import Capture, View

RECORD = "capture.json"
VIEW, MASK, SCENE = "view-{:03}.jpg", "view-{:03}-mask.png", "scene-{}.jpg"
FULL_COLOUR = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
ENCODINGS = {
    ".jpg": [cv2.IMWRITE_JPEG_QUALITY, 95, *FULL_COLOUR],
    ".png": [cv2.IMWRITE_PNG_BILEVEL, 1],
}


class ViewRecord(BaseModel, defer_build=True):
    masked: bool
    angle: FiniteFloat | None


class Record(BaseModel, defer_build=True):
    created: datetime
    views: list[ViewRecord] = Field(min_length=1)
    scenes: int
    sources: list[str]
    """The SHA-256 of each file that the capture was imported from."""


@dataclass(frozen=True)
class StoredCapture:
    name: str
    folder: Path

    @property
    def id(self) -> int:
        """Counts an object's captures from 1."""
        return int(self.folder.name)

    @cached_property
    def record(self) -> Record:
        try:
            return Record.model_validate_json(self._read(RECORD))
        except ValidationError as error:
            raise self._damaged(RECORD) from error

    @property
    def angles(self) -> Floats:
        """Degrees for each view; NaN where unknown."""
        return np.array([view.angle for view in self.record.views], dtype=float)

    def views(self) -> list[View]:
        return [self._view(index, view) for index, view in enumerate(self.record.views)]

    def scenes(self) -> list[Image]:
        return [self._picture(SCENE.format(index)) for index in range(self.record.scenes)]

    def _view(self, index: int, record: ViewRecord) -> View:
        image = self._picture(VIEW.format(index))
        mask = self._picture(MASK.format(index), cv2.IMREAD_GRAYSCALE) if record.masked else None
        if mask is not None and (mask.shape != image.shape[:2] or not mask.any()):
            raise self._damaged(MASK.format(index))
        return View(image, mask, record.angle)

    def _picture(self, file: str, mode: int = cv2.IMREAD_COLOR) -> Image:
        data = self._read(file)
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), mode) if data else None
        if picture is None:
            raise self._damaged(file)
        return picture

    def _read(self, file: str) -> bytes:
        try:
            return (self.folder / file).read_bytes()
        except OSError as error:
            raise self._damaged(file) from error

    def _damaged(self, file: str) -> UserError:
        return UserError(
            f"{self.folder / file} is missing or damaged. Put it back from a backup, or set that capture "
            f'aside with `rtrecog objects remove "{self.name}" --capture {self.id}`.'
        )


def write_capture(folder: Path, capture: Capture, sources: Iterable[str]) -> None:
    """Fill a new folder."""
    record = Record(
        created=datetime.now().astimezone().replace(microsecond=0),
        views=[ViewRecord(masked=view.mask is not None, angle=view.angle) for view in capture.views],
        scenes=len(capture.scenes),
        sources=list(sources),
    )
    folder.mkdir()
    for index, view in enumerate(capture.views):
        _write_picture(folder / VIEW.format(index), view.image)
        if view.mask is not None:
            _write_picture(folder / MASK.format(index), view.mask)
    for index, scene in enumerate(capture.scenes):
        _write_picture(folder / SCENE.format(index), scene)
    with durable(folder / RECORD) as file:
        file.write(json.dumps(record.model_dump(mode="json"), indent=1).encode())


def _write_picture(path: Path, picture: Image) -> None:
    with durable(path) as file:
        file.write(cv2.imencode(path.suffix, picture, ENCODINGS[path.suffix])[1].tobytes())
