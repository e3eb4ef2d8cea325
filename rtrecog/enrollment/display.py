"""Drawing a capture in progress."""

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.drawing import pen as drawing
from rtrecog.drawing.pen import Pen
from rtrecog.enrollment.guidance import Guidance

WIDTH, HEIGHT, PANEL, FOOT, PAD = 720, 540, 264, 92, 16
SECTORS, COLUMNS = 36, 6
KEYS = "Click or drag  point     Enter  finish     Space  step, or begin     R  start again     Esc  cancel"


def draw_guidance(
    image: Image, guidance: Guidance, name: str, pen: Pen, mirrored: bool = False, dragged: Box | None = None
) -> Image:
    """The frame with its outline and guide box, the ring, the views kept, and what to do next."""
    canvas, (place, scale) = drawing.blank(WIDTH + PANEL, HEIGHT + FOOT), _preview_of(image)
    preview = draw_marks(image, guidance, scale)
    canvas[place.slices] = preview[:, ::-1] if mirrored else preview
    _draw_panel(canvas[:HEIGHT, WIDTH:], guidance, name, pen)
    room = WIDTH + PANEL - 2 * PAD
    pen.write(canvas, guidance.text, (PAD, HEIGHT + 30), 19, bold=True, room=room)
    pen.write(canvas, guidance.warning or "", (PAD, HEIGHT + 56), 16, drawing.AMBER, room=room)
    if dragged:
        drawing.brackets(canvas, dragged, drawing.GREEN)
    pen.write(canvas, KEYS, (PAD, HEIGHT + 81), 13, drawing.MUTED)
    return canvas


def place_in_frame(drawn: Box, image: Image, mirrored: bool) -> Box | None:
    """The part of the frame that a box on the drawing covers, if any."""
    place, scale = _preview_of(image)
    box = drawn.within(place).shifted(-place.x, -place.y)
    box = box._replace(x=place.width - box.x - box.width) if mirrored else box
    return box.scaled(1 / scale) if box.area else None


def _preview_of(image: Image) -> tuple[Box, float]:
    scale = min(WIDTH / image.shape[1], HEIGHT / image.shape[0])
    width, height = int(image.shape[1] * scale), int(image.shape[0] * scale)
    return Box((WIDTH - width) // 2, (HEIGHT - height) // 2, width, height), scale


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
