"""Enrolling real clips from their first thirds, and following each object through the rest."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtrecog.boxes import Box
from rtrecog.gallery import Gallery
from rtrecog.sources.sets import open_clip

RATE = 30
SETTLING = 15  # frames that naming may take
IN_PLACE, ELSEWHERE = 0.3, 0.1  # overlaps with the true box


class Followed(NamedTuple):
    named: float
    """The share of frames that name the object in its place."""
    wrong: float
    """The share that hold another name, or its name elsewhere."""
    visits: int


def boxes_of(clip: Path) -> list[Box]:
    """From the CSV file beside the clip. A box without area is unlabelled."""
    return [Box(*row) for row in np.loadtxt(clip.with_suffix(".csv"), int, delimiter=",").tolist()]


def measure_clips(clips: Sequence[Path], gallery: Gallery, pointed: bool) -> dict[str, Followed]:
    with gallery.changing():
        for clip in clips:
            boxes = boxes_of(clip)
            gallery.add(clip.stem, clip, box=boxes[0] if pointed else None, end=len(boxes) // 3 / RATE)
    return {clip.stem: follow(clip, gallery) for clip in clips}


def follow(clip: Path, gallery: Gallery) -> Followed:
    recognizer, boxes = gallery.recognizer(), boxes_of(clip)
    named, wrong, visits = [], [], set()
    with open_clip(clip, start=len(boxes) // 3 / RATE) as frames:
        for count, frame in enumerate(frames):
            seen = [one for one in recognizer.update(frame.image, frame.time).objects if one.label]
            if count >= SETTLING and (truth := boxes[frame.number]).area:
                own = [one for one in seen if one.label == clip.stem]
                named.append(any(one.box.overlap(truth) >= IN_PLACE for one in own))
                wrong.append(own != seen or any(one.box.overlap(truth) < ELSEWHERE for one in own))
                visits |= {one.id for one in own}
    return Followed(float(np.mean(named)), float(np.mean(wrong)), len(visits))
