"""The references of the enrolled objects and of their rivals, and the scale of their energies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rtrecog.arrays import Floats, unit
from rtrecog.clusters import groups_of
from rtrecog.settings.recognition import MatchingSettings
from rtrecog.subspace.large import MOST_CLASSES, condensed, joined
from rtrecog.subspace.references import KERNEL_METHODS, References, fit_references
from rtrecog.subspace.window import SlidingWindow

SIGMA2 = 1.2  # whitened views have length 1, so one bandwidth suits every gallery
COMMON_SHARE = 0.45  # far more than the paper removes: what is left is what a look-alike stranger lacks
UNWANTED_WEIGHT = 0.3  # or what an object shares with such a thing would be removed, and with it the name
RIVAL_VIEWS = 32  # negatives to a reference
MANY, CHANCE = 120, 0.15  # classes beyond which a stranger's best match grows by chance, and by what power
# Of the energy that enrolled views keep in their own references:
LARGE = 0.3  # below this the objects share so much that all energies fall
CROWDED = 0.185  # at this an object has many look-alikes


@dataclass(frozen=True, eq=False)
class Matcher:
    """The classes are the objects, then the things that must never be named, then groups of negatives."""

    references: References
    settings: MatchingSettings
    own: Floats
    """(objects,): the energy that each one's enrolled views keep in its reference."""

    @cached_property
    def usual(self) -> float:
        return float(np.median(self.own)) if len(self.own) else 1

    @property
    def scale(self) -> float:
        """What energies are divided by."""
        return float(min(1, self.usual / LARGE) ** 0.5 * max(1, len(self.references) / MANY) ** CHANCE)

    def share_at_home(self, index: int | None = None) -> float:
        """What counts of that object's energy, or a usual one's, where the backdrop is the enrolled one.

        Nothing then excuses a poor match, and a lone object has no rivals that would take a look-alike.
        """
        return float(min(1, CROWDED / (self.usual if index is None else self.own[index])) ** 1.3)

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
    """Each object and each unwanted thing is (views, d), whitened.

    What keeps a look-alike stranger out is that like objects are trained together. So that is how a
    gallery is divided, when it is too large for one training.
    """
    things, rivals = [*objects, *unwanted], np.array_split(negatives, -(-len(negatives) // RIVAL_VIEWS))
    weights = [1] * len(objects) + [UNWANTED_WEIGHT] * len(unwanted)
    middles = unit(np.reshape([views.mean(axis=0) for views in things], (-1, negatives.shape[1])))
    groups = groups_of(middles, MOST_CLASSES if settings.method in KERNEL_METHODS else len(things))
    parts, own = [], np.zeros(len(things))
    for group in groups:
        classes = [things[index] for index in group] + rivals
        classes = condensed(classes) if settings.method in KERNEL_METHODS else classes
        parts.append(part := _fit(classes, [weights[index] for index in group] + [1] * len(rivals), settings))
        own[group] = _own_energies(part, classes)[: len(group)]
    groups[0] = np.append(groups[0], len(things) + np.arange(len(rivals)))  # one group's rivals will do
    references = joined(parts, groups, settings.reference_dim) if len(parts) > 1 else parts[0]
    return Matcher(references, settings, own[: len(objects)].clip(1e-6))


def _fit(classes: Sequence[Floats], weights: Sequence[float], settings: MatchingSettings) -> References:
    options = settings.model_dump(exclude={"input_dim", "n_angles"})
    options["sigma2"] = settings.sigma2 or SIGMA2
    return fit_references(classes, common_share=COMMON_SHARE, weights=weights, **options)


def _own_energies(references: References, classes: Sequence[Floats]) -> list[float]:
    edges = np.cumsum([len(views) for views in classes])[:-1]
    projected = np.split(references.project(np.concatenate(classes)), edges)
    products = (views @ basis.T for views, basis in zip(projected, references.bases, strict=True))
    return [float(np.vecdot(own, own).mean()) for own in products]
