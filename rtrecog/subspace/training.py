"""From each class's views to its reference subspace, for the four mutual subspace methods."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.subspace.bases import Dimension, basis_weights, principal_axes
from rtrecog.subspace.kernels import Kernel, landmark_axes
from rtrecog.threads import in_parallel

CLASS = Dimension(most=20, floor=1e-4)
REFERENCE = Dimension(most=20, floor=1e-3)
REFERENCE_BUDGET = 6000
"""Every frame meets every reference axis, so the classes of a large gallery share this many."""
FEWEST_AXES = 6
COMMON_SHARE = 0.05
"""The share of the sum subspace that is taken to be common to the classes, and removed."""
CONDENSED = 64


class Subspaces(NamedTuple):
    projection: Floats | None
    """(inputs, p): onto the difference subspace, if the method has one."""
    bases: list[Floats]
    """Per class, (rank, p); (rank, inputs) without a projection."""


@dataclass(frozen=True)
class Plan:
    """The dimensions to train with."""

    constrained: bool
    own: Dimension
    """Of each class's subspace before the projection."""
    reference: Dimension
    difference_dim: int | None
    common_share: float
    weights: Sequence[float]
    """Of each class's basis in the sum subspace."""

    @classmethod
    def of(
        cls,
        weights: Sequence[float],
        constrained: bool,
        class_dim: int | None,
        difference_dim: int | None,
        reference_dim: int | None,
        common_share: float,
    ) -> Plan:
        affordable = Dimension(affordable_axes(len(weights)), REFERENCE.floor)
        reference = Dimension(reference_dim) if reference_dim else affordable
        own = Dimension(class_dim) if class_dim else Dimension(max(CLASS.most, reference.most), CLASS.floor)
        return cls(constrained, own, reference, difference_dim, common_share, weights)

    def weighted(self, bases: Iterable[Floats]) -> list[Floats]:
        return [weight * basis for weight, basis in zip(self.weights, bases, strict=True)]

    def difference(self, sum_axes: Floats) -> Floats:
        """Those of the sum subspace's axes, which come strongest first, that the classes share least."""
        if len(self.weights) == 1:
            return sum_axes
        rank = len(sum_axes)
        return sum_axes[-(self.difference_dim or rank - int(np.ceil(self.common_share * (rank - 1)))) :]

    def references(self, classes: list[Floats], projection: Floats | None = None) -> Subspaces:
        """PCA of each class's views, projected if there is a projection."""
        projected = (views if projection is None else views @ projection for views in classes)
        return Subspaces(projection, [principal_axes(views, self.reference)[1] for views in projected])


def affordable_axes(classes: int) -> int:
    return min(REFERENCE.most, max(FEWEST_AXES, REFERENCE_BUDGET // classes))


def train_linear(classes: list[Floats], plan: Plan) -> Subspaces:
    """MSM and CMSM (section 2). The principal axes of all the class bases are the eigenvectors of G."""
    if not plan.constrained:
        return plan.references(classes)
    bases = np.concatenate(plan.weighted(principal_axes(views, plan.own)[1] for views in classes))
    _, sum_axes = principal_axes(bases, Dimension(len(bases)))
    return plan.references(classes, plan.difference(sum_axes).T.astype(classes[0].dtype))


def train_exact(classes: list[Floats], kernel: Kernel, plan: Plan) -> Subspaces:
    """KMSM and KCMSM (section 3), as weights on the kernel against every training view."""
    edges = np.cumsum([0, *map(len, classes)])
    spans = [slice(start, stop) for start, stop in pairwise(edges)]
    gram = kernel(kernel.anchors)
    dimension = plan.own if plan.constrained else plan.reference
    weights = [basis_weights(gram[span, span], dimension) for span in spans]
    if not plan.constrained:
        margins = [(span.start, len(gram) - span.stop) for span in spans]
        return Subspaces(None, [np.pad(a, ((0, 0), m)) for a, m in zip(weights, margins, strict=True)])

    # Each class's weights touch only its own views, so the products go block by block.
    weights = plan.weighted(weights)
    on_bases = np.hstack([gram[:, span] @ a.T for a, span in zip(weights, spans, strict=True)])  # equation 5
    between = np.vstack([a @ on_bases[span] for a, span in zip(weights, spans, strict=True)])  # equation 11
    difference = plan.difference(basis_weights(between, Dimension(len(between)))).T.copy()
    per_class = np.split(difference, np.cumsum([len(a) for a in weights])[:-1])
    projection = np.vstack([a.T @ b for a, b in zip(weights, per_class, strict=True)])  # equation 13
    return Subspaces(projection, plan.references([on_bases[span] for span in spans], difference).bases)


def train_on_landmarks(classes: list[Floats], kernel: Kernel, plan: Plan) -> Subspaces:
    """KMSM and KCMSM as the linear methods in the span of the mapped landmarks, at a cost linear in size."""
    axes = landmark_axes(kernel).astype(kernel.anchors.dtype)
    rows = max(CONDENSED, 2 * plan.own.most, 2 * plan.reference.most)
    mapped = in_parallel(lambda views: _condensed(kernel(views) @ axes, rows), classes)
    projection, bases = train_linear(list(mapped), plan)
    if projection is None:
        return Subspaces(None, [basis.astype(axes.dtype) @ axes.T for basis in bases])
    return Subspaces(axes @ projection, bases)


def _condensed(views: Floats, rows: int) -> Floats:
    """At most `rows` vectors with nearly the same second moments as `views`, which is all that PCA reads."""
    if len(views) <= rows:
        return views
    values, axes = principal_axes(views, Dimension(rows))
    return np.asarray(np.sqrt(values)[:, None] * axes, views.dtype)
