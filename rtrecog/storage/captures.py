"""One capture on disk: a folder of ordinary pictures, and a record of what they do not show.

The pictures that are there are the views. What is damaged is named in a warning and passed over.
"""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from rtrecog.arrays import Floats, Image
from rtrecog.names import is_wanted, new_id
from rtrecog.storage.atomic import durable
from rtrecog.views import Capture, View

log = logging.getLogger(__name__)

RECORD, SHEET = "capture.json", "contact-sheet.jpg"
VIEW, MASK, SCENE = "view-{:03}.jpg", "view-{:03}-mask.png", "scene-{}.jpg"
PICTURE = re.compile(r"view-(\d{3}|[1-9]\d{3,})(\.jpg|-mask\.png)|scene-\d+\.jpg")
FULL_COLOUR = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
ENCODINGS = {
    ".jpg": [cv2.IMWRITE_JPEG_QUALITY, 95, *FULL_COLOUR],
    ".png": [cv2.IMWRITE_PNG_BILEVEL, 1],
}


class ViewRecord(BaseModel, defer_build=True):
    masked: bool
    angle: FiniteFloat | None


class Record(BaseModel, defer_build=True):
    id: str = ""
    created: datetime
    views: list[ViewRecord] = []
    scenes: int = 0
    sources: list[str] = []
    """The SHA-256 of each file that the capture was imported from."""


LOST_RECORD = Record.model_construct(created=datetime.fromtimestamp(0, UTC))


@dataclass(frozen=True)
class StoredCapture:
    """A capture as its folder was when first asked about."""

    name: str
    folder: Path

    @property
    def id(self) -> int:
        """Counts an object's captures from 1. A number is never used again."""
        return int(self.folder.name)

    @cached_property
    def record(self) -> Record:
        try:
            return Record.model_validate_json((self.folder / RECORD).read_bytes())
        except OSError, ValidationError:
            self._warn(RECORD, "the capture goes without its angles")
            return LOST_RECORD

    @property
    def key(self) -> str:
        """Stays the same wherever the capture moves. The first format's records have no id."""
        return self.record.id or hashlib.sha256(self.record.model_dump_json().encode()).hexdigest()[:16]

    @cached_property
    def numbers(self) -> list[int]:
        """Of the views that are there."""
        matches = filter(None, map(PICTURE.fullmatch, self._sizes))
        return sorted(int(match[1]) for match in matches if match[2] == ".jpg")

    @property
    def outlined(self) -> int:
        return sum(MASK.format(number) in self._sizes for number in self.numbers)

    @property
    def angles(self) -> Floats:
        """Degrees for each view; NaN where unknown."""
        return np.array([self._angle(number) for number in self.numbers], dtype=float)

    @property
    def fingerprint(self) -> str:
        """Changes when a picture is added, deleted or edited, but not when the gallery is copied."""
        files = sorted(
            item for item in self._sizes.items() if PICTURE.fullmatch(item[0]) or item[0] == RECORD
        )
        return hashlib.sha256(repr(files).encode()).hexdigest()[:16]

    def strays(self) -> list[Path]:
        """What someone else has put in the folder."""
        foreign = (
            name for name in self._sizes if name not in (RECORD, SHEET) and not PICTURE.fullmatch(name)
        )
        return [self.folder / name for name in foreign if is_wanted(name)]

    def views(self) -> list[View]:
        return [view for number in self.numbers if (view := self.view(number))]

    def image(self, number: int) -> Image | None:
        return self._picture(VIEW.format(number))

    def view(self, number: int) -> View | None:
        image, mask = self.image(number), None
        if image is not None and MASK.format(number) in self._sizes:
            mask = self._picture(MASK.format(number), cv2.IMREAD_GRAYSCALE)
            if mask is None:
                return None
            if mask.shape != image.shape[:2] or not mask.any():
                self._warn(MASK.format(number))
                return None
        return None if image is None else View(image, mask, self._angle(number))

    def scenes(self) -> list[Image]:
        names = sorted(name for name in self._sizes if name.startswith("scene-") and PICTURE.fullmatch(name))
        return [scene for name in names if (scene := self._picture(name)) is not None]

    @cached_property
    def _sizes(self) -> dict[str, int]:
        try:
            return {entry.name: entry.stat().st_size for entry in os.scandir(self.folder)}
        except FileNotFoundError:  # it has just been moved
            return {}

    def _angle(self, number: int) -> float | None:
        return self.record.views[number].angle if number < len(self.record.views) else None

    def _picture(self, file: str, mode: int = cv2.IMREAD_COLOR) -> Image | None:
        try:
            data = (self.folder / file).read_bytes()
        except OSError:
            data = b""
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), mode) if data else None
        if picture is None:
            self._warn(file)
        return picture

    def _warn(self, file: str, outcome: str = "it is left out") -> None:
        if self.folder.exists():  # or another command has renamed the object meanwhile
            log.warning(
                "Warning: %s is missing or damaged, so %s. Put it back from a backup, or run `rtrecog "
                'objects remove "%s" --capture %d`.',
                *(self.folder / file, outcome, self.name, self.id),
            )


def write_capture(folder: Path, capture: Capture, sources: Iterable[str]) -> None:
    """Fill a new folder."""
    record = Record(
        id=new_id(),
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


def as_stored(capture: Capture) -> Capture:
    """What reading it back would give."""

    def again(picture: Image, file: str) -> Image:
        return np.asarray(cv2.imdecode(_encoded(picture, Path(file)), cv2.IMREAD_UNCHANGED))

    views = [
        View(again(view.image, VIEW), None if view.mask is None else again(view.mask, MASK), view.angle)
        for view in capture.views
    ]
    return Capture(views, [again(scene, SCENE) for scene in capture.scenes])


def _write_picture(path: Path, picture: Image) -> None:
    with durable(path) as file:
        file.write(_encoded(picture, path).tobytes())


def _encoded(picture: Image, path: Path) -> Image:
    return cv2.imencode(path.suffix, picture, ENCODINGS[path.suffix])[1]
