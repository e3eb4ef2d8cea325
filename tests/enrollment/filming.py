"""Footage for the enrollment tests, with its true masks."""

from functools import cache

import cv2
import numpy as np

from rtrecog.demo.render import Bench, Pose
from rtrecog.enrollment.session import Session
from rtrecog.features.describer import load_describer
from rtrecog.model.variations import clutter
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame

FPS = 10
BENCH = Bench(320, 240)
SKINS = {"light": (170, 190, 230), "tan": (95, 135, 185), "dark": (45, 60, 95)}


@cache
def network():
    return load_describer(Settings().features)


def frames(images):
    return [Frame(image, number, number / FPS) for number, image in enumerate(images)]


@cache
def standing(name, angle=0, **pose):
    return BENCH.frame(Pose(name, angle, **pose))


def empty(seconds=3.2):
    return [BENCH.frame()] * round(seconds * FPS)


def turning(name, angles, **pose):
    return [standing(name, round(angle) % 360, **pose) for angle in angles]


def with_arm(image, hand, skin=SKINS["tan"]):
    """A shaded arm from the lower right corner to `hand`."""
    image = image.copy()
    for width, shade in (34, 0.7), (26, 0.85), (14, 1.0):
        cv2.line(image, (250, 260), hand, [shade * level for level in skin], width, cv2.LINE_AA)
    return image


def person(number, skin):
    """Someone who sways before the camera, in a checked shirt."""
    image, x = BENCH.frame(), 160 + round(7 * np.sin(number / 2))
    cv2.ellipse(image, (x, 240), (90, 140), 0, 0, 360, (90, 60, 40), -1)
    for offset in range(-45, 50, 18):
        cv2.line(image, (x + offset, 125), (x + offset, 240), (140, 110, 80), 4)
    cv2.ellipse(image, (x, 62), (30, 40), 0, 0, 360, skin, -1)
    return image


def holding(name, number, skin):
    pose = Pose(name, 8 * number % 360, 0.5 + 0.02 * np.sin(number / 3), 0.5 + 0.03 * np.sin(number / 2))
    image = with_arm(person(number, skin), (170, 150), skin)
    return cv2.copyTo(BENCH.frame(pose), BENCH.mask(pose), image)


def with_platter(angle, name=None):
    """A platter with coloured sectors, and perhaps an object that turns with it."""
    image = BENCH.frame()
    for sector, colour in enumerate([(200, 40, 160), (30, 30, 30), (200, 200, 20)] * 2):
        cv2.ellipse(image, (160, 176), (95, 30), 0, 60 * sector - angle, 60 * sector + 60 - angle, colour, -1)
    pose = name and Pose(name, angle % 360)
    return cv2.copyTo(BENCH.frame(pose), BENCH.mask(pose), image) if pose else image


def share_coloured(views, colour, tolerance=12):
    """The share of the views' masked pixels that have this colour."""
    pixels = np.concatenate([view.image[view.mask > 0] for view in views]).astype(int)
    return np.mean(np.abs(pixels - colour).max(axis=1) < tolerance)


def area_ratio(views, name):
    """The masks' mean area over the true one's."""
    true = np.mean([np.count_nonzero(BENCH.mask(Pose(name, angle))) for angle in range(0, 360, 40)])
    return np.mean([np.count_nonzero(view.mask) for view in views]) / true


def guided(images, **enrollment):
    """The session, and what it said of each frame until it was done."""
    session, said = Session(Settings(enrollment=enrollment), network()), []
    for frame in frames(images):
        said.append(session.feed(frame))
        if said[-1].done:
            break
    return session, said


@cache
def room(seed, width=320):
    """Clutter. It is cached, so do not draw on it."""
    rng = np.random.default_rng(seed)
    return np.hstack([clutter(240, rng, 45) for _ in range(-(-width // 240))])[:, :width].copy()


def in_room(pose, seed=0):
    return cv2.copyTo(BENCH.frame(pose), BENCH.mask(pose), room(seed).copy())


def circling(name, count):
    """A camera goes round a still object, so the clutter behind it slides past. Gives frames and poses."""
    poses = [
        Pose(name, 6 * n % 360, 0.5 + 0.04 * np.sin(n / 5), 0.52 + 0.02 * np.cos(n / 7), 0.5)
        for n in range(count)
    ]
    behind = (np.roll(room(3, 960), -8 * number, axis=1)[:, :320].copy() for number in range(count))
    return [cv2.copyTo(BENCH.frame(p), BENCH.mask(p), b) for p, b in zip(poses, behind, strict=True)], poses
