"""A station's zones, lines, ignored areas and totals, drawn on a picture."""

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image
from rtrecog.boxes import Box
from rtrecog.drawing.pen import BACKGROUND, MUTED, TEXT, VIOLET, Pen
from rtrecog.status import Status, totals_in_words

MOST_ROWS = 8


def draw_places(canvas: Image, status: Status, pen: Pen, size: int, scale: float, mirrored: bool) -> None:
    def point(x: int, y: int) -> tuple[int, int]:
        return round(canvas.shape[1] - x * scale if mirrored else x * scale), round(y * scale)

    def box(x: int, y: int, width: int, height: int) -> Box:
        corner = point(x + width if mirrored else x, y)
        return Box(*corner, round(width * scale), round(height * scale)).within(Box.of(canvas))

    for area in status.ignored:
        if (ignored := box(*area)).area:
            _shade(canvas, ignored, 0.45)
            cv2.rectangle(canvas, ignored, MUTED, 1)
            baseline = ignored.x + size // 2, ignored.y + ignored.height - size // 2
            pen.write(canvas, "ignored", baseline, size, room=max(1, ignored.width - size))
    for name, area in status.places.zones.items():
        if (zone := box(*area)).area:
            cv2.rectangle(canvas, zone, VIOLET, _thickness(size))
            pen.tag(canvas, name, (zone.x, zone.y + zone.height), size, VIOLET, BACKGROUND)
    for name, (x1, y1, x2, y2) in status.places.lines.items():
        shown, start, end = cv2.clipLine(Box.of(canvas), point(x1, y1), point(x2, y2))
        if shown and start != end:
            forward = np.array([y2 - y1, x1 - x2]) * (-1 if mirrored else 1, 1)
            _line(canvas, np.array([start, end]), forward / np.hypot(*forward), name, pen, size)


def draw_totals(canvas: Image, status: Status, pen: Pen, size: int) -> None:
    """In the top left corner."""
    pad, step = size // 2, round(size * 1.4)
    rows = totals_in_words(status.totals, "unknown")[:MOST_ROWS]
    if rows := [pen.shortened(row, size, max(1, canvas.shape[1] - 2 * pad)) for row in rows]:
        width = max(pen.width(row, size) for row in rows)
        _shade(canvas, Box(0, 0, width + 2 * pad, len(rows) * step + pad), 0.3)
        for number, row in enumerate(rows, 1):
            pen.write(canvas, row, (pad, number * step), size, TEXT)


def _line(canvas: Image, ends: Floats, forward: Floats, name: str, pen: Pen, size: int) -> None:
    (start, end), thickness = ends, _thickness(size)
    foot = start + 0.8 * (end - start)
    tip = foot + 2.2 * size * forward
    cv2.line(canvas, _pixel(start), _pixel(end), VIOLET, thickness, cv2.LINE_AA)
    cv2.arrowedLine(canvas, _pixel(foot), _pixel(tip), VIOLET, thickness, cv2.LINE_AA, tipLength=0.35)
    x, y = _pixel(start + 0.93 * (end - start))
    at = x - pen.width(name, size, bold=True) // 2 - size // 2, min(y + size, canvas.shape[0])
    pen.tag(canvas, name, at, size, VIOLET, BACKGROUND)


def _thickness(size: int) -> int:
    return max(2, size // 7)


def _pixel(point: Floats) -> tuple[int, int]:
    return round(point[0]), round(point[1])


def _shade(canvas: Image, box: Box, light: float) -> None:
    part = box.within(Box.of(canvas)).slices
    canvas[part] = cv2.convertScaleAbs(canvas[part], alpha=light)
