"""Contact sheets: what was learnt, at a glance."""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.drawing.pen import GREEN, SURFACE, Pen, blank, resized
from rtrecog.features.crops import crop_view
from rtrecog.views import View

TILE, COLUMNS, PAD = 128, 9, 16


def contact_sheet(captures: Iterable[tuple[str, Mapping[int, View]]], pen: Pen) -> Image:
    """Each capture's title, and its views by number."""
    return np.vstack([_sheet_part(title, views, pen) for title, views in captures])


def masked_tile(view: View, side: int) -> Image:
    """The square that is learnt from, dimmed outside the mask, whose edge is drawn."""
    crop = crop_view(view)
    tile, outside = resized(crop.image, side, side), resized(crop.mask, side, side) < 128
    tile = np.where(outside[..., None], tile // 5 + np.array(SURFACE, np.uint8), tile)
    edges, _ = cv2.findContours((~outside).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.polylines(tile, edges, True, GREEN, max(1, side // TILE), cv2.LINE_AA)


def _sheet_part(title: str, views: Mapping[int, View], pen: Pen) -> Image:
    pitch, top = TILE + 4, 44
    rows = -(-len(views) // COLUMNS)
    sheet = blank(COLUMNS * pitch + 2 * PAD - 4, top + rows * pitch + PAD)
    pen.write(sheet, title, (PAD, 30), 18, bold=True, room=COLUMNS * pitch)
    for index, (number, view) in enumerate(sorted(views.items(), key=lambda item: item[1].angle or 0)):
        row, column = divmod(index, COLUMNS)
        tile = sheet[Box(PAD + column * pitch, top + row * pitch, TILE, TILE).slices]
        tile[:] = masked_tile(view, TILE)
        pen.write(tile, str(number), (4, TILE - 5), 12)
        if view.angle is not None:
            pen.write(tile, f"{view.angle:.0f}°", (4, 14), 12)
    return sheet
