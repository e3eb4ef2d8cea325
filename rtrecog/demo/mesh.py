"""Textured triangle meshes, and how to draw one."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers, Mask

TEXTURE_HEIGHT, TEXTURE_WIDTH = 256, 512
_LIGHT = np.array([-0.45, 0.55, 0.70])
_HIGHLIGHT = np.array([-0.25, 0.30, 0.92])
_CAMERA_DISTANCE = 4.0
_SUBPIXEL_BITS = 4


class Surface(NamedTuple):
    """A (rows, columns, 3) grid of points with a picture stretched over it.

    Seen from outside, rows run down and columns run right. x is right, y is up, z is towards the camera.
    """

    points: Floats
    texture: Image


class Mesh:
    """Surfaces joined into one object that fits a sphere of diameter 1 round the origin."""

    def __init__(self, surfaces: Sequence[Surface]) -> None:
        grids = [surface.points for surface in surfaces]
        starts = np.cumsum([0, *(grid.size // 3 for grid in grids)])
        self.points = np.concatenate([grid.reshape(-1, 3) for grid in grids])
        self.normals = np.concatenate([_normals(grid) for grid in grids])
        self.texels = np.concatenate([_texels(grid, index) for index, grid in enumerate(grids)])
        self.triangles = np.concatenate(
            [_triangles(grid) + starts[index] for index, grid in enumerate(grids)]
        )
        size = (TEXTURE_WIDTH, TEXTURE_HEIGHT)
        self.atlas = np.vstack([cv2.resize(surface.texture, size) for surface in surfaces])

    def draw(self, angle: float, tilt: float, side: int) -> tuple[Image, Mask]:
        """A square picture of the mesh, turned by `angle` and seen from `tilt` degrees above."""
        rotation = _rotation((tilt, 0, 0)) @ _rotation((0, angle, 0))
        points, normals = self.points @ rotation.T, self.normals @ rotation.T
        pixels = side * (0.5 + points[:, :2] * (1, -1) / (1 - points[:, 2:] / _CAMERA_DISTANCE))
        triangles = _far_to_near(self.triangles, pixels, points[:, 2])
        diffuse = 0.55 + 0.5 * np.clip(normals @ _LIGHT, 0, 1)
        gloss = 45 * np.clip(normals @ _HIGHLIGHT, 0, 1) ** 24
        values, mask = _interpolate(np.column_stack([self.texels, diffuse, gloss]), pixels, triangles, side)
        u, v, light, shine = cv2.split(values)
        colour = cv2.remap(self.atlas, u, v, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        lit = colour * cv2.merge([light] * 3) + cv2.merge([shine] * 3)
        return cv2.convertScaleAbs(lit), mask


def _rotation(degrees: tuple[float, float, float]) -> Floats:
    return cv2.Rodrigues(np.radians(degrees))[0]


def _normals(grid: Floats) -> Floats:
    normals = np.cross(np.gradient(grid, axis=0), np.gradient(grid, axis=1)).reshape(-1, 3)
    return np.asarray(normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12))


def _texels(grid: Floats, index: int) -> Floats:
    """Where each point lies in the atlas. Rows keep their real spacing, so print is not stretched."""
    down = np.cumsum([0, *np.linalg.norm(np.diff(grid[:, 0], axis=0), axis=1)])
    rows = index * TEXTURE_HEIGHT + 3 + down / down[-1] * (TEXTURE_HEIGHT - 7)
    columns = np.linspace(0, TEXTURE_WIDTH - 1, grid.shape[1])
    return np.dstack(np.meshgrid(columns, rows)).reshape(-1, 2)


def _triangles(grid: Floats) -> Integers:
    index = np.arange(grid.size // 3).reshape(grid.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def _far_to_near(triangles: Integers, pixels: Floats, nearness: Floats) -> Integers:
    """The triangles that face the camera, in the order to paint them."""
    corners = pixels[triangles]
    facing = triangles[np.linalg.det(corners[:, 1:] - corners[:, :1]) > 0.05]
    return np.asarray(facing[np.argsort(nearness[facing].sum(axis=1))])


def _interpolate(values: Floats, pixels: Floats, triangles: Integers, side: int) -> tuple[Floats, Mask]:
    """Spread the values at the points over the picture: each triangle is a plane in (x, y)."""
    corners = pixels[triangles]
    owner = np.full((side, side), -1, np.int32)
    for index, polygon in enumerate(np.rint(corners * 2**_SUBPIXEL_BITS).astype(np.int32)):
        cv2.fillConvexPoly(owner, polygon, index, cv2.LINE_8, _SUBPIXEL_BITS)
    at_corners = values[triangles].astype(np.float32)
    planes = np.linalg.solve(np.dstack([corners, np.ones(triangles.shape)]), at_corners).astype(np.float32)
    # A sliver's plane is steep, so its pixels are held to the range of its corners.
    table = (*planes.transpose(1, 0, 2), at_corners.min(axis=1), at_corners.max(axis=1))
    per_x, per_y, offset, low, high = (column.take(owner, axis=0) for column in table)
    steps = np.arange(side, dtype=np.float32)
    spread = per_x * steps.repeat(values.shape[1]).reshape(side, -1) + per_y * steps[:, None, None] + offset
    return np.clip(spread, low, high), (owner >= 0).astype(np.uint8) * 255
