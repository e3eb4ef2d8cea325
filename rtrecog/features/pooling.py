"""From a picture's feature maps to its cells, and to vectors for places in it."""

from abc import ABC, abstractmethod
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import Literal, get_args

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers, Mask, unit
from rtrecog.features.cells import STRIDE, Cells
from rtrecog.features.crops import Crop
from rtrecog.features.roots import square_root

Aspect = Literal["all", "kind", "colour"]

SPREAD = 0.25  # of a box's sides: the σ of the bell that stands in for an unknown mask
WEIGHT_STRIDE = 4
MOMENT_CHANNELS = 48  # the moments of more would be longer than all the rest
# Beside 1 for the map at stride 16.
FINER_MAP_SHARE, LAYOUT_SHARE, COLOUR_SHARE, LAST_MAP_SHARE = 0.7, 0.8, 0.4, 2.0
MIDRIFF = 0.1  # of the picture's height: over which the upper part gives way to the lower
TINT_BINS = np.linspace(-0.6, 0.6, 11, dtype=np.float32)
PAPER_SIDE = 15


class Survey(ABC):
    """One picture, analysed once, from which any place in it can be described."""

    def __init__(self, image: Image, maps: list[Floats]) -> None:
        self.image, self.maps = image, maps

    def cells(self) -> Cells:
        shape = self.image.shape[0] // STRIDE, self.image.shape[1] // STRIDE
        return Cells.of(self.maps[:3], shape) if len(self.maps) > 1 else Cells.of_plain(self.maps[0], shape)

    def features(self, crop: Crop) -> Floats:
        """Of the crop that was surveyed, by its mask, which may miss a part, and by its box alike."""
        return unit(self.vector(crop.mask) + self.vector(crop.box))

    def aspects(self) -> dict[Aspect, slice]:
        """The parts of a vector that mean something on their own."""
        return {"all": slice(0, None)}

    @abstractmethod
    def vector(self, place: Mask | Floats) -> Floats:
        """The features of what lies under a mask, or in a box (x, y, width, height): unit length."""


class MapSurvey(Survey):
    """The last map tells what kind of thing it is. Colour, which early features occur together, and
    which lie above which, tell one such thing from another."""

    def vector(self, place: Mask | Floats) -> Floats:
        return unit(np.concatenate(list(self._parts(place).values())))

    def aspects(self) -> dict[Aspect, slice]:
        parts = self._parts(self.image[..., 0])
        edges = pairwise(accumulate(map(len, parts.values()), initial=0))
        spans = {name: slice(*span) for name, span in zip(parts, edges, strict=True)}
        return super().aspects() | {aspect: spans[aspect] for aspect in get_args(Aspect) if aspect in spans}

    def _parts(self, place: Mask | Floats) -> dict[str, Floats]:
        weights = self._weights(place)
        *finer, coarser = (_root_moments(cells[:MOMENT_CHANNELS], weights) for cells in self.maps[:2])
        parts = {
            "texture": np.concatenate([coarser, *(FINER_MAP_SHARE * part for part in finer)]),
            "colour": COLOUR_SHARE * _tint_histogram(self._tints, weights),
        }
        if len(self.maps) > 3:
            parts["layout"] = LAYOUT_SHARE * _layout(self.maps[:3], weights)
            parts["kind"] = LAST_MAP_SHARE * _root_mean(self.maps[3], weights)
        return parts

    @cached_property
    def _tints(self) -> Floats:
        return _tint_shares(_resized(self.image, self._grid))

    @property
    def _grid(self) -> tuple[int, int]:
        return self.image.shape[0] // WEIGHT_STRIDE, self.image.shape[1] // WEIGHT_STRIDE

    def _weights(self, place: Mask | Floats) -> Floats:
        grid = self._grid
        if place.ndim == 2:
            return _resized(place, grid).astype(np.float32) + 0.5
        centre, spread = (place[:2] + place[2:] / 2) / WEIGHT_STRIDE, place[2:] * SPREAD / WEIGHT_STRIDE
        return np.outer(_bells(centre[1], spread[1], grid[0]), _bells(centre[0], spread[0], grid[1]))


class PixelSurvey(Survey):
    """The KCMSM paper's features: the object's square at 15×15, in grey."""

    def vector(self, place: Mask | Floats) -> Floats:
        x, y, width, height = place.tolist() if place.ndim == 1 else cv2.boundingRect(place)
        side, grey = int(max(width, height, 1)), cv2.cvtColor(self.image, cv2.COLOR_BGR2GRAY)
        square = cv2.getRectSubPix(grey, (side, side), (x + width / 2, y + height / 2))
        return unit(_resized(square, (PAPER_SIDE, PAPER_SIDE)).ravel().astype(np.float32))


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
    flat = cells.reshape(len(cells), -1)
    moments = (flat * _resized(weights, cells.shape[1:]).ravel()) @ flat.T
    return unit(square_root(moments)[_pairs(len(cells))])


def _root_mean(cells: Floats, weights: Floats) -> Floats:
    mean = cells.reshape(len(cells), -1) @ _resized(weights, cells.shape[1:]).ravel()
    return unit(np.sign(mean) * np.sqrt(np.abs(mean)))


def _layout(maps: list[Floats], weights: Floats) -> Floats:
    """How the lower part differs from the upper, which outlasts a turn about the upright axis."""
    heights = np.linspace(0, 1, len(weights), dtype=np.float32)
    middle = weights.sum(axis=1) @ heights / weights.sum()
    signed = weights * np.tanh((heights - middle) / MIDRIFF)[:, None]
    sums = [
        cells.reshape(len(cells), -1) @ _resized(signed, cells.shape[1:]).ravel() / cells[0].size
        for cells in maps
    ]
    return unit(np.concatenate(sums))


def _tint_shares(image: Image) -> Floats:
    """(2, bins, pixels): the colours without their brightness, on a red–green and a blue–yellow axis."""
    blue, green, red = image.reshape(-1, 3).T + np.float32(8)
    tints = np.stack([red - green, blue - (red + green) / 2]) / (blue + green + red)
    tints = (np.sign(tints) * np.abs(tints) ** 0.75).clip(TINT_BINS[0], TINT_BINS[-1])
    gaps = np.abs(tints[:, None] - TINT_BINS[:, None])
    return np.asarray(np.maximum(0, 1 - gaps / (TINT_BINS[1] - TINT_BINS[0])))


def _tint_histogram(shares: Floats, weights: Floats) -> Floats:
    return unit(np.sqrt((shares[0] * weights.ravel()) @ shares[1].T).ravel())
