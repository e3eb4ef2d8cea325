"""Finding the object in a recording, with nobody to ask what it shows."""

from collections.abc import Iterable
from functools import reduce

import cv2
import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.boxes import Box
from rtrecog.enrollment.arrival import HELD_UP, Arrival, find_arrival
from rtrecog.enrollment.choosing import Keeper, Shot
from rtrecog.enrollment.takes import BenchTake, HandTake, is_standing, may_stand, place_in
from rtrecog.enrollment.turning import TurnMeter
from rtrecog.features.crops import square_around
from rtrecog.outlining.backdrop import backdrop_mask
from rtrecog.outlining.foreground import NOISE, difference
from rtrecog.outlining.framing import framed
from rtrecog.outlining.masks import as_mask, box_of, fitted, main_part, rim, share, solid, touches_edge
from rtrecog.outlining.scene import GLANCE, LONGEST_SIDE, Scene, outlined_only_in, spread
from rtrecog.settings.enrollment import EnrollmentSettings
from rtrecog.sources.frame import Frame
from rtrecog.views import Capture, View

MOST_FRAMES = 320


def capture_clip(frames: Iterable[Frame], settings: EnrollmentSettings) -> Capture:
    """The object's views. The clip may open or close without it, on a bench or a person, or never lack it."""
    shots = _thinned(frames)
    glances = [fitted(shot.image, GLANCE) for shot in shots]
    arrival = find_arrival(shots, glances)
    return (
        _on_bench(shots, glances, arrival, settings)
        or _until_taken_away(shots, glances, settings)
        or _in_hand(shots, glances, arrival, settings)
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


def _on_bench(
    shots: list[Shot], glances: list[Image], arrival: Arrival | None, settings: EnrollmentSettings
) -> Capture | None:
    """The views in which the object stands alone; None if it is held all along."""
    if arrival is None or not may_stand(arrival.scene, settings.mode):
        return None
    scene, present = arrival
    masks = {index: scene.newcomer(glances[index]) for index in present}
    if settings.mode == "auto" and not _stands(list(masks.values())):
        return None
    # A hand crosses the edge of the picture; a cut-off object does too, but always.
    contact = {index: share(rim(mask)) for index, mask in masks.items() if mask.any()}
    usual = np.percentile(list(contact.values()) or [0], 15)
    take = BenchTake(scene, settings.views)
    for index in (index for index in contact if contact[index] <= 1.5 * usual):
        if not outlined_only_in(
            scene.empty, glances[index], masks[index]
        ):  # or it is the gap that something left
            take.add(shots[index].image, shots[index].time, masks[index])
    capture = take.finish()
    return capture if capture.views else None


def _stands(masks: list[Mask]) -> bool:
    """Clear of any hand for a good part of the time, or level through all but its coming and going."""
    clear = np.mean([mask.any() and not touches_edge(mask) for mask in masks])
    return bool(clear >= 0.3) or is_standing(masks[len(masks) // 5 : len(masks) - len(masks) // 5])


def _in_hand(
    shots: list[Shot], glances: list[Image], arrival: Arrival | None, settings: EnrollmentSettings
) -> Capture | None:
    if arrival is None or not _is_held_up(arrival, glances):
        return None
    take = HandTake(arrival.scene, settings.views)
    for index in arrival.present[:: max(1, len(arrival.present) // (2 * settings.views))]:
        if (mask := take.outliner.follow(glances[index])).any():
            take.add(shots[index].image, shots[index].time, mask)
    capture = take.finish()
    return capture if capture.views else None


def _is_held_up(arrival: Arrival, glances: list[Image]) -> bool:
    """Not just a gesture, nor a new side of an object that was there already."""
    during = spread(glances[arrival.present[0] : arrival.present[-1] + 1], 16)
    return bool(np.percentile([arrival.scene.prominence(glance) for glance in during], 25) > HELD_UP)


def _until_taken_away(
    shots: list[Shot], glances: list[Image], settings: EnrollmentSettings
) -> Capture | None:
    """A clip that ends on the empty bench is read backwards."""
    if not Scene(glances[-4:]).still:
        return None
    backwards = [shot._replace(time=-shot.time) for shot in reversed(shots)]
    return _on_bench(backwards, glances[::-1], find_arrival(backwards, glances[::-1]), settings)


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
