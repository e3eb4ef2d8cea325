"""Photos and clips that come over HTTP."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.datastructures import UploadFile

from rtrecog.enrollment.importing import Imported, import_files
from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.settings.loading import changed
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.names import clean_name


def import_uploads(
    gallery: Gallery, name: str, uploads: Sequence[UploadFile], settings: Settings
) -> Imported:
    """Add them as `rtrecog import` would. It is an error if none adds a view."""
    whole = changed(settings, {"recognition": {"roi": None}})  # The region is the camera's, not a photo's.
    with TemporaryDirectory(prefix="rtrecog-") as folder:
        sent_as = {
            _saved(upload, Path(folder, f"{n}-upload")): upload.filename for n, upload in enumerate(uploads)
        }
        result = import_files(gallery, clean_name(name), list(sent_as), whole)
    for path, filename in sent_as.items():
        result.problems = [problem.replace(str(path), filename or "A file") for problem in result.problems]
    if not result.captures:
        raise UserError(next(iter(result.problems), f'"{name}" has those files already. Send others.'))
    return result


def _saved(upload: UploadFile, stem: Path) -> Path:
    """Of the sender's file name, only a plain suffix reaches the disk."""
    suffix = re.search(r"\.[A-Za-z0-9]{1,5}\Z", upload.filename or "")
    path = stem.with_suffix(suffix[0] if suffix else "")
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path
