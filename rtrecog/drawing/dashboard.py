"""The window's layout: the picture, a card for each object beside it, and a line of status and keys."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.drawing.overlay import COLOURS, title
from rtrecog.drawing.pen import MUTED, SURFACE, TEXT, TRACK, Colour, Pen, blank, resized, rounded
from rtrecog.results import FrameResult, Match, Sighting

SMALLEST, LARGEST = (640, 480), (1024, 640)
PANEL, FOOTER, GAP = 300, 40, 12
HEADING, ROW, THUMBNAIL, PER_ROW = 40, 22, 47, 5
STEP = THUMBNAIL + 4
DETAIL = ((5, 2), (3, 2), (3, 1), (2, 1), (1, 1), (1, 0), (0, 0))
"""Bars and rows of thumbnails on a card: the first pair that leaves room for every object is used."""


def preview_scale(image: Image) -> float:
    """How much to scale a frame so that it is easy to see and the window fits a laptop's screen."""
    height, width = image.shape[:2]
    least, most = (min(room[0] / width, room[1] / height) for room in (SMALLEST, LARGEST))
    return float(min(max(1.0, least), most))


def dashboard(picture: Image, result: FrameResult, pen: Pen, status: str, keys: Mapping[str, str]) -> Image:
    """`picture` is already scaled and annotated. `keys` says what each key does."""
    stage = Box(0, 0, max(picture.shape[1], SMALLEST[0]), max(picture.shape[0], SMALLEST[1]))
    canvas = blank(stage.width + PANEL, stage.height + FOOTER)
    margin = (stage.width - picture.shape[1]) // 2, (stage.height - picture.shape[0]) // 2
    canvas[Box.of(picture).shifted(*margin).slices] = picture
    _cards(canvas, Box(stage.width + GAP, GAP, PANEL - 2 * GAP, stage.height - GAP), result.objects, pen)
    _footer(canvas, status, keys, pen)
    return canvas


def _cards(canvas: Image, panel: Box, sightings: Sequence[Sighting], pen: Pen) -> None:
    if not sightings:
        middle = round(panel.centre[0]), round(panel.centre[1])
        pen.write(canvas, "Waiting for an object", middle, 15, MUTED, align="centre")
        return
    most = max(len(sighting.matches) for sighting in sightings)
    room = panel.height // len(sightings) - GAP
    details = [(min(bars, most), rows) for bars, rows in DETAIL]
    bars, rows = next((detail for detail in details if _height(*detail) <= room), (0, 0))
    height = _height(bars, rows)
    tops = range(panel.y, panel.y + panel.height - height, height + GAP)
    for top, sighting in zip(tops, sorted(sightings, key=lambda sighting: sighting.id), strict=False):
        _card(canvas, Box(panel.x, top, panel.width, height), sighting, bars, rows, pen)


def _height(bars: int, rows: int) -> int:
    return HEADING + bars * ROW + rows * STEP + (8 if bars else 0) + (6 if rows else 0)


def _card(canvas: Image, card: Box, sighting: Sighting, bars: int, rows: int, pen: Pen) -> None:
    rounded(canvas, card, SURFACE, 8)
    left, width, colour = card.x + GAP, card.width - 2 * GAP, COLOURS[sighting.state]
    pose = "" if sighting.angle is None else f"{round(sighting.angle) % 360}°"
    cv2.circle(canvas, (left + 5, card.y + 20), 5, colour, cv2.FILLED, cv2.LINE_AA)
    pen.write(
        canvas, title(sighting), (left + 18, card.y + 26), 18, bold=True, room=width - (60 if pose else 18)
    )
    pen.write(canvas, pose, (left + width, card.y + 26), 14, MUTED, align="right")
    for rank, match in enumerate(sighting.matches[:bars]):
        _bar(
            canvas,
            Box(left, card.y + HEADING + rank * ROW, width, ROW),
            match,
            MUTED if rank else colour,
            pen,
        )
    top = card.y + HEADING + bars * ROW + 6
    for place in range(rows * PER_ROW):
        slot = Box(left + place % PER_ROW * STEP, top + place // PER_ROW * STEP, THUMBNAIL, THUMBNAIL)
        _thumbnail(canvas, slot, sighting.views[-rows * PER_ROW :][place : place + 1])


def _bar(canvas: Image, row: Box, match: Match, colour: Colour, pen: Pen) -> None:
    ink, baseline = MUTED if colour == MUTED else TEXT, row.y + 13
    track = Box(row.x + 112, row.y + 5, row.width - 148, 7)
    pen.write(canvas, match.name, (row.x, baseline), 13, ink, room=106)
    rounded(canvas, track, TRACK, 3)
    rounded(canvas, track._replace(width=round(track.width * np.clip(match.score, 0, 1))), colour, 3)
    pen.write(canvas, f"{match.score:.2f}", (row.x + row.width, baseline), 13, ink, align="right")


def _thumbnail(canvas: Image, slot: Box, view: Sequence[Image]) -> None:
    canvas[slot.slices] = resized(view[0], slot.width, slot.height) if view else (38, 31, 26)


def _footer(canvas: Image, status: str, keys: Mapping[str, str], pen: Pen) -> None:
    right, baseline = canvas.shape[1] - GAP, canvas.shape[0] - 15
    for key, action in reversed(list(keys.items())):
        right -= pen.width(action, 13)
        pen.write(canvas, action, (right, baseline), 13, MUTED)
        right -= pen.width(key, 12, bold=True) + 20
        pen.tag(canvas, key, (right, baseline + 6), 12, TRACK, TEXT)
        right -= 14
    pen.write(canvas, status, (GAP, baseline), 13, MUTED, room=right - GAP)
