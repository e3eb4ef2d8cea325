"""Files that came over HTTP, on the server's disk. No name that a sender chose becomes a path here."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZipFile

from starlette.datastructures import UploadFile

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.sources.pictures import read_picture
from rtrecog.sources.sets import is_clip, open_clip


@dataclass(frozen=True)
class Batch:
    """It has a folder of its own, until `delete`."""

    folder: Path
    sent_as: dict[Path, str]
    """Each file, with the name that its sender knows it by."""

    @classmethod
    def of(cls, uploads: Sequence[UploadFile], parent: Path) -> Batch:
        batch = cls(Path(mkdtemp(dir=parent)), {})
        for upload in uploads:
            with batch._place_for(upload.filename or "A file").open("wb") as file:
                shutil.copyfileobj(upload.file, file)
        return batch

    @classmethod
    def zipped(cls, uploads: Sequence[UploadFile], parent: Path) -> Batch:
        """A folder's files, as one zip: what unpacks a zip knows which paths to trust."""
        batch = cls(Path(mkdtemp(dir=parent)), {})
        with ZipFile(batch._place_for("The folder"), "w") as packed:
            for path, upload in {upload.filename or "file": upload for upload in uploads}.items():
                with packed.open(path, "w") as file:
                    shutil.copyfileobj(upload.file, file)
        return batch

    @classmethod
    def taking(cls, sent_as: dict[Path, str], parent: Path) -> Batch:
        batch = cls(Path(mkdtemp(dir=parent)), {})
        for path, name in sent_as.items():
            shutil.move(path, batch._place_for(name))
        return batch

    @property
    def files(self) -> list[Path]:
        return list(self.sent_as)

    def as_sent(self, message: str) -> str:
        for path, name in self.sent_as.items():
            message = message.replace(f"{path}/", "").replace(str(path), name)
        return message

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _place_for(self, name: str) -> Path:
        suffix = re.search(r"\.[A-Za-z0-9]{1,5}\Z", name)
        path = self.folder / f"{len(self.sent_as)}-upload{suffix[0] if suffix else ''}"
        self.sent_as[path] = name
        return path


def first_picture_of(file: Path) -> Image:
    if not is_clip(file):
        return read_picture(file).image
    with open_clip(file) as frames:
        for frame in frames:
            return frame.image
    raise UserError(f"{file} holds no picture. Give a photo or a clip.")
