"""What the classifiers of sets have in common: their checks on input, and naming or rejecting a set."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from rtrecog.arrays import Floats
from rtrecog.subspace.bases import without_zeros

type Sets = Iterable[ArrayLike]
"""Each set is (views, features). The number of views may differ from set to set."""


# scikit-learn reads the parameters from the generated __init__, and brings its own repr.
@dataclass(kw_only=True, repr=False, eq=False)
class SetClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier whose sample is a set of views. Subclasses give `_fit` and `_scores`."""

    threshold: float | None = None
    unknown_label: Any = None

    def fit(self, X: Sets, y: ArrayLike) -> Self:
        """Learn one class per label, pooling the sets that share it."""
        sets, labels = checked_sets(X), column_or_1d(y, warn=True)
        if len(sets) != len(labels):
            raise ValueError(f"There are {len(sets)} sets but {len(labels)} labels: give one label per set.")
        if np.any(labels != labels):
            raise ValueError("A label is NaN: give every set a label.")
        classes, owners = np.unique(labels, return_inverse=True)
        self._fit([np.vstack([sets[i] for i in np.flatnonzero(owners == c)]) for c in range(len(classes))])
        self.classes_, self.n_features_in_ = classes, sets[0].shape[1]
        return self

    def decision_function(self, X: Sets) -> Floats:
        """(sets, classes), in the order of `classes_`, even for one class or two. Higher is nearer."""
        return np.array([self._scores(views) for views in self._queries(X)])

    def predict(self, X: Sets) -> NDArray[Any]:
        """The nearest class of each set, or `unknown_label` where its score is below `threshold`."""
        scores = self.decision_function(X)
        labels: NDArray[Any] = self.classes_[scores.argmax(axis=1)]
        if self.threshold is None:
            return labels
        if np.isnan(self.threshold):
            raise ValueError("threshold is NaN: give a number, or None to reject nothing.")
        return np.where(scores.max(axis=1) >= self.threshold, *self._with_rejection(labels))

    def _with_rejection(self, labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The labels and the label for a rejected set, in types that can share an array."""
        textual = isinstance(labels[0], str)
        unknown = self.unknown_label if self.unknown_label is not None else "unknown" if textual else -1
        if unknown in self.classes_.tolist():
            raise ValueError(
                f"{unknown!r} is a class, so it cannot mark rejection: set another unknown_label."
            )
        return labels if textual == isinstance(unknown, str) else labels.astype(object), np.array([unknown])

    def _queries(self, X: Sets) -> list[Floats]:
        check_is_fitted(self)
        return checked_sets(X, self.n_features_in_)

    def _fit(self, classes: list[Floats]) -> None:
        raise NotImplementedError

    def _scores(self, views: Floats) -> Floats:
        raise NotImplementedError


def checked_sets(X: Sets, features: int | None = None) -> list[Floats]:
    """The sets as float64 arrays of one width, without their zero vectors."""
    sets = [_checked_set(views, index) for index, views in enumerate(X)]
    if not sets:
        raise ValueError("There are no sets: give a list of arrays, each (views, features).")
    features = features or sets[0].shape[1]
    for index, views in enumerate(sets):
        if views.shape[1] != features:
            raise ValueError(
                f"Set {index} has {views.shape[1]} features per view, but {features} are expected."
            )
    return sets


def _checked_set(views: ArrayLike, index: int) -> Floats:
    array = np.asarray(views)
    if not array.size:
        raise ValueError(f"Set {index} is empty: a set needs at least one view.")
    if array.ndim != 2:
        raise ValueError(f"Set {index} has shape {array.shape}: give a list of sets, each (views, features).")
    array = check_array(array, dtype=np.float64, ensure_all_finite=False)
    if not np.isfinite(array).all():
        raise ValueError(f"Set {index} contains NaN or infinity: remove or repair those views.")
    if not array.any():
        raise ValueError(f"Set {index} holds only zero vectors, which span no subspace.")
    return without_zeros(array)


def check_dimension(name: str, value: object, most: int | None = None, limit: str = "") -> None:
    """`value` must be None, or a whole number from 1 to `most`, which `limit` describes."""
    if value is None:
        return
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, or None; it is {value!r}.")
    if most is not None and int(value) > most:
        raise ValueError(f"{name}={value} is impossible: it can be at most {limit}, which is {most}.")
