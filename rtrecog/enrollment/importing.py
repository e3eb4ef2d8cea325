"""Adding photos and clips to the gallery, each file once."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from rtrecog.boxes import Box
from rtrecog.enrollment.checking import CannotTell
from rtrecog.enrollment.clips import capture_clip
from rtrecog.enrollment.photos import capture_photos
from rtrecog.errors import UserError
from rtrecog.features.describer import Describer
from rtrecog.outlining.masks import box_within, fitted, region
from rtrecog.settings.enrollment import EnrollmentSettings
from rtrecog.sources.frame import Frame
from rtrecog.sources.pictures import AnyPicture, as_view, read_picture
from rtrecog.sources.sets import files_under, is_clip, open_clip
from rtrecog.sources.source import Source
from rtrecog.sources.zips import as_packed, is_zip, unpacked
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.folder import GalleryFolder
from rtrecog.views import Capture, View

BLANK = 8  # levels between the lightest and darkest patch of a picture that shows nothing
PHOTO_SIDE = 1024  # of the longer side; a photo need not be decoded or kept finer


@dataclass
class Added:
    """What became of the pictures that were given for one object."""

    captures: list[StoredCapture] = field(default_factory=list, repr=False)
    known: int = 0
    """Files that the object had already."""
    problems: list[str] = field(default_factory=list)
    """Why each of the others was skipped."""
    lookalikes: list[str] = field(default_factory=list)
    """The objects that it is easily confused with."""

    @property
    def views(self) -> int:
        return sum(len(capture.numbers) for capture in self.captures)


@dataclass(frozen=True)
class Part:
    """Which part of the pictures is meant."""

    box: Box | None = None
    """The object's place in the first photo or frame."""
    start: float | None = None
    end: float | None = None
    roi: tuple[int, int, int, int] | None = None

    def box_in_region(self) -> Box | None:
        return self.box.shifted(-self.roi[0], -self.roi[1]) if self.box and self.roi else self.box


WHOLE = Part()


class Importer:
    def __init__(self, folder: GalleryFolder, settings: EnrollmentSettings, describer: Describer) -> None:
        self._folder, self._settings, self._describer = folder, settings, describer

    def add(
        self, name: str, given: Sequence[AnyPicture], part: Part = WHOLE, passed: Iterable[str] = ()
    ) -> Added:
        """Each clip becomes a capture, and the photos together become one. `passed` are digests to skip."""
        if len(given) == 1 and isinstance(packed := given[0], Path) and is_zip(packed):
            with unpacked(packed) as folder:
                added = self._add_files(name, files_under(folder), part, passed)
            return replace(added, problems=[as_packed(problem, folder, packed) for problem in added.problems])
        return self._add_files(name, given, part, passed)

    def _add_files(self, name: str, given: Sequence[AnyPicture], part: Part, passed: Iterable[str]) -> Added:
        added, known = Added(), self._folder.sources(name) | set(passed)
        photos: dict[str, tuple[View, Box | None]] = {}
        for index, one in enumerate(given):
            own = Part(None if index else part.box, part.start, part.end, part.roi)
            try:
                if (source := fingerprint(one, own)) in known:
                    added.known += 1
                elif isinstance(one, Path) and is_clip(one):
                    with open_clip(one, own.start, own.end) as clip:
                        self._keep(
                            name, read_clip(clip, own, self._settings, self._describer), [source], added
                        )
                else:
                    photos[source] = _read_photo(one, own)
                known.add(source)
            except UserError as error:
                added.problems.append(str(error))
        self._add_photos(name, photos, added)
        return added

    def _add_photos(self, name: str, photos: dict[str, tuple[View, Box | None]], added: Added) -> None:
        while photos:
            views, boxes = zip(*photos.values(), strict=True)
            try:
                capture = capture_photos(views, self._settings.mode, self._describer, boxes[0])
            except CannotTell as error:
                added.problems.append(str(CannotTell(f'in the photos of "{name}", {error.cause}')))
                return
            if stored := self._folder.add(name, capture, photos):
                added.captures.append(stored)
                if unclear := len(views) - len(capture.views):
                    added.problems.append(
                        f'{unclear} of the {len(views)} photos of "{name}", where it could not be outlined '
                        "whole. Give such a photo alone, and point at the object."
                    )
                return
            known = self._folder.sources(name)  # another import was quicker
            added.known += len(known & photos.keys())
            photos = {source: photo for source, photo in photos.items() if source not in known}

    def _keep(self, name: str, capture: Capture, sources: list[str], added: Added) -> None:
        stored = self._folder.add(name, capture, sources)
        added.captures += [stored] if stored else []
        added.known += not stored


def read_clip(clip: Source, part: Part, settings: EnrollmentSettings, describer: Describer) -> Capture:
    try:
        return capture_clip(_cropped(clip, part), settings, describer, part.box_in_region())
    except CannotTell as error:
        raise CannotTell(f"in {clip.name}, {error.cause}") from None


def fingerprint(picture: AnyPicture, part: Part = WHOLE) -> str:
    """The SHA-256 of the file or the pixels, and which part of it was used if not the whole."""
    if not isinstance(picture, Path):
        digest = hashlib.sha256(as_view(picture).image.tobytes()).hexdigest()
    elif not picture.is_file():
        raise UserError(f"There is no photo, clip or folder {picture}. Check the path.")
    else:
        try:
            with picture.open("rb") as contents:
                digest = hashlib.file_digest(contents, "sha256").hexdigest()
        except OSError as error:
            raise UserError(f"Cannot read {picture}: {error.strerror}. Check its permissions.") from error
    used = (part.start, part.end, part.roi, *(part.box or ()))
    return f"{digest} {used}" if any(used) else digest


def _read_photo(picture: AnyPicture, part: Part) -> tuple[View, Box | None]:
    """The photo's region at a handy size, and the box in that."""
    draft = isinstance(picture, Path) and not (part.roi or part.box)
    photo = read_picture(Path(str(picture)), PHOTO_SIDE * 3 // 4) if draft else as_view(picture)
    area = region(part.roi, Box.of(photo.image))
    image, mask = fitted(photo.image[area.slices], PHOTO_SIDE), photo.mask
    if mask is not None:
        mask = fitted(mask[area.slices], PHOTO_SIDE) if mask[area.slices].any() else None
    elif np.ptp(cv2.resize(image, (32, 32), interpolation=cv2.INTER_AREA), axis=(0, 1)).max() <= BLANK:
        title = picture if isinstance(picture, Path) else "A picture"
        raise UserError(f"{title} shows nothing but one plain colour. Give a photo or clip of the object.")
    box = part.box and box_within(part.box, area).shifted(-area.x, -area.y).scaled(
        image.shape[1] / area.width
    )
    return View(image, mask), box


def _cropped(frames: Iterable[Frame], part: Part) -> Iterator[Frame]:
    for frame in frames:
        area = region(part.roi, Box.of(frame.image))
        yield frame._replace(image=frame.image[area.slices].copy()) if part.roi else frame
