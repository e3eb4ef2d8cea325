"""What a capture tells the person at the camera."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from rtrecog.arrays import Image, Integers, Mask
from rtrecog.boxes import Box
from rtrecog.outlining.masks import box_of, touches_edge

Stage = Literal["settling", "learning", "waiting", "capturing", "done"]

SMALLEST = 0.16  # of the picture's shorter side
DARKEST = 55  # grey level that the object's brighter parts should reach

PUT_DOWN = "Put the object on the turntable."
HOLD = "Hold the object inside the box."
PUT_DOWN_OR_HOLD = "Put the object down in view, or hold it inside the box."
LET_GO = "Let go of the object, and take your hand out of view."
TURN = "Turn the object slowly, to show every side."
LET_GO_OR_TURN = "Let go of the object, or turn it slowly inside the box."
FULL_TURN = "Let the object make a full turn."

GUESSED = "Turn the object slowly. If the outline is on something else, point at the object."

NOTHING_NEW = "Nothing new is in view. If the object is there, point at it, or take it away and start again."
LOST = "The object is out of sight: bring it back, or point at it."
GONE = "The object has gone: put it back."
CROSSED = "Something crosses the edge of the picture: keep your hand and the object clear of it."
CUT_OFF = "The object is cut off: move it towards the middle, or farther away."
TOO_SMALL = "The object is small in the picture: bring it closer."
TOO_DARK = "The object is too dark: add some light."
NOT_MOVING = "The object is not moving, or looks the same all round: turn it, or wait."

ALIKE = "It showed nothing new for a while. If it has other sides, teach those too."
TIME_UP = "The time was up before a whole turn was seen, so some sides may be missing."
FINDINGS = {
    CUT_OFF: "The object was cut off by the edge of the picture for much of the time.",
    TOO_SMALL: "The object was small in the picture: it is learnt better from closer.",
    TOO_DARK: "The object was dark: it is learnt better with more light.",
}
"""What to say afterwards of a warning that lasted."""


@dataclass(frozen=True)
class Guidance:
    """Places are in the pixels of the frame that was fed."""

    stage: Stage
    text: str
    """What to do now."""
    warning: str | None = None
    outline: tuple[Integers, ...] = ()
    """Closed curves round the object, each (points, 2)."""
    guide: Box | None = None
    """Where to hold the object."""
    coverage: float = 0.0
    """From 0 to 1. On a free-running turntable it is an estimate until the turn is seen to close."""
    thumbnails: tuple[Image, ...] = ()
    """The views kept so far."""

    @property
    def done(self) -> bool:
        return self.stage == "done"


def fault_in(glance: Image, mask: Mask) -> str | None:
    """What is wrong with how the object appears, if anything."""
    if not mask.any():
        return None
    box = box_of(mask)
    if touches_edge(mask):
        return CUT_OFF
    if max(box.width, box.height) < SMALLEST * min(mask.shape):
        return TOO_SMALL
    return TOO_DARK if np.percentile(glance[mask > 0].max(axis=1), 90) < DARKEST else None


def curves(mask: Mask, area: Box) -> tuple[Integers, ...]:
    """The mask's outlines in the frame, given the area of the frame that the mask covers."""
    found, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    scale = area.width / mask.shape[1]
    smooth = (cv2.approxPolyDP(curve, 0.7, True)[:, 0] for curve in found)
    return tuple(((curve + 0.5) * scale + (area.x, area.y)).astype(np.int32) for curve in smooth)
