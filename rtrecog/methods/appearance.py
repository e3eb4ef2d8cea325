"""The recognisers of Vicente, Fernández, Reinoso and Payá, "3D object recognition from appearance".

They judge view by view, and average over the set; one picture is a set of one.

Parameters
----------
technique : "pca", "ica" or "ica-images".
n_components : the dimension of each subspace, cut to the rank that the views have. None keeps them all.
classifier : "nearest", "perceptron", "bayes", or any scikit-learn classifier. A set's score for a class is
    then the share of its views that the classifier gives to that class.
random_state : seeds FastICA and the perceptron.
threshold, unknown_label : as for the mutual subspace methods.
"""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Perceptron
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rtrecog.arrays import Floats
from rtrecog.methods.components import Components, Technique, fit_components
from rtrecog.methods.sets import SetClassifier, check_dimension

CLASSIFIERS = ("nearest", "perceptron", "bayes")


def make_classifier(choice: Any, random_state: int | None = 0) -> Any:
    """One of the paper's three `CLASSIFIERS` by name, or a fresh copy of the classifier given."""
    match choice:
        case "nearest":
            return KNeighborsClassifier(n_neighbors=1)
        case "perceptron":
            return make_pipeline(StandardScaler(), Perceptron(random_state=random_state))
        case "bayes":
            return GaussianNB()
        case str():
            raise ValueError(f"classifier must be one of {', '.join(CLASSIFIERS)}; it is {choice!r}.")
    return clone(choice)


@dataclass(kw_only=True, repr=False, eq=False)
class AppearanceMethod(SetClassifier):
    """Projects views onto `subspaces_`, where each class's training views form its entry in `manifolds_`."""

    technique: Technique = "pca"
    n_components: int | None = 20
    classifier: Any = None
    random_state: int | None = 0
    subspaces_: list[Components] = field(init=False)
    manifolds_: list[Floats] = field(init=False)

    def project(self, views: ArrayLike) -> Floats:
        """(n, d) -> (n, components): the coordinates of one set's views, in every subspace side by side."""
        return self._coordinates(self._queries([views])[0])

    def _coordinates(self, views: Floats) -> Floats:
        return np.hstack([subspace.project(views) for subspace in self.subspaces_])

    def _components_of(self, views: Floats) -> Components:
        check_dimension("n_components", self.n_components)
        return fit_components(views, self.technique, self.n_components or len(views), self.random_state)

    def _fit_classifier(self, classes: list[Floats], choice: Any) -> None:
        points = self._coordinates(np.vstack(classes))
        owners = np.repeat(np.arange(len(classes)), [len(views) for views in classes])
        classifier = make_classifier(choice, self.random_state)
        if len(classes) == 1:
            classifier = DummyClassifier()
        elif not points.size:
            raise ValueError("The views do not vary, so there are no components to classify: add more views.")
        with warnings.catch_warnings():
            # One view per object is the paper's own experiment, not a regression problem in disguise.
            warnings.filterwarnings("ignore", "The number of unique classes")
            self.classifier_ = classifier.fit(points, owners)

    def _scores(self, views: Floats) -> Floats:
        votes = self.classifier_.predict(self._coordinates(views))
        return np.bincount(votes, minlength=len(self.classes_)) / len(views)


class UniversalSubspace(AppearanceMethod):
    """One subspace for the views of all objects (section 2.2). The classifier is "nearest" by default."""

    def _fit(self, classes: list[Floats]) -> None:
        self.subspaces_ = [self._components_of(np.vstack(classes))]
        self.manifolds_ = [self._coordinates(views) for views in classes]
        self._fit_classifier(classes, "nearest" if self.classifier is None else self.classifier)


class ObjectSubspaces(AppearanceMethod):
    """A subspace for each object (section 2.1).

    The paper gives no rule for deciding between them. By default the subspace that reconstructs the views
    best wins, and a score is minus the mean residual; PCA and "ica" then agree, as they span the same
    subspace. A `classifier` decides from the coordinates in all the subspaces instead.
    """

    def _fit(self, classes: list[Floats]) -> None:
        self.subspaces_ = [self._components_of(views) for views in classes]
        self.manifolds_ = [own.project(views) for own, views in zip(self.subspaces_, classes, strict=True)]
        if self.classifier is not None:
            self._fit_classifier(classes, self.classifier)

    def _scores(self, views: Floats) -> Floats:
        if self.classifier is not None:
            return super()._scores(views)
        return -np.array([subspace.residuals(views).mean() for subspace in self.subspaces_])
