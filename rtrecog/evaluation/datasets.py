"""The public sets that the two papers used, as first distributed (PNG) or as JPEG copies."""

from pathlib import Path

import cv2

from rtrecog.arrays import Mask
from rtrecog.errors import UserError
from rtrecog.sources.pictures import pictures_in, read_picture
from rtrecog.views import View

ETH80_ANIMALS = [f"{kind}{number}" for kind in ("cow", "dog", "horse") for number in range(1, 11)]
ETH80_VIEWS = 41
COIL_OBJECTS = range(1, 101)
COIL_ANGLES = range(0, 360, 5)
COIL_SYMMETRICAL = {
    2, 4, 5, 18, 24, 25, 26, 30, 32, 33, 34, 35, 47, 50, 56, 58, 61, 64, 70, 72, 83, 86, 87, 88, 94, 95,
}  # fmt: skip
"""The objects that Vicente et al. found to look the same all round."""


def eth80_views(root: Path, name: str) -> list[View]:
    """An ETH-80 object's 41 views with their masks, by elevation and then azimuth (Leibe and Schiele)."""
    paths = pictures_in(root / name) if (root / name).is_dir() else []
    if len(paths) != ETH80_VIEWS:
        raise UserError(f"{root / name} does not hold 41 pictures. Give ETH-80's folder, with cow1/ in it.")
    return [View(read_picture(path).image, _eth80_mask(path)) for path in paths]


def _eth80_mask(picture: Path) -> Mask:
    drawn = read_picture(picture.parent / "maps" / f"{picture.stem}-map.png").image
    return cv2.threshold(drawn[..., 0], 127, 255, cv2.THRESH_BINARY)[1]


def coil_view(root: Path, number: int, angle: int) -> View:
    """One picture of COIL-100 (Nene, Nayar and Murase), with its angle."""
    for suffix in (".png", ".jpg"):
        path = root / f"obj{number}__{angle}{suffix}"
        if path.is_file():
            return View(read_picture(path).image, angle=angle)
    raise UserError(f"{root} has no obj{number}__{angle}.png or .jpg. Give COIL-100's folder.")
