"""Pictures and clips of the demo's objects on a bench, as a fixed camera would see them."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.boxes import Box
from rtrecog.demo.objects import NAMES, mesh_of
from rtrecog.views import View

__all__ = ["NAMES", "Bench", "Pose", "turntable", "views_of", "visit", "write_clip"]


class Pose(NamedTuple):
    """One of `NAMES`, placed in the picture."""

    name: str
    angle: float = 0
    """Degrees round the upright axis."""
    x: float = 0.5
    y: float = 0.54
    """The centre, as shares of the picture's width and height."""
    size: float = 0.55
    """The diameter of a sphere that holds the object, as a share of the picture's height."""
    tilt: float = 20
    """How far the camera looks down on it, in degrees."""


class Bench:
    """A wooden bench before a wall. Its frames carry a little sensor noise, the same on every run."""

    def __init__(self, width: int = 640, height: int = 480, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        self.empty = _backdrop(width, height, self._random)
        self._noise = self._random.integers(0, 4, (2 * height, width, 3), np.uint8)

    def frame(self, *poses: Pose) -> Image:
        """The bench with these objects on it, the last in front."""
        picture = self.empty.copy()
        for pose in poses:
            image, mask = self._layer(pose)
            _cast_shadow(picture, mask)
            _paste(picture, image, mask)
        row = self._random.integers(len(picture))
        return cv2.add(picture, self._noise[row : row + len(picture)])

    def mask(self, pose: Pose) -> Mask:
        return self._layer(pose)[1]

    def box(self, pose: Pose) -> Box:
        return Box(*cv2.boundingRect(self.mask(pose)))

    def view(self, pose: Pose) -> View:
        """A crop with its true mask and angle, as a gallery holds."""
        box = self.box(pose)
        side = 1.3 * max(box.width, box.height)
        crop = Box.around(box.centre, side, side).within(Box.of(self.empty)).slices
        return View(self.frame(pose)[crop].copy(), self.mask(pose)[crop].copy(), pose.angle % 360)

    def _layer(self, pose: Pose) -> tuple[Image, Mask]:
        height, width = self.empty.shape[:2]
        side = round(pose.size * height)
        square = Box.around((pose.x * width, pose.y * height), side, side)
        shown = square.within(Box.of(self.empty))
        layers = np.zeros_like(self.empty), np.zeros((height, width), np.uint8)
        if shown.area:
            for layer, drawn in zip(
                layers, mesh_of(pose.name).draw(pose.angle, pose.tilt, side), strict=True
            ):
                layer[shown.slices] = drawn[shown.shifted(-square.x, -square.y).slices]
        return layers


@cache
def views_of(name: str, count: int = 12, start: float = 0, tilt: float = 20) -> tuple[View, ...]:
    """Evenly spaced views of a full turn. They are cached, so do not draw on them."""
    bench = Bench(320, 240)
    angles = start + np.arange(count) * 360 / count
    return tuple(bench.view(Pose(name, float(angle), tilt=tilt)) for angle in angles)


def visit(bench: Bench, pose: Pose, frames: int, turn: float = 90, slide: int = 0) -> Iterator[Image]:
    """An object that stays `frames` and turns by `turn` degrees. It takes `slide` more to come and to go."""
    for x in np.linspace(-0.2, pose.x, slide, endpoint=False):
        yield bench.frame(pose._replace(x=x))
    for angle in pose.angle + np.linspace(0, turn, frames, endpoint=False):
        yield bench.frame(pose._replace(angle=angle))
    for x in np.linspace(1.2, pose.x, slide, endpoint=False)[::-1]:
        yield bench.frame(pose._replace(x=x, angle=pose.angle + turn))


def turntable(
    bench: Bench, name: str, frames_per_turn: int = 72, turns: float = 1.25, empty: int = 15
) -> Iterator[Image]:
    """What enrollment expects to see: the empty bench, then the object going round."""
    yield from (bench.frame() for _ in range(empty))
    yield from visit(bench, Pose(name), round(turns * frames_per_turn), turn=360 * turns)


def write_clip(path: Path, frames: Iterable[Image], fps: int = 15) -> Path:
    """Save frames, of which there is at least one, as H.264."""
    import av

    frames = iter(frames)
    first = next(frames)
    with av.open(path.absolute(), "w") as container:
        stream = container.add_stream("libx264", fps, {"preset": "ultrafast", "crf": "21", "threads": "1"})
        stream.codec_context.height, stream.codec_context.width = first.shape[:2]
        for image in chain([first], frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    return path


def _backdrop(width: int, height: int, random: np.random.Generator) -> Image:
    def streaks(rows: int, columns: int) -> Image:
        return cv2.resize(random.normal(size=(rows, columns)), (width, height), interpolation=cv2.INTER_CUBIC)

    y, x = np.meshgrid(np.linspace(0, 1, height), np.linspace(0, 1, width), indexing="ij")
    wood = (1 + 0.018 * streaks(150, 7) + 0.018 * streaks(30, 4))[..., None] * (158, 190, 216)
    wall = (1 - 0.12 * y + 0.005 * streaks(60, 80))[..., None] * (226, 220, 212)
    lamp = 1.02 - 0.3 * ((x - 0.42) ** 2 + (y - 0.5) ** 2)
    picture = np.where(y[..., None] > 0.34, wood, wall) * lamp[..., None]
    return np.asarray(cv2.GaussianBlur(picture.clip(0, 255).astype(np.uint8), (3, 3), 0))


def _cast_shadow(picture: Image, mask: Mask) -> None:
    """A soft patch under the object, a little away from the lamp."""
    box = Box(*cv2.boundingRect(mask))
    area = box.grown(1.4).within(Box.of(picture))
    if not area.area:
        return
    shadow = np.zeros((area.height, area.width), np.uint8)
    centre = (box.x - area.x + round(0.56 * box.width), box.y - area.y + round(0.9 * box.height))
    cv2.ellipse(shadow, centre, (box.width // 2, box.height // 9), 0, 0, 360, 40, -1)
    light = 255 - cv2.blur(shadow, (1 + box.height // 10,) * 2)
    picture[area.slices] = cv2.multiply(picture[area.slices], cv2.merge([light] * 3), scale=1 / 255)


def _paste(picture: Image, image: Image, mask: Mask) -> None:
    area = Box(*cv2.boundingRect(mask)).grown(1.05).within(Box.of(picture))
    if area.area:
        cv2.copyTo(image, mask, picture)
        # A lens softens the edges that the rasteriser leaves jagged.
        picture[area.slices] = cv2.GaussianBlur(picture[area.slices], (3, 3), 0.65)
