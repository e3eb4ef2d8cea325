"""From a picture's feature maps to vectors for places in it."""

from functools import cache

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers, Mask, unit

SPREAD = 0.25  # of a box's sides: the σ of the bell that stands in for an unknown mask
WEIGHT_STRIDE = 4
FINER_MAP_SHARE, COLOUR_SHARE = 0.7, 0.4
TINT_BINS = np.linspace(-0.6, 0.6, 11, dtype=np.float32)
SKETCH_GRID, SKETCH_SPREAD = np.linspace(0.18, 0.82, 4), 0.125  # shares of a box's sides
PAPER_SIDE = 15


class MapSurvey:
    """Second-order pooling: which features occur together on the object, wherever on it they are."""

    def __init__(self, image: Image, maps: list[Floats]) -> None:
        self._image = image
        self._maps = maps

    def vector(self, place: Mask | Floats) -> Floats:
        height, width = self._image.shape[:2]
        grid = (height // WEIGHT_STRIDE, width // WEIGHT_STRIDE)
        if place.ndim == 1:
            centre, spread = (place[:2] + place[2:] / 2) / WEIGHT_STRIDE, place[2:] * SPREAD / WEIGHT_STRIDE
            weights = np.outer(_bells(centre[1], spread[1], grid[0]), _bells(centre[0], spread[0], grid[1]))
        else:
            weights = _resized(place, grid).astype(np.float32) + 0.02
        *finer, coarsest = (_root_moments(cells, _resized(weights, cells.shape[1:])) for cells in self._maps)
        colours = _tint_histogram(_resized(self._image, grid), weights)
        return unit(np.concatenate([coarsest, *(FINER_MAP_SHARE * v for v in finer), COLOUR_SHARE * colours]))

    def sketches(self, boxes: Floats) -> Floats:
        """The coarsest map on a grid over each box, which tells a well-placed box from a part."""
        channels, rows, columns = self._maps[-1].shape
        x, y, width, height = boxes.T[..., None] * (columns / self._image.shape[1])
        down = _bells(y + height * SKETCH_GRID, height * SKETCH_SPREAD, rows)
        across = _bells(x + width * SKETCH_GRID, width * SKETCH_SPREAD, columns)
        by_row = down.reshape(-1, rows) @ self._maps[-1].transpose(1, 2, 0).reshape(rows, -1)
        grid = across[:, None] @ by_row.reshape(len(boxes), -1, columns, channels)
        return unit(grid.reshape(len(boxes), -1))


class PixelSurvey:
    """The KCMSM paper's features: the object's square at 15×15, in grey."""

    def __init__(self, image: Image) -> None:
        self._grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)

    def vector(self, place: Mask | Floats) -> Floats:
        box = place if place.ndim == 1 else np.array(cv2.boundingRect(place), np.float32)
        return np.asarray(self.sketches(box[None])[0])

    def sketches(self, boxes: Floats) -> Floats:
        return unit(np.array([self._thumbnail(*box) for box in boxes.tolist()], np.float32))

    def _thumbnail(self, x: float, y: float, width: float, height: float) -> Image:
        side = int(max(width, height, 1))
        square = cv2.getRectSubPix(self._grey, (side, side), (x + width / 2, y + height / 2))
        return _resized(square, (PAPER_SIDE, PAPER_SIDE)).ravel()


def _resized(picture: Floats, shape: tuple[int, ...]) -> Floats:
    return cv2.resize(picture, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)


@cache
def _pairs(channels: int) -> tuple[Integers, Integers]:
    first, second = np.triu_indices(channels)
    return first, second


def _bells(centres: Floats, spreads: Floats, cells: int) -> Floats:
    """(..., cells): Gaussian weights along one axis of a map, summing to 1. Lengths are in cells."""
    offsets = (np.arange(0.5, cells) - centres[..., None]) / np.maximum(spreads, 0.45)[..., None]
    # The floor keeps denormal numbers, which are slow, out of the products.
    weights = np.exp(np.maximum(-0.5 * offsets**2, -20), dtype=np.float32)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _root_moments(cells: Floats, weights: Floats) -> Floats:
    """The matrix square root of the second moments, which keeps one large patch from drowning the details."""
    cells = cells.reshape(len(cells), -1)
    values, axes = np.linalg.eigh((cells * weights.ravel()) @ cells.T)
    return unit(((axes * np.sqrt(values.clip(0))) @ axes.T)[_pairs(len(cells))])


def _tint_histogram(image: Image, weights: Floats) -> Floats:
    """The colours without their brightness, on a red–green and a blue–yellow axis."""
    blue, green, red = image.reshape(-1, 3).T + np.float32(8)
    tints = np.stack([red - green, blue - (red + green) / 2]) / (blue + green + red)
    tints = (np.sign(tints) * np.abs(tints) ** 0.75).clip(TINT_BINS[0], TINT_BINS[-1])
    shares = np.maximum(0, 1 - np.abs(tints[:, None] - TINT_BINS[:, None]) / (TINT_BINS[1] - TINT_BINS[0]))
    return unit(np.sqrt((shares[0] * weights.ravel()) @ shares[1].T).ravel())
