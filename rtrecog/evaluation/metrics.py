"""From the answers on held-out sets to the figures that a user reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats, Integers
from rtrecog.methods.measures import separability

Z = 1.96  # 95% confidence
FEW = 0.02
LEVELS = [step / 100 for step in (*range(20, 100, 5), 97, 99)]


class Answer(NamedTuple):
    """What a method said of one set."""

    truth: str
    best: str
    similarities: Floats
    """To each object that was trained on, by name in sorted order."""
    named: bool | None = None
    """Whether it gave `best` as the name, or said "unknown". None for a method that cannot say so."""
    score: float | None = None


class Rate(NamedTuple):
    """A share of sets, with its 95% confidence interval."""

    rate: float
    low: float
    high: float
    sets: int


class Pair(NamedTuple):
    first: str
    second: str
    mistakes: int
    margin: float
    """How far an object's own similarity is above the other's, on average, for the worse of the two."""


class Advice(NamedTuple):
    """A strictness, and the shares of sets that it gives."""

    strictness: float
    named_right: float
    strangers_named: float


def rate_of(hits: Sequence[bool], groups: Sequence[str]) -> Rate:
    """Wilson's interval. Sets of one object tend to fail together, so where they do, they count for fewer."""
    count, rate = len(hits), float(np.mean(hits))
    group_errors = np.bincount(np.unique(groups, return_inverse=True)[1], np.asarray(hits) - rate)
    clustered, independent = float(group_errors @ group_errors), count * rate * (1 - rate)
    effective = count / max(1, clustered / independent) if independent else count
    pull = Z**2 / effective
    centre = (rate + pull / 2) / (1 + pull)
    reach = Z * float(np.sqrt((rate * (1 - rate) + pull / 4) / effective)) / (1 + pull)
    return Rate(rate, max(0, min(rate, centre - reach)), min(1, max(rate, centre + reach)), count)


@dataclass(frozen=True)
class Outcome:
    """How one method did. A rate is None where there was nothing to measure it on."""

    method: str
    names: list[str]
    answers: list[Answer]
    """On sets of enrolled objects."""
    left_out: list[Answer]
    """On the same sets, with their object missing from the training."""
    strangers: list[Answer]
    """On objects of the test tree that are not in the gallery."""
    backgrounds: Sequence[Answer] = ()
    """On each capture's background. The `truth` is that capture's object, which is not there."""

    @property
    def recognition(self) -> Rate:
        """The nearest object is the right one."""
        return rate_of([a.best == a.truth for a in self.answers], [a.truth for a in self.answers])

    @property
    def named_right(self) -> Rate | None:
        return _named(self.answers, right=True)

    @property
    def named_wrong(self) -> Rate | None:
        return _named(self.answers, right=False)

    @property
    def left_out_named(self) -> Rate | None:
        return _named(self.left_out, right=False)

    @property
    def strangers_named(self) -> Rate | None:
        return _named(self.strangers, right=False)

    @property
    def backgrounds_named(self) -> Rate | None:
        return _named(self.backgrounds, right=True)

    @property
    def rooms_learnt(self) -> list[str]:
        """The objects whose own background is given their name."""
        return sorted(
            {answer.truth for answer in self.backgrounds if answer.named and answer.best == answer.truth}
        )

    @property
    def advice(self) -> Advice | None:
        """The lowest strictness at which few of the test tree's strangers are named."""
        if not (scores := [answer.score for answer in self.strangers if answer.score is not None]):
            return None
        strictness = next(
            level for level in LEVELS if np.mean(np.array(scores) >= level) <= FEW or level == LEVELS[-1]
        )
        named = [answer.best == answer.truth and (answer.score or 0) >= strictness for answer in self.answers]
        return Advice(strictness, float(np.mean(named)), float(np.mean(np.array(scores) >= strictness)))

    @cached_property
    def truth(self) -> Integers:
        return self._columns([answer.truth for answer in self.answers])

    @cached_property
    def similarities(self) -> Floats:
        """(sets, objects)"""
        return np.array([answer.similarities for answer in self.answers])

    @property
    def separability(self) -> float:
        return separability(self.similarities, self.truth)

    @cached_property
    def confusion(self) -> Integers:
        """`[shown, nearest]`: the number of sets."""
        counts = np.zeros((len(self.names),) * 2, int)
        np.add.at(counts, (self.truth, self._columns([answer.best for answer in self.answers])), 1)
        return counts

    def confused_pairs(self, most: int = 5) -> list[Pair]:
        """The pairs with the most mistakes, then those that came closest to one."""
        margins = np.full(self.confusion.shape, np.inf)
        for shown in np.unique(self.truth):
            means = self.similarities[self.truth == shown].mean(axis=0)
            margins[shown] = means[shown] - means
        first, second = np.triu_indices(len(self.names), 1)
        mistakes = (self.confusion + self.confusion.T)[first, second]
        margin = np.minimum(margins, margins.T)[first, second]
        return [
            Pair(self.names[first[i]], self.names[second[i]], int(mistakes[i]), float(margin[i]))
            for i in np.lexsort((margin, -mistakes))[:most]
            if np.isfinite(margin[i])
        ]

    def _columns(self, names: list[str]) -> Integers:
        column = {name: index for index, name in enumerate(self.names)}
        return np.array([column[name] for name in names])


def _named(answers: Sequence[Answer], right: bool) -> Rate | None:
    if not answers or answers[0].named is None:
        return None
    hits = [bool(answer.named) and (answer.best == answer.truth) == right for answer in answers]
    return rate_of(hits, [answer.truth for answer in answers])
