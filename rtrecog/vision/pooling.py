"""From a picture's feature maps to vectors for places in it."""

from functools import cache

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers, Mask, unit

SPREAD = 0.25  # of a box's sides: the σ of the bell that stands in for an unknown mask
WEIGHT_STRIDE = 4
FINER_MAP_SHARE, COLOUR_SHARE = 0.7, 0.4
TINT_BINS = np.linspace(-0.6, 0.6, 11, dtype=np.float32)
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
            weights = _bells(place[None] / WEIGHT_STRIDE, *grid)[0]
        else:
            weights = _resized(place, grid).astype(np.float32) + 0.02
        *finer, coarsest = (_root_moments(cells, _resized(weights, cells.shape[1:])) for cells in self._maps)
        colours = _tint_histogram(_resized(self._image, grid), weights)
        return unit(np.concatenate([coarsest, *(FINER_MAP_SHARE * v for v in finer), COLOUR_SHARE * colours]))

    def sketches(self, boxes: Floats) -> Floats:
        channels, rows, columns = self._maps[-1].shape
        cells = self._maps[-1].reshape(channels, -1)
        weights = _bells(boxes * (columns / self._image.shape[1]), rows, columns).reshape(len(boxes), -1)
        first, second = _pairs(channels)
        return unit(weights @ (cells[first] * cells[second]).T)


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


def _bells(boxes: Floats, rows: int, columns: int) -> Floats:
    """(boxes, rows, columns): Gaussian weights for boxes given in cells."""

    def along(start: Floats, length: Floats, cells: int) -> Floats:
        offsets = np.arange(0.5, cells) - (start + length / 2)[:, None]
        # The floor keeps denormal numbers, which are slow, out of the products.
        exponents = np.maximum(-0.5 * (offsets / np.maximum(SPREAD * length, 0.5)[:, None]) ** 2, -20)
        return np.asarray(np.exp(exponents), np.float32)

    x, y, width, height = boxes.T
    return along(y, height, rows)[:, :, None] * along(x, width, columns)[:, None, :]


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
