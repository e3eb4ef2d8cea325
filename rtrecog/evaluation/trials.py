"""Training each method on each fold, and gathering what it answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from rtrecog.errors import UserError
from rtrecog.evaluation.metrics import Answer, Outcome
from rtrecog.evaluation.protocols import Fold, Query, by_object, held_out_folds, stranger_folds
from rtrecog.evaluation.tree import read_backgrounds, read_test_tree
from rtrecog.features.describer import Describer
from rtrecog.methods import ObjectSubspaces, UniversalSubspace
from rtrecog.methods.appearance import AppearanceMethod
from rtrecog.methods.measures import separation_ratios
from rtrecog.model.cache import samples_of
from rtrecog.model.samples import Samples
from rtrecog.model.training import fit_model
from rtrecog.names import NOT_THIS
from rtrecog.progress import Progress, silently
from rtrecog.settings import Settings
from rtrecog.storage.folder import GalleryFolder

APPEARANCE_METHODS: dict[str, Callable[[], AppearanceMethod]] = {
    "pca": partial(UniversalSubspace, technique="pca"),
    "ica": partial(UniversalSubspace, technique="ica"),
    "pca-objects": partial(ObjectSubspaces, technique="pca"),
    # By the residual it could only repeat "pca-objects": the two span the same subspaces.
    "ica-objects": partial(ObjectSubspaces, technique="ica", classifier="nearest"),
}
METHODS = ("kcmsm", "kmsm", "cmsm", "msm", *APPEARANCE_METHODS)


@dataclass(frozen=True)
class Evaluation:
    names: list[str]
    features: str
    on_test_tree: bool
    estimated: list[str]
    """The objects with one capture, from which arcs were held out."""
    separation: list[float]
    """α of each object's views in the feature space; NaN where it has no meaning."""
    outcomes: list[Outcome]
    """One per method. The details that are shown are the first's."""

    @property
    def untested(self) -> list[str]:
        asked = {answer.truth for answer in self.outcomes[0].answers}
        return [name for name in self.names if name not in asked]


def evaluate_gallery(
    gallery: GalleryFolder,
    describer: Describer,
    settings: Settings,
    methods: Sequence[str],
    tree: Path | None = None,
    progress: Progress = silently,
) -> Evaluation:
    """Evaluate a gallery's captures on a test tree, or on parts of themselves that are held out in turn."""
    captures = gallery.captures()
    objects = by_object(samples_of(captures, describer, settings.training, progress))
    unwanted = objects.pop(NOT_THIS, [])
    samples = [capture for group in objects.values() for capture in group]
    model = fit_model(samples, describer, settings, unwanted)
    tests = read_test_tree(tree, gallery, model, progress) if tree else None
    backgrounds = read_backgrounds([c for c in captures if c.name in objects], model, progress)
    trial = _Trial(samples, unwanted, backgrounds, describer, settings, progress)
    outcomes = [trial.outcome(method, tests) for method in methods]
    single = [name for name, group in objects.items() if len(group) == 1 and len(group[0].angles) > 1]
    manifolds = [np.vstack([capture.clean for capture in group]) for group in objects.values()]
    return Evaluation(
        names=list(objects),
        features=describer.kind,
        on_test_tree=tests is not None,
        estimated=single if tests is None else [],
        separation=separation_ratios(manifolds).tolist(),
        outcomes=outcomes,
    )


@dataclass(frozen=True)
class _Trial:
    samples: list[Samples]
    """Sorted by name, so that every method's columns are."""
    unwanted: list[Samples]
    backgrounds: list[Query]
    describer: Describer
    settings: Settings
    progress: Progress

    def outcome(self, method: str, tests: list[Query] | None) -> Outcome:
        objects = by_object(self.samples)
        folds = held_out_folds(self.samples) if tests is None else [Fold(self.samples, tests)]
        answers = self._answers(method, folds, "held out")
        enrolled = [answer for answer in answers if answer.truth in objects]
        if not enrolled:
            raise UserError(
                "Each object has a single view, so none can be held out. Add more views, or give a test tree."
            )
        left_out = [] if method in APPEARANCE_METHODS else stranger_folds(self.samples, tests)
        strangers = [answer for answer in answers if answer.truth not in objects]
        whole = [] if method in APPEARANCE_METHODS else [Fold(self.samples, self.backgrounds)]
        return Outcome(
            method,
            list(objects),
            enrolled,
            self._answers(method, left_out, "left out"),
            strangers,
            self._answers(method, whole, "backgrounds"),
        )

    def _answers(self, method: str, folds: Iterable[Fold], stage: str) -> list[Answer]:
        answer = _appearance_answers if method in APPEARANCE_METHODS else self._model_answers
        return [one for fold in self.progress(folds, f"{method}, {stage}") for one in answer(method, fold)]

    def _model_answers(self, method: str, fold: Fold) -> Iterable[Answer]:
        """Through the very model that `train` would build."""
        matching = self.settings.matching.model_copy(update={"method": method})
        settings = self.settings.model_copy(update={"matching": matching})
        model = fit_model(fold.training, self.describer, settings, self.unwanted)
        for name, features, share in fold.queries:
            verdict = model.judge(features, self.settings.recognition.strictness, share)
            yield Answer(
                name, verdict.best, model.energies(features), verdict.state == "known", verdict.score
            )


def _appearance_answers(method: str, fold: Fold) -> Iterable[Answer]:
    recogniser = APPEARANCE_METHODS[method]()
    try:
        recogniser.fit([capture.clean for capture in fold.training], [c.name for c in fold.training])
        scores = recogniser.decision_function([query.features for query in fold.queries])
    except ValueError as error:
        raise UserError(f"{method} cannot work on this gallery. {error}") from error
    for query, row in zip(fold.queries, scores, strict=True):
        yield Answer(query.name, str(recogniser.classes_[row.argmax()]), row)
