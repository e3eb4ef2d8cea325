"""Contact sheets: what was learnt, at a glance."""

from collections.abc import Sequence

import numpy as np

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.drawing.pen import SURFACE, Pen, blank, resized
from rtrecog.features.crops import crop_view
from rtrecog.views import View

TILE, SHEET_COLUMNS, SHEET_MOST, PAD = 128, 9, 360, 16


def contact_sheet(captures: Sequence[tuple[str, Sequence[View]]], pen: Pen) -> Image:
    """Each capture's title and views. What lies outside a mask is dimmed."""
    return np.vstack([_sheet_part(title, views[:SHEET_MOST], pen) for title, views in captures])


def _sheet_part(title: str, views: Sequence[View], pen: Pen) -> Image:
    pitch, top = TILE + 4, 44
    rows = -(-len(views) // SHEET_COLUMNS)
    sheet = blank(SHEET_COLUMNS * pitch + 2 * PAD - 4, top + rows * pitch + PAD)
    pen.write(sheet, title, (PAD, 30), 18, bold=True, room=SHEET_COLUMNS * pitch)
    for index, view in enumerate(sorted(views, key=lambda view: view.angle or 0)):
        row, column = divmod(index, SHEET_COLUMNS)
        tile = sheet[Box(PAD + column * pitch, top + row * pitch, TILE, TILE).slices]
        crop = crop_view(view)
        tile[:] = resized(crop.image, TILE, TILE)
        if crop.mask is not None:
            outside = resized(crop.mask, TILE, TILE) < 128
            tile[outside] = tile[outside] // 5 + np.array(SURFACE, np.uint8)
        if view.angle is not None:
            pen.write(tile, f"{view.angle:.0f}°", (4, 14), 12)
    return sheet
