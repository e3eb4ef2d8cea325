"""The formats of pictures, told by their first bytes."""

import re
from contextlib import suppress
from pathlib import Path

PICTURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1.{4}(....){0,6}avi[fs])",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    "WEBP": rb"RIFF....WEBP",
    "RAW": rb"II\*\0....CR|....ftypcrx |FUJIFILMCCD|IIR[OS]|IIU\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "GIF": rb"GIF8[79]a",
    "PPM": rb"P[1-6f]\s+(#|\d+\s+\d)",
}
"""How each format starts, under Pillow's name for it. A camera's RAW file is known only to be refused."""
PHOTOS = "JPEG, HEIC, PNG, WebP, AVIF, TIFF, BMP, GIF or PPM"
ACCEPTED = f"Give a photo ({PHOTOS}) or a video (such as MP4, MOV, MKV, WebM or AVI)."


def head_of(path: Path, size: int) -> bytes:
    """Empty for what cannot be read: whoever then opens it says why."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""


def picture_format(path: Path) -> str | None:
    start = head_of(path, 64)
    return next((name for name, pattern in PICTURES.items() if re.match(pattern, start, re.DOTALL)), None)
