"""The palette, text in any script, and the few shapes that every window is made of."""

from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import Literal

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.errors import UserError

type Colour = tuple[int, int, int]
"""Blue, green, red."""

BACKGROUND: Colour = (30, 24, 20)
SURFACE: Colour = (46, 38, 32)
TRACK: Colour = (76, 64, 55)
MUTED: Colour = (172, 158, 146)
TEXT: Colour = (246, 242, 238)
GREEN: Colour = (142, 214, 74)
AMBER: Colour = (66, 180, 250)
BLUE: Colour = (250, 180, 110)
VIOLET: Colour = (250, 150, 205)
RED: Colour = (105, 105, 245)

_TEXT_ENGINE = Lock()
"""All pens share the built-in font, and OpenCV corrupts it when two threads use it at once."""


class Pen:
    """Writes text. The built-in font has Latin, Cyrillic, Arabic and Hebrew; `font` adds other scripts."""

    def __init__(self, font: Path | None = None) -> None:
        with _TEXT_ENGINE:
            self._plain = cv2.FontFace("sans")
            self._foreign = _load_font(font) if font else self._plain

    def width(self, text: str, size: int, bold: bool = False) -> int:
        with _TEXT_ENGINE:
            return (
                cv2.getTextSize((0, 0), text, (0, 0), self._face(text), size, _weight(bold))[2] if text else 0
            )

    def write(
        self,
        canvas: Image,
        text: str,
        at: tuple[int, int],
        size: int = 15,
        colour: Colour = TEXT,
        *,
        bold: bool = False,
        align: Literal["left", "centre", "right"] = "left",
        room: int | None = None,
    ) -> None:
        """`at` is on the baseline. Text wider than `room` is cut short."""
        text = self.shortened(text, size, room, bold) if room else text
        back = {"left": 0.0, "centre": 0.5, "right": 1.0}[align]
        x = at[0] - round(back and back * self.width(text, size, bold))
        with _TEXT_ENGINE:
            cv2.putText(canvas, text, (x, at[1]), colour, self._face(text), size, _weight(bold))

    def shortened(self, text: str, size: int, room: int, bold: bool = False) -> str:
        # A file name can hold bytes that are not text, and OpenCV crashes on those.
        text = text.encode(errors="replace").decode()
        while len(text) > 1 and (width := self.width(text, size, bold)) > room:
            text = text[: min(len(text) - 2, len(text) * room // width)] + "…"
        return text

    def tag(
        self, canvas: Image, text: str, at: tuple[int, int], size: int, fill: Colour, ink: Colour
    ) -> None:
        """Text on a rounded label whose lower left corner is `at`, moved as needed to stay in the picture."""
        pad, height = round(size * 0.55), round(size * 1.7)
        text = self.shortened(text, size, canvas.shape[1] - 2 * pad, bold=True)
        width = self.width(text, size, bold=True) + 2 * pad
        x, y = max(0, min(at[0], canvas.shape[1] - width)), max(0, at[1] - height)
        rounded(canvas, Box(x, y, width, height), fill, size // 3)
        self.write(canvas, text, (x + pad, y + round(size * 1.2)), size, ink, bold=True)

    def banner(self, canvas: Image, text: str, size: int = 16, ink: Colour = TEXT, top: bool = False) -> None:
        """A message at the foot of the picture, or at its top."""
        x = (canvas.shape[1] - self.width(text, size, bold=True)) // 2 - round(size * 0.55)
        self.tag(
            canvas, text, (x, round(2.7 * size) if top else canvas.shape[0] - size), size, BACKGROUND, ink
        )

    def _face(self, text: str) -> cv2.FontFace:
        return self._plain if text.isascii() else self._foreign


def _weight(bold: bool) -> int:
    return 500 if bold else 400


def _load_font(path: Path) -> cv2.FontFace:
    from PIL import ImageFont  # OpenCV accepts any file as a font, and then draws nothing of it.

    try:
        ImageFont.truetype(BytesIO(path.expanduser().read_bytes()))
    except OSError:
        raise UserError(f"Cannot read {path} as a font: set outputs.font to a .ttf or .otf file.") from None
    return cv2.FontFace(str(path.expanduser()))


def blank(width: int, height: int, colour: Colour = BACKGROUND) -> Image:
    canvas = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(canvas, (0, 0), (width, height), colour, cv2.FILLED)
    return canvas


def rounded(canvas: Image, box: Box, colour: Colour, radius: int) -> None:
    """A filled rectangle with round corners."""
    radius = min(radius, (box.width - 1) // 2, (box.height - 1) // 2)
    if radius < 0:
        return
    left, top = box.x + radius, box.y + radius
    right, bottom = box.x + box.width - 1 - radius, box.y + box.height - 1 - radius
    for corner in (left, top), (right, top), (left, bottom), (right, bottom):
        cv2.circle(canvas, corner, radius, colour, cv2.FILLED, cv2.LINE_AA)
    cv2.rectangle(canvas, (left, top - radius), (right, bottom + radius), colour, cv2.FILLED)
    cv2.rectangle(canvas, (left - radius, top), (right + radius, bottom), colour, cv2.FILLED)


def brackets(canvas: Image, box: Box, colour: Colour, thickness: int = 3) -> None:
    """A thin outline with bold corners."""
    left, top, right, bottom = box.x, box.y, box.x + box.width - 1, box.y + box.height - 1
    cv2.rectangle(canvas, (left, top), (right, bottom), colour, max(1, thickness // 3))
    arm = min(7 * thickness, box.width // 3, box.height // 3)
    for x, across in (left, arm), (right, -arm):
        for y, down in (top, arm), (bottom, -arm):
            corner = np.array([(x + across, y), (x, y), (x, y + down)], np.int32)
            cv2.polylines(canvas, [corner], False, colour, thickness, cv2.LINE_AA)


def resized(image: Image, width: int, height: int) -> Image:
    """Always a copy, so it is safe to draw on."""
    smooth = cv2.INTER_AREA if 2 * width <= image.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(image, (max(1, width), max(1, height)), interpolation=smooth)
