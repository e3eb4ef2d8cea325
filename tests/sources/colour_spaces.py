"""Photos in other colour spaces, and ICC profiles for them, worked out from the spaces' definitions."""

import struct

import numpy as np
from PIL import Image

D65, D50 = np.array([0.95046, 1, 1.08906]), np.array([0.9642, 1, 0.8249])
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
TO_D50 = np.linalg.inv(BRADFORD) @ np.diag(BRADFORD @ D50 / (BRADFORD @ D65)) @ BRADFORD
LEVELS = np.linspace(0, 1, 256)


def srgb_light(levels):
    return np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)


def space(primaries, light):
    """The matrix from light to XYZ, and the light of each level."""
    columns = np.array([[x, y, 1 - x - y] for x, y in primaries]).T
    return columns * np.linalg.solve(columns, D65), light


SRGB = space([(0.64, 0.33), (0.3, 0.6), (0.15, 0.06)], srgb_light(LEVELS))
P3 = space([(0.68, 0.32), (0.265, 0.69), (0.15, 0.06)], srgb_light(LEVELS))
ADOBE = space([(0.64, 0.33), (0.21, 0.71), (0.15, 0.06)], LEVELS**2.2)


def seen_in(space, photo):
    light = SRGB[1][np.asarray(photo)] @ (np.linalg.inv(space[0]) @ SRGB[0]).T
    return Image.fromarray(np.interp(light, space[1], np.arange(256)).round().astype(np.uint8))


def profile(space):
    curve = b"curv" + struct.pack(">II", 0, 256) + _words(space[1])
    tags = {f"{c}XYZ": _xyz(column) for c, column in zip("rgb", (TO_D50 @ space[0]).T, strict=True)}
    return _profile(b"mntrRGB XYZ ", tags | {f"{c}TRC": curve for c in "rgb"})


def inked(photo):
    """For a press whose inks spread a great deal, and which uses no black."""
    inks = (255 * (1 - np.cbrt(SRGB[1][np.asarray(photo)]))).round().astype(np.uint8)
    return Image.frombytes("CMYK", photo.size, np.dstack([inks, inks[..., 0] * 0]).tobytes())


def press_profile():
    inks = np.indices((2,) * 4).reshape(4, -1).T
    xyz = (1 - inks[:, :3]) * (1 - inks[:, 3:]) @ (TO_D50 @ SRGB[0]).T
    head = b"mft2" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + _fixed(np.eye(3)) + struct.pack(">HH", 256, 2)
    table = head + _words(1 - (1 - LEVELS) ** 3) * 4 + _words(xyz / 2) + _words([0, 1] * 3)
    return _profile(b"prtrCMYKXYZ ", {"A2B0": table})


def _profile(kind, tags):
    tags, index, data = tags | {"wtpt": _xyz(D50)}, b"", b""
    start = 132 + 12 * len(tags)
    for name, tag in tags.items():
        index += name.encode() + struct.pack(">II", start + len(data), len(tag))
        data += tag
    head = struct.pack(">I4xI", start + len(data), 0x02100000) + kind + bytes(12) + b"acsp" + bytes(28)
    return (head + _fixed(D50)).ljust(128, b"\0") + struct.pack(">I", len(tags)) + index + data


def _xyz(colour):
    return b"XYZ " + bytes(4) + _fixed(colour)


def _fixed(numbers):
    return np.round(np.multiply(numbers, 65536)).astype(">i4").tobytes()


def _words(numbers):
    return np.round(np.multiply(numbers, 65535)).astype(">u2").tobytes()
