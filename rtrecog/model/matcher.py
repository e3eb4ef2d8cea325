"""The references of the enrolled objects and of their rivals, and the scale of their energies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rtrecog.arrays import Floats, spread
from rtrecog.settings.recognition import MatchingSettings
from rtrecog.subspace.references import References, fit_references
from rtrecog.subspace.window import SlidingWindow

SIGMA2 = 2.0  # whitened views have length 1, so one bandwidth suits every gallery
COMMON_SHARE = 0.33  # far more than the paper removes: what is left is what a look-alike stranger lacks
RIVAL_VIEWS = 32  # negatives to a reference
USUAL_OBJECTS = 200
# The power of the enrolled views' own energy by which that of new views and of strangers falls.
SCALING = 0.3
CROWDED = 0.19  # that own energy, in a gallery full of look-alikes


@dataclass(frozen=True, eq=False)
class Matcher:
    """The classes are the objects, then the things that must never be named, then groups of negatives."""

    references: References
    settings: MatchingSettings
    scale: float
    """What energies are divided by, since they fall as a gallery grows."""

    @property
    def share_at_home(self) -> float:
        """What counts of an energy where the backdrop is the enrolled one.

        Nothing then excuses a poor match, and a small gallery has no rivals that would take a look-alike.
        """
        return float(min(1, (CROWDED**SCALING / self.scale) ** (1 / SCALING - 1)))

    def energies(self, vectors: Floats) -> Floats:
        """(classes,): of a set of whitened views."""
        dimensions = self.settings.input_dim, self.settings.n_angles
        return self.references.subspace_energies(vectors, *dimensions) / self.scale

    def window(self, size: int) -> SlidingWindow:
        return SlidingWindow(self.references, size, self.settings.input_dim, self.settings.n_angles)

    def energies_of(self, window: SlidingWindow) -> Floats:
        return window.subspace_energies() / self.scale


def fit_matcher(
    objects: Sequence[Floats], unwanted: Sequence[Floats], negatives: Floats, settings: MatchingSettings
) -> Matcher:
    """Each object and each unwanted thing is (views, d), whitened."""
    rivals = np.array_split(negatives, -(-len(negatives) // RIVAL_VIEWS))
    options = settings.model_dump(exclude={"input_dim", "n_angles"})
    options["sigma2"] = settings.sigma2 or SIGMA2
    references = fit_references([*objects, *unwanted, *rivals], common_share=COMMON_SHARE, **options)
    own = [references.energies(objects[i])[:, i].mean() for i in spread(range(len(objects)), USUAL_OBJECTS)]
    return Matcher(references, settings, max(float(np.median(own or [1])), 1e-6) ** SCALING)
