"""The demo's objects: everyday shapes with printed patterns."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.demo.mesh import TEXTURE_HEIGHT, TEXTURE_WIDTH, Mesh, Surface

type Colour = tuple[int, int, int]
RED, ORANGE, YELLOW, GREEN = (48, 48, 214), (24, 132, 250), (50, 208, 252), (84, 160, 52)
TEAL, BLUE, NAVY, PURPLE = (150, 140, 10), (205, 112, 30), (104, 52, 24), (150, 56, 118)
CREAM, STEEL, INK, COFFEE = (226, 244, 250), (176, 170, 166), (36, 32, 30), (24, 44, 76)
Profile = Sequence[tuple[float, float]]


def _plain(colour: Colour, height: int = TEXTURE_HEIGHT, width: int = TEXTURE_WIDTH) -> Image:
    return np.full((height, width, 3), colour, np.uint8)


def _print(texture: Image, text: str, centre: tuple[int, int], size: int, colour: Colour) -> None:
    font = cv2.FontFace("sans")
    width = cv2.getTextSize(texture.shape[1::-1], text, (0, 0), font, size, 800)[2]
    cv2.putText(texture, text, (centre[0] - width // 2, centre[1] + size // 3), colour, font, size, 800)


def _wave(texture: Image, row: int, height: int, count: int, colour: Colour, thickness: int) -> None:
    x = np.arange(0, TEXTURE_WIDTH + 1, 4)
    line = np.column_stack([x, row + height * np.sin(2 * np.pi * count * x / TEXTURE_WIDTH)])
    cv2.polylines(texture, [line.astype(np.int32)], False, colour, thickness, cv2.LINE_AA)


def _turned(profile: Profile, texture: Image) -> Surface:
    """The surface that a line of (radius, height), from the top down, sweeps round the upright axis."""
    radius, height = np.array(profile).T[:, :, None]
    turn = np.linspace(-np.pi, np.pi, 29)
    return Surface(np.dstack([radius * np.sin(turn), height + 0 * turn, radius * np.cos(turn)]), texture)


def _wall(radius: float, top: float, bottom: float) -> Profile:
    return [(radius, height) for height in np.linspace(top, bottom, 6)]


def _box(size: tuple[float, float, float], sides: Sequence[Image], top: Image) -> list[Surface]:
    across, down = np.meshgrid(np.linspace(-0.5, 0.5, 5), np.linspace(0.5, -0.5, 5))
    out = np.full_like(across, 0.5)
    faces = [(across, down, out), (out, down, -across), (-across, down, -out), (-out, down, across)]
    faces.append((across, out, -down))
    return [
        Surface(np.dstack(face) * size, picture) for face, picture in zip(faces, [*sides, top], strict=True)
    ]


def _mug() -> list[Surface]:
    glaze = _plain(TEAL)
    for row, column in product(range(4), range(11)):
        centre = (round(51.2 * (column + row % 2 / 2)), 44 + 56 * row)
        colour = YELLOW if (row + column % 10) % 3 == 0 else CREAM
        cv2.ellipse(glaze, centre, (11, 16), 0, 0, 360, colour, -1, cv2.LINE_AA)
    along, around = np.meshgrid(np.linspace(1.6, -1.6, 11), np.linspace(0, 2 * np.pi, 9), indexing="ij")
    reach = 0.165 + 0.035 * np.sin(around)
    handle = np.dstack([0.27 + reach * np.cos(along), reach * np.sin(along), 0.04 * np.cos(around)])
    return [
        _turned(_wall(0.27, 0.28, -0.28), glaze),
        _turned([(0.245, 0.19), (0.245, 0.27), (0.255, 0.285), (0.27, 0.28)], _plain(CREAM)),
        _turned([(0, 0.19), (0.12, 0.19), (0.245, 0.19)], _plain(COFFEE)),
        Surface(handle, _plain(TEAL)),
    ]


def _can() -> list[Surface]:
    label = _plain(RED)
    _wave(label, 186, 14, 3, CREAM, 16)
    _wave(label, 212, 14, 3, YELLOW, 7)
    _print(label, "FIZZ", (256, 92), 58, CREAM)
    for x, y, radius in (
        (40, 60, 20),
        (92, 112, 14),
        (130, 48, 9),
        (400, 110, 11),
        (456, 74, 27),
        (20, 128, 8),
    ):
        cv2.circle(label, (x, y), radius, YELLOW, 4, cv2.LINE_AA)
    lid = [(0, 0.38), (0.16, 0.38), (0.175, 0.405), (0.19, 0.40), (0.225, 0.35)]
    foot = [(0.225, -0.36), (0.19, -0.40)]
    return [
        _turned(_wall(0.225, 0.35, -0.36), label),
        _turned(lid, _plain(STEEL)),
        _turned(foot, _plain(STEEL)),
    ]


def _carton() -> list[Surface]:
    front, side = _plain(ORANGE, 320, 200), _plain(GREEN, 320, 140)
    _print(front, "JUICE", (100, 52), 52, CREAM)
    cv2.rectangle(front, (0, 280), (200, 320), GREEN, -1)
    cv2.circle(front, (100, 180), 74, CREAM, -1, cv2.LINE_AA)
    for start in range(0, 360, 45):
        cv2.ellipse(front, (100, 180), (64, 64), start, 4, 41, YELLOW, -1, cv2.LINE_AA)
    cv2.circle(side, (70, 70), 40, ORANGE, -1, cv2.LINE_AA)
    for line, row in enumerate(range(146, 290, 26)):
        cv2.line(side, (22, row), (118 - 22 * (line % 3), row), CREAM, 8, cv2.LINE_AA)
    return _box((0.46, 0.76, 0.32), [front, side] * 2, _plain(ORANGE))


def _cube() -> list[Surface]:
    random = np.random.default_rng(3)
    faces = [_plain(INK, 240, 240) for _ in range(5)]
    for face, x, y in product(faces, (0, 80, 160), (0, 80, 160)):
        colour = (RED, YELLOW, GREEN, BLUE, CREAM, ORANGE)[random.integers(6)]
        cv2.rectangle(face, (x + 7, y + 7), (x + 73, y + 73), colour, -1)
    return _box((0.54, 0.54, 0.54), faces[:4], faces[4])


def _bottle() -> list[Surface]:
    label = _plain(NAVY)
    _print(label, "INK", (256, 128), 84, CREAM)
    for x in (*range(8, 150, 28), *range(372, 512, 28)):
        cv2.line(label, (x, 50), (x + 16, 206), BLUE, 9, cv2.LINE_AA)
    for row in (18, 238):
        _wave(label, row, 0, 0, YELLOW, 10)
    shoulder = [(0.075, 0.34), (0.08, 0.26), (0.13, 0.19), (0.195, 0.13), (0.215, 0.05)]
    return [
        _turned([(0, 0.45), (0.085, 0.45), (0.095, 0.435), (0.095, 0.34)], _plain(YELLOW)),
        _turned(shoulder, _plain(BLUE)),
        _turned(_wall(0.215, 0.05, -0.42), label),
    ]


def _vase() -> list[Surface]:
    glaze = _plain(PURPLE)
    for row, count, colour in ((40, 6, CREAM), (112, 5, (200, 150, 240)), (146, 7, CREAM), (200, 4, INK)):
        _wave(glaze, row, 9, count, colour, 7)
    heights = np.linspace(0.41, -0.41, 15)
    profile = [(0.2 - 0.095 * np.sin(7.2 * height + 0.1), height) for height in heights]
    return [_turned(profile, glaze), _turned([(0, 0.41), profile[0]], _plain(INK))]


_MAKERS: dict[str, Callable[[], list[Surface]]] = {
    "mug": _mug,
    "can": _can,
    "carton": _carton,
    "cube": _cube,
    "bottle": _bottle,
    "vase": _vase,
}
NAMES = tuple(_MAKERS)


@cache
def mesh_of(name: str) -> Mesh:
    return Mesh(_MAKERS[name]())
