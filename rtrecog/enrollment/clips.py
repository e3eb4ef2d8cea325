"""Finding the object in a recording, with nobody to ask what it shows."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.enrollment.backdrop import backdrop_mask
from rtrecog.enrollment.framing import framed
from rtrecog.enrollment.keeping import Keeper, Shot
from rtrecog.enrollment.scene import GLANCE, LEAST_OBJECT, LONGEST_SIDE, Scene, outlined_only_in, spread
from rtrecog.enrollment.shapes import as_mask, box_of, fitted, main_part, rim, share, solid, touches_edge
from rtrecog.enrollment.takes import BenchTake, HandTake, is_standing, may_stand, place_in
from rtrecog.enrollment.turning import TurnMeter
from rtrecog.settings.enrollment import EnrollmentSettings
from rtrecog.sources.frame import Frame
from rtrecog.views import Box, Capture, View
from rtrecog.vision.crops import square_around
from rtrecog.vision.foreground import NOISE, difference

MOST_FRAMES = 320
OPENING = 0.3  # seconds that are taken for the scene until the object's arrival is known


def capture_clip(frames: Iterable[Frame], settings: EnrollmentSettings) -> Capture:
    """The object's views. The clip may open or close without it, on a bench or a person, or never lack it."""
    shots = _thinned(frames)
    glances = [fitted(shot.image, GLANCE) for shot in shots]
    backwards = [shot._replace(time=-shot.time) for shot in reversed(shots)]
    return (
        _after_arrival(shots, glances, settings)
        or _after_arrival(backwards, glances[::-1], settings, may_be_held=False)
        or _never_absent(shots, glances, settings)
    )


def _thinned(frames: Iterable[Frame]) -> list[Shot]:
    """Evenly spaced frames of one size, few enough to hold in memory however long the clip is."""
    shots: list[Shot] = []
    stride = 1
    for index, frame in enumerate(frames):
        if index % stride == 0:
            image = fitted(frame.image, LONGEST_SIDE)
            if shots and image.shape != shots[0].image.shape:
                image = cv2.resize(image, shots[0].image.shape[1::-1])
            shots.append(Shot(image, frame.time))
        if len(shots) > MOST_FRAMES:
            shots, stride = shots[::2], 2 * stride
    return shots


def _after_arrival(
    shots: list[Shot], glances: list[Image], settings: EnrollmentSettings, may_be_held: bool = True
) -> Capture | None:
    arrival = _arrival(shots, glances)
    if arrival is None:
        return None
    before, present = arrival
    scene = Scene([shot.image for shot in shots[:before]])
    take: BenchTake | HandTake
    masks = _standing_outlines(scene, glances, present, settings)
    if masks:
        take = BenchTake(scene, settings.views)
    elif not may_be_held:
        return None
    else:
        take = HandTake(scene, settings.views)
        chosen = present[:: max(1, len(present) // (2 * settings.views))]
        masks = {index: take.outliner.follow(glances[index]) for index in chosen}
    for index, mask in masks.items():
        if mask.any():
            take.add(shots[index].image, shots[index].time, mask)
    capture = take.finish()
    return capture if capture.views else None


def _arrival(shots: list[Shot], glances: list[Image]) -> tuple[int, list[int]] | None:
    """How many frames show the scene alone, and which show the object. None if nothing arrives."""
    if len(shots) < 3 or min(glances[0].shape[:2]) < 16:
        return None
    jump = _cut_in(glances)
    opening = sum(shot.time - shots[0].time < OPENING for shot in shots[: jump or len(shots) // 3])
    scene = Scene([shot.image for shot in shots[: max(1, opening)]])
    novelty = np.array([scene.novelty(glance) for glance in glances])
    level = np.percentile(novelty, 85)
    present = np.flatnonzero(novelty > 0.3 * level)
    if level < LEAST_OBJECT or _camera_moves(scene, spread([glances[index] for index in present], 9)):
        return None
    first = int(present[0])
    if jump and novelty[jump] > max(0.12 * level, 2 * novelty[jump - 1]):
        return jump, _while_there(novelty, jump, level)
    # Otherwise a hand must have brought it: an object that only turns also shows new colours.
    reach = (scene.newcomer(glance) for glance in spread(glances[: first + len(present) // 4 + 1], 40))
    if not any(touches_edge(mask) for mask in reach) or first <= opening:
        return None
    quiet = np.flatnonzero(novelty[:first] <= 0.08 * level)
    return max(1, opening, int(0.85 * quiet.max(initial=0))), _while_there(novelty, first, level)


def _cut_in(glances: list[Image]) -> int | None:
    """The frame in which something is suddenly there, as opposed to one in which it has turned."""
    changes = [as_mask(difference(*pair) > 2 * NOISE) for pair in pairwise(glances)]
    steps = np.array([share(change) for change in changes])
    surprise = steps - 2 * np.maximum.accumulate([steps[1] / 2, *steps[:-1]])
    index = int(np.where(steps > 0.2 * steps.max(), surprise, 0).argmax())
    later = steps[index + 1 :][steps[index + 1 :] > 0.05 * steps[index]]
    unmatched = len(later) < 3 or steps[index] > 1.5 * np.median(later)
    gained = outlined_only_in(glances[index + 1], glances[index], solid(changes[index], 2))
    return index + 1 if surprise[index] > LEAST_OBJECT and (unmatched or gained) else None


def _while_there(novelty: Floats, first: int, level: float) -> list[int]:
    return [index for index in range(first, len(novelty)) if novelty[index] > 0.12 * level]


def _camera_moves(scene: Scene, glances: Sequence[Image]) -> bool:
    changes = [share(rim(scene.change(scene.evened(glance))) > NOISE) for glance in glances]
    return bool(np.median(changes) > 0.5)


def _standing_outlines(
    scene: Scene, glances: list[Image], present: list[int], settings: EnrollmentSettings
) -> dict[int, Mask]:
    """The outlines in the frames where the object stands alone; none if it is held all along."""
    if not may_stand(scene, settings.mode):
        return {}
    outlines = _Outlines(scene, glances)
    span = max(1, len(present) // 6)
    stretches = [present[start : start + span + 1] for start in range(0, len(present), span)]
    standing = [is_standing([outlines[i] for i in each[:: len(each) // 3 + 1]]) for each in stretches]
    if settings.mode == "auto" and np.mean(standing) < 0.3:
        return {}
    masks = {index: outlines[index] for index in present if outlines[index].any()}
    contact = {index: share(rim(mask)) for index, mask in masks.items()}
    # A hand crosses the edge of the picture; a cut-off object does too, but always.
    usual = np.percentile(list(contact.values()) or [0], 15)
    return {index: mask for index, mask in masks.items() if contact[index] <= 1.5 * usual}


class _Outlines(dict[int, Mask]):
    """Each frame's outline, made when it is first asked for."""

    def __init__(self, scene: Scene, glances: list[Image]) -> None:
        self._scene, self._glances = scene, glances

    def __missing__(self, index: int) -> Mask:
        self[index] = self._scene.newcomer(self._glances[index])
        return self[index]


def _never_absent(shots: list[Shot], glances: list[Image], settings: EnrollmentSettings) -> Capture:
    """Each frame is treated as a photo; in clutter, what moves before a fixed camera shows where to look."""
    masks = [backdrop_mask(glance) for glance in glances]
    outlined = sum(mask is not None for mask in masks) > len(masks) / 2
    swept = _swept(glances)
    keeper, meter = Keeper(settings.views), TurnMeter()
    for shot, mask in zip(shots, masks, strict=True):
        if outlined and mask is None:
            continue
        around = mask if outlined else swept
        place = Box.of(shot.image) if around is None else place_in(shot.image, around)
        keeper.offer(shot._replace(mask=mask if outlined else None), place)
        if swept is not None or outlined:
            meter.see(shot.image, place, shot.time)
    return Capture([_view(shot, swept, meter.angle_at(shot.time)) for shot in keeper.shots()])


def _view(shot: Shot, swept: Mask | None, angle: float | None) -> View:
    if shot.mask is not None or swept is None:
        return framed(shot.image, shot.mask, angle)
    place = square_around(place_in(shot.image, swept)).within(Box.of(shot.image))
    return framed(shot.image[place.slices], None, angle)


def _swept(glances: list[Image]) -> Mask | None:
    """Where things move, if that is one place well inside the picture."""
    few = spread(glances, 16)
    change = reduce(np.maximum, (difference(glance, few[0]) for glance in few))
    moving = cv2.medianBlur(as_mask(change > 2 * NOISE), 3)
    mask = main_part(solid(moving, 4))
    box = box_of(mask)
    return mask if share(rim(moving)) < 0.03 and box.area > 0.02 * mask.size else None
