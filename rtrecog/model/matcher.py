"""The references of the enrolled objects and of their rivals, and the scale of their energies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rtrecog.arrays import Floats, spread
from rtrecog.settings.recognition import MatchingSettings
from rtrecog.subspace.references import References, fit_references
from rtrecog.subspace.window import SlidingWindow
from rtrecog.threads import in_parallel

SIGMA2 = 1.2  # whitened views have length 1, so one bandwidth suits every gallery
COMMON_SHARE = 0.45  # far more than the paper removes: what is left is what a look-alike stranger lacks
UNWANTED_WEIGHT = 0.3  # or what an object shares with such a thing would be removed, and with it the name
RIVAL_VIEWS = 32  # negatives to a reference
USUAL_OBJECTS = 200
# Of the energy that enrolled views keep in their own references:
LARGE = 0.3  # below this the gallery is so large that all energies fall
CROWDED = 0.185  # at this it is full of look-alikes


@dataclass(frozen=True, eq=False)
class Matcher:
    """The classes are the objects, then the things that must never be named, then groups of negatives."""

    references: References
    settings: MatchingSettings
    usual: float
    """The energy that enrolled views keep in their own references."""

    @property
    def scale(self) -> float:
        """What energies are divided by."""
        return float(min(1, self.usual / LARGE) ** 0.5)

    @property
    def share_at_home(self) -> float:
        """What counts of an energy where the backdrop is the enrolled one.

        Nothing then excuses a poor match, and a small gallery has no rivals that would take a look-alike.
        """
        return float(min(1, CROWDED / self.usual) ** 1.3)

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
    weights = [1] * len(objects) + [UNWANTED_WEIGHT] * len(unwanted) + [1] * len(rivals)
    classes = [*objects, *unwanted, *rivals]
    references = fit_references(classes, common_share=COMMON_SHARE, weights=weights, **options)

    def own_energy(index: int) -> float:
        products = references.project(objects[index]) @ references.bases[index].T
        return float(np.vecdot(products, products).mean())

    own = list(in_parallel(own_energy, spread(range(len(objects)), USUAL_OBJECTS)))
    return Matcher(references, settings, max(float(np.median(own or [1])), 1e-6))
