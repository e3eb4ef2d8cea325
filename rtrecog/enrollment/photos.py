"""Making one capture of an object's photos."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.boxes import Box
from rtrecog.enrollment.checking import CannotTell, check_outlines
from rtrecog.features.describer import Describer
from rtrecog.outlining.foreground import NOISE, SMALL
from rtrecog.outlining.masks import fitted, share, strongest
from rtrecog.outlining.photos import capture_of, outline_photos, outline_pointed, with_room
from rtrecog.settings.enrollment import Mode
from rtrecog.views import Capture, View

FILLED = 0.08  # share of a photo that has detail, if an object fills it


def capture_photos(
    photos: Sequence[View], mode: Mode, describer: Describer, box: Box | None = None
) -> Capture:
    """`box` is the object's place in the first photo. Stills of a turn are taken for equal steps."""
    if mode in ("steps", "turntable"):
        photos = [replace(photo, angle=round(360 * n / len(photos), 2)) for n, photo in enumerate(photos)]
    bare = [photo if box else with_room(photo) for photo in photos if photo.mask is None]
    images = [photo.image for photo in bare]
    masks: Sequence[Mask | None] | None = None
    if bare:
        pointed = box if photos[0].mask is None else None
        masks = outline_pointed(images, pointed, describer) if pointed else outline_photos(images, describer)
        if masks:
            found = [index for index, mask in enumerate(masks) if mask is not None and mask.any()] or [0]
            check_outlines([images[n] for n in found], [masks[n] for n in found], describer, alike=False)
        elif len(bare) == len(photos) and np.median([_detail(image) for image in images]) < FILLED:
            raise CannotTell("nothing stands out")
    outlined = [
        replace(photo, mask=mask) for photo, mask in zip(bare, masks or [None] * len(bare), strict=True)
    ]
    return capture_of([photo for photo in photos if photo.mask is not None], outlined)


def _detail(image: Image) -> float:
    return share(strongest(cv2.morphologyEx(fitted(image, 96), cv2.MORPH_GRADIENT, SMALL)) > 2 * NOISE)
