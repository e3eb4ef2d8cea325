"""Photos and clips that come over HTTP."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.datastructures import UploadFile

from rtrecog.enrollment.importing import Added
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery


def import_uploads(gallery: Gallery, name: str, uploads: Sequence[UploadFile]) -> Added:
    """Add them as `rtrecog enroll` would. It is an error if none adds a view."""
    with TemporaryDirectory(prefix="rtrecog-") as folder:
        sent_as = {
            _saved(upload, Path(folder, f"{n}-upload")): upload.filename for n, upload in enumerate(uploads)
        }

        def as_sent(message: str) -> str:
            for path, filename in sent_as.items():
                message = message.replace(str(path), filename or "A file")
            return message

        try:
            added = gallery.add(name, list(sent_as))
        except UserError as error:
            raise UserError(as_sent(str(error))) from None
    added.problems = list(map(as_sent, added.problems))
    if not added.captures:
        raise UserError(next(iter(added.problems), f'"{name}" has those files already. Send others.'))
    return added


def _saved(upload: UploadFile, stem: Path) -> Path:
    """Of the sender's file name, only a plain suffix reaches the disk."""
    suffix = re.search(r"\.[A-Za-z0-9]{1,5}\Z", upload.filename or "")
    path = stem.with_suffix(suffix[0] if suffix else "")
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path
