"""A result drawn on its frame: what the window, recordings, snapshots and the web page all show."""

import cv2

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.drawing.pen import AMBER, BACKGROUND, BLUE, GREEN, Colour, Pen, brackets, resized
from rtrecog.drawing.places import draw_places, draw_totals
from rtrecog.results import FrameResult, Sighting, State
from rtrecog.status import Status

COLOURS: dict[State, Colour] = {"known": GREEN, "unknown": AMBER, "pending": BLUE}
NOTHING_KNOWN = "Nothing I know in view"


def annotate(
    image: Image,
    result: FrameResult,
    pen: Pen,
    scale: float = 1.0,
    mirrored: bool = False,
    status: Status | None = None,
) -> Image:
    """A new picture, `scale` times the size, with each object's box and name, and a station's `status`."""
    canvas = resized(image, round(image.shape[1] * scale), round(image.shape[0] * scale))
    if mirrored:
        cv2.flip(canvas, 1, canvas)
    size = max(12, round(min(canvas.shape[:2]) / 30))
    if status:
        draw_places(canvas, status, pen, round(0.85 * size), scale, mirrored)
        draw_totals(canvas, status, pen, round(0.85 * size))
    boxes = [_placed(sighting.box.scaled(scale), canvas, mirrored) for sighting in result.objects]
    for sighting, box in zip(result.objects, boxes, strict=True):
        brackets(canvas, box, COLOURS[sighting.state], max(2, size // 6))
    for sighting, box in zip(result.objects, boxes, strict=True):  # Last, so that no box crosses a name.
        pen.tag(
            canvas, title(sighting), (box.x - 1, box.y - size // 3), size, COLOURS[sighting.state], BACKGROUND
        )
    if result.searching and not result.objects:
        pen.banner(canvas, NOTHING_KNOWN, size)
    return canvas


def title(sighting: Sighting) -> str:
    return {"known": sighting.best, "unknown": "unknown", "pending": "looking..."}[sighting.state]


def _placed(box: Box, canvas: Image, mirrored: bool) -> Box:
    return box._replace(x=canvas.shape[1] - box.x - box.width) if mirrored else box
