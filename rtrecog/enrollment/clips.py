"""Finding the object in a recording: by the empty scene if the clip shows it, and else by its cells."""

from collections.abc import Iterable

import cv2
import numpy as np

from rtrecog.arrays import Mask, spread
from rtrecog.boxes import Box
from rtrecog.enrollment.checking import CannotTell
from rtrecog.enrollment.choosing import Shot
from rtrecog.enrollment.takes import SCRAP, BenchTake, FollowedTake, is_standing
from rtrecog.features.describer import Describer
from rtrecog.outlining.following import follow_both_ways, pointed_at
from rtrecog.outlining.foreground import changed_share, evened
from rtrecog.outlining.guessing import guess_object
from rtrecog.outlining.masks import box_within, fitted, rim, share, touches_edge
from rtrecog.outlining.scene import GLANCE, LEAST_OBJECT, LONGEST_SIDE, Scene, outlined_only_in
from rtrecog.settings.enrollment import EnrollmentSettings
from rtrecog.sources.frame import Frame
from rtrecog.sources.sets import evenly
from rtrecog.views import Capture

MOST_FRAMES, MOST_FOLLOWED = 320, 120


def capture_clip(
    frames: Iterable[Frame], settings: EnrollmentSettings, describer: Describer, box: Box | None = None
) -> Capture:
    """The object's views. `box` is its place in the first frame; without one, the pictures must tell."""
    shots, size = _thinned(frames)
    if box:
        place = box_within(box, size).scaled(shots[0].image.shape[1] / size.width)
        return _followed(shots, settings, describer, place)
    if settings.mode != "hand":
        backwards = [shot._replace(time=-shot.time) for shot in reversed(shots)]
        if capture := _on_bench(shots, settings, describer) or _on_bench(backwards, settings, describer):
            return capture
    return _followed(shots, settings, describer, None)


def _thinned(frames: Iterable[Frame]) -> tuple[list[Shot], Box]:
    """Frames of one size, small and few however long the clip is; and the true size of the first."""
    small = ((Shot(fitted(frame.image, LONGEST_SIDE), frame.time), Box.of(frame.image)) for frame in frames)
    shots, sizes = zip(*evenly(small, MOST_FRAMES), strict=True)
    size = shots[0].image.shape[1::-1]
    return [
        s if s.image.shape[1::-1] == size else s._replace(image=cv2.resize(s.image, size)) for s in shots
    ], sizes[0]


def _on_bench(shots: list[Shot], settings: EnrollmentSettings, describer: Describer) -> Capture | None:
    """If the clip opens on the empty bench, the views in which the object stands alone on it."""
    glances = [fitted(shot.image, GLANCE) for shot in shots]
    changes = (changed_share(evened(glance, glances[0]), glances[0]) > LEAST_OBJECT for glance in glances)
    opening = next((index for index, changed in enumerate(changes) if changed), 0)
    if not opening or min(glances[0].shape[:2]) < 16:
        return None
    scene = Scene([shot.image for shot in shots[:opening]], describer)
    masks = {index: scene.newcomer(glances[index]) for index in range(opening, len(shots))}
    masks = {index: mask for index, mask in masks.items() if mask.any()}
    if not masks or not _stands(list(masks.values()), cut_off_too=opening > 2):
        return None
    # A hand crosses the edge of the picture; a cut-off object does too, but always.
    contact = {index: share(rim(mask)) for index, mask in masks.items()}
    usual = np.percentile(list(contact.values()), 15)
    alone = [index for index in masks if contact[index] <= 1.5 * usual]
    if not all(scene.lacks(shots[index].image, masks[index]) for index in spread(alone, 6)):
        return None
    take = BenchTake(scene, settings.views)
    for index in alone:
        if not outlined_only_in(scene.empty, glances[index], masks[index]):  # or something left a gap
            take.add(shots[index].image, shots[index].time, masks[index])
    capture = take.finish()
    return capture if capture.views else None


def _stands(masks: list[Mask], cut_off_too: bool) -> bool:
    """Clear of any hand for a good part of the time, or level through all but its coming and going."""
    if np.mean([not touches_edge(mask) for mask in masks]) >= 0.3:
        return True
    middle = masks[len(masks) // 5 : len(masks) - len(masks) // 5]
    return cut_off_too and is_standing(middle) and max(share(rim(mask)) for mask in middle) < 0.5


def _followed(
    shots: list[Shot], settings: EnrollmentSettings, describer: Describer, box: Box | None
) -> Capture:
    shots = shots[:: -(-len(shots) // MOST_FOLLOWED)]
    images = [shot.image for shot in shots]
    start = (0, pointed_at(images[0], box, describer)) if box else guess_object(images, describer)
    if start is None:
        raise CannotTell("nothing moves or stands out")
    masks = follow_both_ways(images, *start, describer)
    found = {index: mask for index, mask in enumerate(masks) if mask is not None}
    if not found:
        raise CannotTell("what was outlined looks just like its surroundings")
    least = SCRAP * np.median([share(mask) for mask in found.values()])
    take = FollowedTake(describer, settings.views, lead_in=images[: min(found) // 2])
    for index, mask in found.items():
        if share(mask) > least:
            take.add(images[index], shots[index].time, mask)
    return take.finish(angles=settings.mode != "hand")
