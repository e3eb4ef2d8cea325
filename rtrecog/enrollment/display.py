"""Drawing a capture in progress, and the contact sheet of a finished one."""

from collections.abc import Sequence

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.enrollment.guidance import Guidance
from rtrecog.sinks import drawing
from rtrecog.sinks.drawing import Pen
from rtrecog.views import Box, View
from rtrecog.vision.crops import crop_view

WIDTH, HEIGHT, PANEL, FOOT, PAD = 720, 540, 264, 92, 16
SECTORS, COLUMNS = 36, 6
KEYS = "Enter  finish      Space  next step, or begin now      R  start again      Esc  cancel"
TILE, SHEET_COLUMNS, SHEET_MOST = 128, 9, 360


def draw_guidance(
    image: Image, guidance: Guidance, name: str, pen: Pen, mirrored: bool = False, keys: str = KEYS
) -> Image:
    """The frame with its outline and guide box, the ring, the views kept, and what to do next."""
    canvas = drawing.blank(WIDTH + PANEL, HEIGHT + FOOT)
    preview = draw_marks(image, guidance, min(WIDTH / image.shape[1], HEIGHT / image.shape[0]))
    height, width = preview.shape[:2]
    place = Box((WIDTH - width) // 2, (HEIGHT - height) // 2, width, height)
    canvas[place.slices] = preview[:, ::-1] if mirrored else preview
    _draw_panel(canvas[:HEIGHT, WIDTH:], guidance, name, pen)
    room = WIDTH + PANEL - 2 * PAD
    pen.write(canvas, guidance.text, (PAD, HEIGHT + 30), 19, bold=True, room=room)
    pen.write(canvas, guidance.warning or "", (PAD, HEIGHT + 56), 16, drawing.AMBER, room=room)
    pen.write(canvas, keys, (PAD, HEIGHT + 81), 13, drawing.MUTED)
    return canvas


def draw_marks(image: Image, guidance: Guidance, scale: float = 1.0) -> Image:
    """A copy of the frame with just the outline and the guide box."""
    picture = drawing.resized(image, int(image.shape[1] * scale), int(image.shape[0] * scale))
    if guidance.guide:
        drawing.brackets(picture, guidance.guide.scaled(scale), drawing.BLUE)
    outline = [(curve * scale).astype(np.int32) for curve in guidance.outline]
    cv2.polylines(
        picture, outline, True, drawing.AMBER if guidance.warning else drawing.GREEN, 2, cv2.LINE_AA
    )
    return picture


def _draw_panel(panel: Image, guidance: Guidance, name: str, pen: Pen) -> None:
    middle = PANEL // 2
    pen.write(panel, name, (middle, 38), 20, bold=True, align="centre", room=PANEL - 2 * PAD)
    for sector in range(SECTORS):
        angle = 2 * np.pi * sector / SECTORS
        ends = ((middle, 160) + radius * np.array([np.sin(angle), -np.cos(angle)]) for radius in (68, 88))
        start, end = (point.round().astype(int).tolist() for point in ends)
        colour = drawing.GREEN if sector < guidance.coverage * SECTORS else drawing.TRACK
        cv2.line(panel, start, end, colour, 5, cv2.LINE_AA)
    pen.write(panel, str(len(guidance.thumbnails)), (middle, 168), 40, bold=True, align="centre")
    pen.write(panel, "views kept", (middle, 192), 13, drawing.MUTED, align="centre")
    pitch, shown = (PANEL - 2 * PAD) // COLUMNS, guidance.thumbnails[-(COLUMNS**2) :]
    for index in range(COLUMNS**2):
        row, column = divmod(index, COLUMNS)
        cell = panel[Box(PAD + 3 + column * pitch, 288 + row * pitch, pitch - 3, pitch - 3).slices]
        cell[:] = drawing.resized(shown[index], *cell.shape[:2]) if index < len(shown) else drawing.SURFACE


def contact_sheet(captures: Sequence[tuple[str, Sequence[View]]], pen: Pen) -> Image:
    """Each capture's title and views. What lies outside a mask is dimmed."""
    return np.vstack([_sheet_part(title, views[:SHEET_MOST], pen) for title, views in captures])


def _sheet_part(title: str, views: Sequence[View], pen: Pen) -> Image:
    pitch, top = TILE + 4, 44
    rows = -(-len(views) // SHEET_COLUMNS)
    sheet = drawing.blank(SHEET_COLUMNS * pitch + 2 * PAD - 4, top + rows * pitch + PAD)
    pen.write(sheet, title, (PAD, 30), 18, bold=True, room=SHEET_COLUMNS * pitch)
    for index, view in enumerate(sorted(views, key=lambda view: view.angle or 0)):
        row, column = divmod(index, SHEET_COLUMNS)
        tile = sheet[Box(PAD + column * pitch, top + row * pitch, TILE, TILE).slices]
        crop = crop_view(view)
        tile[:] = drawing.resized(crop.image, TILE, TILE)
        if crop.mask is not None:
            outside = drawing.resized(crop.mask, TILE, TILE) < 128
            tile[outside] = tile[outside] // 5 + np.array(drawing.SURFACE, np.uint8)
        if view.angle is not None:
            pen.write(tile, f"{view.angle:.0f}°", (4, 14), 12)
    return sheet
