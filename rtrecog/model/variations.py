"""An enrolled view as another day might show it: elsewhere, tilted, in other light, in a hand."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.features.crops import Crop, cut

LIGHTEST_SKIN, DARKEST_SKIN = np.array([180, 200, 240]), np.array([35, 50, 85])


def vary(crop: Crop, rng: Generator, scenes: Sequence[Image] = (), turn: float = 0) -> Crop:
    """One random variation, tilted about `turn` degrees."""
    side = len(crop.image)
    image, mask = _warped(crop, _random_pose(side, rng, turn))
    if rng.random() < 0.9:
        behind = _shadowed(background(side, rng, scenes), mask, rng)
        held = rng.random() < 0.4
        skin, grip = _skin(rng), int(rng.choice([1, -1], p=[0.75, 0.25]))
        if held:
            _draw_limb(behind, rng, skin, grip, thickness=0.32, reach=1)
        image = paste(image, _feathered(mask), behind)
        for _ in range(rng.integers(1, 3) if held else 0):
            _draw_limb(image, rng, skin, grip, thickness=0.15, reach=0.8)
    return Crop(_soften(_relight(image, rng), rng), mask)


def turned(crop: Crop, degrees: float) -> Crop:
    middle = (len(crop.image) - 1) / 2
    return _warped(crop, cv2.getRotationMatrix2D((middle, middle), degrees, 1))


def paste(image: Image, mask: Mask, behind: Image) -> Image:
    weight = mask.astype(np.float32) / 255
    return cv2.blendLinear(image, behind, weight, 1 - weight)


def background(side: int, rng: Generator, scenes: Sequence[Image] = ()) -> Image:
    """A part of one of the user's scenes, or a made-up surface, or made-up clutter."""
    if scenes and rng.random() < 0.25:
        return part_of(scenes[int(rng.integers(len(scenes)))], side, rng)
    if rng.random() < 0.5:
        return surface(side, rng)
    return clutter(side, rng, shapes=int(rng.integers(40)), vividness=rng.uniform(0.1, 0.8))


def part_of(scene: Image, side: int, rng: Generator) -> Image:
    height, width = scene.shape[:2]
    size = max(1, int(min(height, width) * rng.uniform(0.25, 0.7)))
    place = Box(int(rng.integers(width - size + 1)), int(rng.integers(height - size + 1)), size, size)
    return cut(scene, place, (side, side))


def clutter(side: int, rng: Generator, shapes: int, vividness: float = 0.35) -> Image:
    """Overlapping shapes of every size, which is what rooms look like to the first layers of a network."""
    colours = rng.uniform(10, 245, (shapes + 1, 1)) + rng.laplace(0, 60 * vividness, (shapes + 1, 3))
    image = np.empty((side, side, 3), np.uint8)
    cv2.rectangle(image, (0, 0), (side, side), colours[-1].tolist(), cv2.FILLED)
    sizes = side * np.sort(0.04 * 20 ** rng.random(shapes))[::-1, None, None]
    corners = rng.uniform(0, side, (shapes, 1, 2)) + sizes * rng.uniform(-1, 1, (shapes, 4, 2))
    for colour, points, kind in zip(
        colours.tolist(), corners.astype(np.int32), rng.random(shapes), strict=False
    ):
        if kind < 0.4:
            cv2.fillConvexPoly(image, points, colour)
        elif kind < 0.8:
            cv2.rectangle(image, points[0].tolist(), points[1].tolist(), colour, cv2.FILLED)
        else:
            cv2.polylines(image, [points], False, colour, 2)
    mottle = cv2.resize(rng.uniform(0.75, 1.15, (6, 6)).astype(np.float32), (side, side))
    return cv2.multiply(cv2.GaussianBlur(image, (3, 3), 0), cv2.merge([mottle] * 3), dtype=cv2.CV_8U)


def surface(side: int, rng: Generator) -> Image:
    """One colour, with grain at every scale: from paper to concrete."""
    sizes = np.outer([4, 12, 32, 96], rng.uniform(0.5, 1.5, 2)).astype(int)
    grain = sum(
        cv2.resize(rng.standard_normal((rows, columns), np.float32), (side, side))
        for rows, columns in sizes.tolist()
    )
    colour = rng.uniform(25, 245) * np.exp(rng.laplace(0, 0.12, 3))
    shade = 1 + 0.2 * rng.random() ** 2 * np.asarray(grain)
    return np.asarray(cv2.convertScaleAbs(cv2.merge([shade * np.float32(level) for level in colour])))


def _shadowed(behind: Image, mask: Mask, rng: Generator) -> Image:
    cast = cv2.blur(np.roll(mask, rng.integers(-8, 9, 2).tolist(), (0, 1)), (9, 9))
    light = cv2.convertScaleAbs(cast, alpha=-rng.uniform(0, 0.5), beta=255)
    return cv2.multiply(behind, cv2.merge([light] * 3), scale=1 / 255)


def _feathered(mask: Mask) -> Mask:
    """Without the outermost pixels, which are partly the old background."""
    return cv2.blur(cv2.erode(mask, np.ones((3, 3), np.uint8)), (3, 3))


def _warped(crop: Crop, warp: Floats) -> Crop:
    size = crop.image.shape[:2]
    image = cv2.warpAffine(crop.image, warp, size, borderMode=cv2.BORDER_REFLECT)
    return Crop(image, cv2.warpAffine(crop.mask, warp, size))


def _random_pose(side: int, rng: Generator, turn: float) -> Floats:
    tilt = rng.laplace(turn, 17)
    linear = cv2.getRotationMatrix2D((0, 0), tilt, np.exp(rng.normal(0, 0.1)))[:, :2]
    linear = linear @ (np.eye(2) + rng.normal(0, 0.045, (2, 2)))
    middle = np.full(2, side / 2)
    return np.column_stack([linear, middle - linear @ middle + rng.normal(0, 0.035 * side, 2)])


def _skin(rng: Generator) -> Floats:
    return np.asarray(DARKEST_SKIN + rng.random() * (LIGHTEST_SKIN - DARKEST_SKIN) + rng.normal(0, 6, 3))


def _draw_limb(image: Image, rng: Generator, skin: Floats, grip: int, thickness: float, reach: float) -> None:
    """An arm or a finger, `reach` of the way to the middle; `grip` is 1 from below, and -1 from above."""
    side, direction = len(image), grip * rng.uniform(-0.2, 1.2) * np.pi
    outwards = np.array([np.cos(direction), np.sin(direction)]) * side / 2
    base = side / 2 + outwards * rng.uniform(0.7, 1.4)
    tip = side / 2 + outwards * (1 - reach * rng.uniform(0.6, 1)) + rng.normal(0, 0.05 * side, 2)
    ends, width = (
        (base.astype(int).tolist(), tip.astype(int).tolist()),
        thickness * side * rng.uniform(0.7, 1.3),
    )
    for share, shade in ((1, rng.uniform(0.75, 1)), (0.6, 1)):
        cv2.line(image, *ends, (skin * shade).tolist(), max(1, int(width * share)), cv2.LINE_AA)


def _relight(image: Image, rng: Generator) -> Image:
    """From a dim room to burnt-out sunlight, under a warm lamp or a blue sky."""
    warmth = rng.normal(0, 0.1) * np.array([-1, 0, 1])
    gain = np.exp(rng.laplace(0, 0.42) + warmth + rng.normal(0, 0.04, 3))
    levels = np.linspace(0, 1, 256)[:, None, None] ** np.exp(rng.normal(0, 0.25))
    image = cv2.LUT(image, np.clip(255 * levels * gain, 0, 255).astype(np.uint8))
    slope = cv2.resize(np.exp(rng.normal(0, 0.1, (2, 2)).astype(np.float32)), image.shape[:2])
    return cv2.multiply(image, cv2.merge([slope] * 3), dtype=cv2.CV_8U)


def _soften(image: Image, rng: Generator) -> Image:
    """Blur, as from distance, focus or motion; then sensor noise."""
    if rng.random() < 0.6:
        across, down = rng.uniform(0.3, 1.3, 2)
        image = cv2.GaussianBlur(image, (7, 7), sigmaX=across, sigmaY=down)
    spread = int(rng.integers(5))
    noise = np.frombuffer(rng.bytes(image.size), np.int8).reshape(image.shape)
    return cv2.addWeighted(image, 1, noise, spread / 128, 0, dtype=cv2.CV_8U)
