"""The four mutual subspace methods of Fukui, Stenger and Yamaguchi (ACCV 2006).

They compute the paper's equations in float64 on the vectors as given. Every parameter left at None comes
from the data, and a dimension is cut to the rank that a class or a set really has.
"""

from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.methods.sets import SetClassifier, Sets, check_dimension
from rtrecog.subspace.references import fit_references

EXACT_VIEWS = 8000
MATCHING_PARAMETERS = ("input_dim", "n_angles", "threshold", "unknown_label")


@dataclass(kw_only=True, repr=False, eq=False)
class MutualSubspaceMethod(SetClassifier):
    """Compares the subspace of a set with each class's by their canonical angles. Scores are S[t]."""

    method: ClassVar[str]
    reference_dim: int | None = None
    input_dim: int | None = None
    n_angles: int | None = None

    def canonical_angles(self, X: Sets) -> list[list[Floats]]:
        """`[set][class]`: the angles in radians, smallest first, as many as the smaller subspace has axes."""
        return [self.references_.canonical_angles(views, self.input_dim) for views in self._queries(X)]

    def _fit(self, classes: list[Floats]) -> None:
        options = {
            name: value for name, value in self.get_params().items() if name not in MATCHING_PARAMETERS
        }
        _check_kernel(options)
        self._check_dimensions(options, classes)
        if "landmarks" in options and sum(map(len, classes)) <= EXACT_VIEWS:
            options["landmarks"] = options["landmarks"] or EXACT_VIEWS
        self.references_ = fit_references(classes, self.method, dtype=np.float64, **options)

    def _scores(self, views: Floats) -> Floats:
        # These two may be changed after `fit`, to get S[t] for another t without training again.
        check_dimension("input_dim", self.input_dim)
        check_dimension("n_angles", self.n_angles)
        return self.references_.similarities(views, self.input_dim, self.n_angles)

    def _check_dimensions(self, options: dict[str, Any], classes: list[Floats]) -> None:
        """Refuse dimensions that no data of this shape could have."""
        features = classes[0].shape[1] if options.get("kernel", "linear") == "linear" else None
        class_dim, difference_dim = options.get("class_dim"), options.get("difference_dim")
        for name in ("class_dim", "difference_dim", "reference_dim", "input_dim", "n_angles"):
            check_dimension(name, getattr(self, name, None), features, "the number of features")
        if len(classes) > 1:  # a lone object keeps its whole subspace, whatever difference_dim is
            most = len(classes) * class_dim if class_dim else sum(map(len, classes))
            limit = "classes × class_dim" if class_dim else "the number of views"
            check_dimension("difference_dim", difference_dim, most, limit)
            check_dimension("reference_dim", self.reference_dim, difference_dim, "difference_dim")
        check_dimension("n_angles", self.n_angles, self.reference_dim, "reference_dim")
        check_dimension("n_angles", self.n_angles, self.input_dim, "input_dim")


def _check_kernel(options: dict[str, Any]) -> None:
    sigma2, kernel = options.get("sigma2"), options.get("kernel", "linear")
    if sigma2 is not None and not (isinstance(sigma2, Real) and 0 < float(sigma2) < np.inf):
        raise ValueError(f"sigma2 must be a positive number, or None; it is {sigma2!r}.")
    if kernel not in ("gaussian", "linear"):
        raise ValueError(f"kernel must be 'gaussian' or 'linear'; it is {kernel!r}.")
    check_dimension("landmarks", options.get("landmarks"))


class MSM(MutualSubspaceMethod):
    """The mutual subspace method: PCA of each class and of the input set (section 2.1).

    `fit(X, y)` takes sets of views, each (views, features), and a label for each set. `decision_function(X)`
    gives (sets, classes): S[t] = (1 / t) Σ cos²θᵢ over the t smallest canonical angles between the set's
    subspace and the class's (Fukui, Stenger and Yamaguchi, ACCV 2006). `predict(X)` gives the best class.

    Args:
        reference_dim, input_dim: The dimensions of the subspaces that are compared.
        n_angles: t. By default, all the angles.
        threshold: `predict` rejects a set whose best S[t] is lower.
        unknown_label: What a rejected set is called. By default "unknown" among names and -1 among numbers.
    """

    method = "msm"


@dataclass(kw_only=True, repr=False, eq=False)
class CMSM(MutualSubspaceMethod):
    """Constrained MSM: MSM after projecting onto the generalized difference subspace (section 2.3).

    That is spanned by the weakest eigenvectors of G, the sum of the classes' projection matrices. The
    methods, shapes and other arguments are those of `MSM`.

    Args:
        class_dim: N, the dimension of the class subspaces that are summed.
        difference_dim: Nd, the dimension of the difference subspace. By default 95% of the sum's.
    """

    method = "cmsm"
    class_dim: int | None = None
    difference_dim: int | None = None


@dataclass(kw_only=True, repr=False, eq=False)
class KMSM(MutualSubspaceMethod):
    """Kernel MSM: the subspaces come from uncentred kernel PCA (section 3.1).

    The methods, shapes and other arguments are those of `MSM`.

    Args:
        sigma2: σ² of the kernel exp(−‖x − y‖² / σ²). By default, the median squared distance of the views.
        kernel: "gaussian", or "linear", which gives the linear method by way of the kernel equations.
        landmarks: Train on this many views (Nyström). By default training is exact up to 8,000 views.
    """

    method = "kmsm"
    sigma2: float | None = None
    kernel: Literal["gaussian", "linear"] = "gaussian"
    landmarks: int | None = None


@dataclass(kw_only=True, repr=False, eq=False)
class KCMSM(KMSM, CMSM):
    """Kernel constrained MSM: MSM after projecting onto the kernel difference subspace (section 3.4).

    Each view x becomes τ(φ(x)), its kernel map projected onto what the classes share least (equation 15 of
    Fukui, Stenger and Yamaguchi, ACCV 2006), and sets of those are compared as by `MSM`.

    `fit(X, y)` takes sets of views, each (views, features), and a label for each set. `decision_function(X)`
    gives S[t] as (sets, classes), and `predict(X)` each set's best class.

    Args:
        sigma2, kernel, landmarks: As in `KMSM`.
        class_dim, difference_dim: As in `CMSM`.
        reference_dim, input_dim, n_angles, threshold, unknown_label: As in `MSM`.
    """

    method = "kcmsm"
