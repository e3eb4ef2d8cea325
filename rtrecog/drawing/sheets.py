"""Contact sheets: what was learnt, at a glance."""

from collections.abc import Iterable, Mapping

import numpy as np

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.drawing.pen import SURFACE, Pen, blank, resized
from rtrecog.features.crops import crop_view
from rtrecog.views import View

TILE, COLUMNS, PAD = 128, 9, 16


def contact_sheet(captures: Iterable[tuple[str, Mapping[int, View]]], pen: Pen) -> Image:
    """Each capture's title, and its views by number. What lies outside a mask is dimmed."""
    return np.vstack([_sheet_part(title, views, pen) for title, views in captures])


def _sheet_part(title: str, views: Mapping[int, View], pen: Pen) -> Image:
    pitch, top = TILE + 4, 44
    rows = -(-len(views) // COLUMNS)
    sheet = blank(COLUMNS * pitch + 2 * PAD - 4, top + rows * pitch + PAD)
    pen.write(sheet, title, (PAD, 30), 18, bold=True, room=COLUMNS * pitch)
    for index, (number, view) in enumerate(sorted(views.items(), key=lambda item: item[1].angle or 0)):
        row, column = divmod(index, COLUMNS)
        tile = sheet[Box(PAD + column * pitch, top + row * pitch, TILE, TILE).slices]
        crop = crop_view(view)
        tile[:] = resized(crop.image, TILE, TILE)
        outside = resized(crop.mask, TILE, TILE) < 128
        tile[outside] = tile[outside] // 5 + np.array(SURFACE, np.uint8)
        pen.write(tile, str(number), (4, TILE - 5), 12)
        if view.angle is not None:
            pen.write(tile, f"{view.angle:.0f}°", (4, 14), 12)
    return sheet
