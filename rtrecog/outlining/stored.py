"""Outlines for the views that a gallery holds without them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.features.describer import Describer
from rtrecog.outlining.following import follow_both_ways
from rtrecog.outlining.foreground import changed_share
from rtrecog.outlining.guessing import guess_object
from rtrecog.outlining.photos import capture_of, outline_photos, with_room
from rtrecog.views import Capture

FEWEST_FRAMES = 4
ONE_ROOM = 0.3  # share of a picture that changes from one frame of a fixed camera to another


def with_outlines(capture: Capture, describer: Describer) -> Capture:
    bare = [with_room(view) for view in capture.views if view.mask is None]
    if not bare:
        return capture
    images = [view.image for view in bare]
    masks = _outline_frames(images, describer) or outline_photos(images, describer)
    photos = [replace(view, mask=mask) for view, mask in zip(bare, masks, strict=True)] if masks else bare
    helped = capture_of([view for view in capture.views if view.mask is not None], photos)
    return Capture(helped.views, capture.scenes + helped.scenes)


def _outline_frames(images: Sequence[Image], describer: Describer) -> list[Mask | None]:
    """If they are frames from a fixed camera, what they share is the room; the object is what moves."""
    if len(images) < FEWEST_FRAMES or len({image.shape for image in images}) > 1:
        return []
    if np.median([changed_share(image, images[0]) for image in images]) > ONE_ROOM:
        return []
    guessed = guess_object(images, describer)
    return follow_both_ways(images, *guessed, describer) if guessed else []
