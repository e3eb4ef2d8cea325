"""Plain facts about the enrolled views. They can count against a match, and never for one."""

from dataclasses import dataclass

import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.features.pooling import TINT_BINS
from rtrecog.outlining.foreground import NOISE
from rtrecog.outlining.masks import elongation
from rtrecog.outlining.photos import border_colour

SHAPE_LEEWAY = 0.12
# How many times as common a colour may be in a view as in its object, and the share that may exceed that.
COLOUR_LEEWAY, FOREIGN_COLOURS = 4, 0.4
VIVID = np.maximum.outer(abs(TINT_BINS), abs(TINT_BINS)).ravel() > 0.15  # any object may look grey


@dataclass(frozen=True, eq=False)
class Looks:
    elongations: Floats
    """(objects, 2): the least and the most that each object's enrolled outlines have."""
    palettes: Floats
    """(objects, colours): each colour's share in the object's views, over all their variations."""
    backdrops: Floats
    """(any, 3): the colours of the enrolled scenes' borders."""

    def shape_fit(self, outline: Mask) -> Floats:
        """(objects,): 1, or less for an object that was never seen so squat or so slender.

        Features see little in a plain thing but its colour, and an exact outline can object to that.
        """
        least, most = self.elongations.T
        beyond = np.maximum(least - (own := elongation(outline)), own - most) - SHAPE_LEEWAY
        return np.asarray(np.exp(-3 * beyond.clip(0, 1.5 * SHAPE_LEEWAY)), np.float32)

    def colour_fit(self, index: int, colours: Floats, clipped: float) -> float:
        """1, or less if much of a view has colours that the object has in no light.

        The space forgives colour, so that a yellow book with bold print would pass for a blue can.
        """
        if not self.palettes.size:
            return 1.0
        foreign = (colours - COLOUR_LEEWAY * self.palettes[index]).clip(0)[VIVID].sum() * (1 - clipped)
        return float(np.exp(-4 * max(0, foreign - FOREIGN_COLOURS)))

    def has_backdrop(self, photo: Image) -> bool:
        """Whether its border has the colour, and so the light, of an enrolled scene's."""
        return bool((np.abs(self.backdrops - border_colour(photo)).max(axis=1) < NOISE / 2).any())
