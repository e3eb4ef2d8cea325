"""Whether a file is a photo or a clip, told by what it holds. People and programs rename files freely."""

import re
from contextlib import suppress
from pathlib import Path

from rtrecog.errors import UserError
from rtrecog.sources.signatures import head_of, picture_format

HEAD = 64 * 1024  # bytes
LARGEST_FRAME = 8 * 1024 * 1024  # bytes of one JPEG in a raw stream of them
PICTURE_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".ppm",
                    ".pgm", ".avif", ".heic", ".heif", ".hif"}  # fmt: skip


def is_picture(path: Path) -> bool:
    """A still picture. One that is too damaged to tell is taken at its name, so that it gets reported."""
    if format := picture_format(path):
        return not (_is_jpeg_stream(path) if format == "JPEG" else _is_animated(path, format))
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        return False
    from rtrecog.sources.decoding import is_video  # only now, to keep PyAV out of start-up

    return not is_video(path)


def _is_jpeg_stream(path: Path) -> bool:
    """Another JPEG like the first follows it, and not as a photo's gain map or depth map, which it lists."""
    head = head_of(path, HEAD)
    if b"MPF\0" in head or b"http://ns.adobe.com/xap/" in head:
        return False
    return bool(re.search(rb"\xff\xd9[\0\r\n]*" + re.escape(head[:12]), head_of(path, LARGEST_FRAME)))


def _is_animated(path: Path, format: str) -> bool:
    """The pages of a TIFF and the other images in a HEIC are no animation."""
    if format not in ("GIF", "PNG", "WEBP", "AVIF"):
        return False
    from rtrecog.sources.photo_files import opened

    with suppress(UserError), opened(path) as photo:
        return bool(getattr(photo, "is_animated", False))
    return False
