"""Fitting the score, and the thresholds that depend on the features."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from rtrecog.arrays import Floats
from rtrecog.model.calibration import Calibration, score_terms
from rtrecog.subspace.references import METHODS

from .trials import Answers, Trial

WRONG = 0.0365  # the share of wrong names at a score of 0.5, averaged over the sets
RIDGE = 10
CLIPPED_WEIGHTS = np.arange(0, 2.01, 0.2)

type Score = tuple[float, float, float, float]
"""The bias and the three weights."""


def fit_score(sets: Iterable[Answers]) -> Score:
    """With the allowance for poor exposure that names the most."""
    sets = list(sets)

    def named(score: Score) -> float:
        return float(np.mean([answers.rates(named_by(score, answers))[1] for answers in sets]))

    return max((_fit_with(sets, float(weight)) for weight in CLIPPED_WEIGHTS), key=named)


def _fit_with(sets: Sequence[Answers], clipped: float) -> Score:
    """Logistic regression gives the weights, with every set counting alike; `WRONG` gives the bias."""
    terms = [score_terms(*_allowed(clipped, answers)) for answers in sets]
    weights = [100 / np.where(a.right, a.right.sum(), (~a.right).sum()) for a in sets]
    right = np.concatenate([answers.right for answers in sets])
    own, rival = (
        LogisticRegression(alpha=RIDGE).fit(np.vstack(terms), right, np.concatenate(weights)).coef_[0]
    )

    def is_too_lax(bias: float) -> bool:
        return bool(np.mean([a.rates(named_by((bias, own, rival, clipped), a))[2] for a in sets]) > WRONG)

    biases = np.arange(-30, 30, 0.01)
    return (
        float(biases[max(0, bisect_left(biases, True, key=is_too_lax) - 1)]),
        float(own),
        float(rival),
        clipped,
    )


def named_by(score: Score, answers: Answers) -> Floats:
    return Calibration(*score, 0, 0, 0, 0).scores(*_allowed(score[3], answers)) >= 0.5


def _allowed(clipped_weight: float, answers: Answers) -> Floats:
    return np.asarray(answers.energies.T * np.exp(clipped_weight * answers.clipped))


def left_out_rates(sets: Mapping[str, Answers]) -> dict[str, tuple[float, ...]]:
    """Each set's rates under a score that was fitted without its pictures."""
    rates: dict[str, tuple[float, ...]] = {}
    for title, answers in sets.items():
        others = [other for name, other in sets.items() if name.split(",")[0] != title.split(",")[0]]
        rates[title] = answers.rates(named_by(fit_score(others or sets.values()), answers))
    return rates


def fit_calibration(sets: Mapping[str, Sequence[Trial]]) -> dict[str, object]:
    """One kind's entry in the product's file: a score for each method, and the thresholds."""
    scores = {
        method: np.round(fit_score(Answers.of(trials, 1, method) for trials in sets.values()), 3).tolist()
        for method in METHODS
    }
    thresholds = np.median([_thresholds(trials[-1]) for trials in sets.values()], axis=0).round(3).tolist()
    return {"scores": scores, "thresholds": dict(zip(Calibration._fields[4:], thresholds, strict=True))}


def _thresholds(trial: Trial) -> tuple[float, ...]:
    model, views = trial.model, trial.views()
    varied = [model.whitening(capture.poses) for capture in trial.samples]
    same_view = np.concatenate([(own[:, 1:] @ own[:, 0, :, None]).ravel() for own in varied])
    known = [asked for asked in trial.asked if asked.name in model.indices and asked.lead]
    vectors = model.whitening(np.array([asked.features for asked in trial.asked]))
    nearest = np.column_stack([(vectors @ own.T).max(axis=1) for own in views])
    is_own = np.array([[asked.name == name for name in model.names] for asked in trial.asked])
    leads = [asked.lead or 0 for asked in known if model.judge(asked.features[None]).label == asked.name]
    return (
        np.percentile(same_view, 95),
        np.percentile(nearest[is_own], 50),
        np.percentile(nearest[~is_own], 95),
        np.percentile(leads or [0.1], 2) / 2,
    )
