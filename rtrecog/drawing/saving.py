"""Saving a drawn picture, over an earlier drawing but over nobody's photo."""

from contextlib import suppress
from pathlib import Path

from rtrecog.arrays import Image
from rtrecog.errors import UserError, not_ours
from rtrecog.storage.atomic import replacing

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
MARK = "Drawn by rtrecog"
LONGEST_JPEG = 65_500  # pixels a side


def save_drawing(picture: Image, path: Path, overwrite: bool = False) -> None:
    from PIL.Image import fromarray
    from PIL.PngImagePlugin import PngInfo

    if path.suffix.lower() not in FORMATS:
        raise UserError(f"Cannot tell what kind of picture {path} should be. End its name with .png or .jpg.")
    if path.exists() and not overwrite and not _is_drawing(path):
        raise not_ours(path)
    drawn, text = fromarray(picture[..., ::-1]), PngInfo()
    drawn.thumbnail((LONGEST_JPEG, LONGEST_JPEG))
    text.add_text("comment", MARK)
    with replacing(path) as file:
        drawn.save(file, FORMATS[path.suffix.lower()], quality=92, comment=MARK, pnginfo=text)


def _is_drawing(path: Path) -> bool:
    from PIL import Image as pillow

    with suppress(OSError, pillow.DecompressionBombError), pillow.open(path) as picture:
        return picture.info.get("comment") in (MARK, MARK.encode())
    return False
