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
from rtrecog.sources.pictures import is_picture
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.names import clean_name

CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg"


def import_uploads(
    gallery: Gallery, name: str, uploads: Sequence[UploadFile], settings: Settings
) -> Imported:
    """Add them as `rtrecog import` would. It is an error if none adds a view."""
    whole = changed(settings, {"recognition": {"roi": None}})  # The region is the camera's, not a photo's.
    with TemporaryDirectory(prefix="rtrecog-") as folder:
        sent_as = {
            _saved(upload, Path(folder, f"{n}-upload")): upload.filename for n, upload in enumerate(uploads)
        }
        usable = [path for path in sent_as if is_picture(path) or _is_clip(path)]
        result = import_files(gallery, clean_name(name), usable, whole)
    for path, filename in sent_as.items():
        if path not in usable:
            result.problems.append(f"{path} is not a photo or a clip, or is cut short. Check that it opens.")
        result.problems = [problem.replace(str(path), filename or "A file") for problem in result.problems]
    if not result.captures:
        raise UserError(next(iter(result.problems), f'"{name}" has those files already. Send others.'))
    return result


def _is_clip(path: Path) -> bool:
    """FFmpeg also plays playlists, with which a sender could have it open this machine's own files."""
    import av  # After OpenCV, whose windows hang otherwise.

    try:
        with av.open(path, container_options={"format_whitelist": CONTAINERS}, metadata_errors="ignore"):
            return True
    except av.FFmpegError:
        return False


def _saved(upload: UploadFile, stem: Path) -> Path:
    """Of the sender's file name, only a plain suffix reaches the disk."""
    suffix = re.search(r"\.[A-Za-z0-9]{1,5}\Z", upload.filename or "")
    path = stem.with_suffix(suffix[0] if suffix else "")
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path
