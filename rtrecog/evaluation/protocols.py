"""Which views are trained on and which are asked about. No view is ever both."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats, Integers
from rtrecog.model.samples import Samples
from rtrecog.names import by_name

FOLDS = 4
STRANGER_GROUPS = 5
ARCS = 12
"""A capture is cut into about this many arcs: 30° each, if it is a full turn."""
LONGEST_ARC = 10


class Query(NamedTuple):
    """One set of views to be named."""

    name: str
    features: Floats
    share: float = 1.0
    """Of their energy, that counts."""


class Fold(NamedTuple):
    training: list[Samples]
    queries: list[Query]


def by_object(samples: Sequence[Samples]) -> dict[str, list[Samples]]:
    """Each object's captures, by name in sorted order."""
    return by_name(sorted(samples, key=lambda capture: capture.name))


def arcs_of(capture: Samples) -> list[Integers]:
    """The indices of neighbouring views: by angle where all are known, else in the order of taking."""
    views = len(capture.angles)
    order = np.argsort(capture.angles % 360) if np.isfinite(capture.angles).all() else np.arange(views)
    return np.array_split(order, max(min(views, ARCS), -(-views // LONGEST_ARC)))


def queries_from(capture: Samples, arcs: list[Integers] | None = None) -> list[Query]:
    views = capture.clean
    return [Query(capture.name, views[arc]) for arc in (arcs_of(capture) if arcs is None else arcs)]


def held_out_folds(samples: list[Samples]) -> Iterator[Fold]:
    """Ask about every view once, holding out whole captures, or arcs of an object that has only one."""
    objects = by_object(samples).values()
    for turn in range(FOLDS):
        parts = [_hold_out(captures, turn) for captures in objects]
        queries = [query for part in parts for query in part.queries]
        if queries:
            yield Fold([capture for part in parts for capture in part.training], queries)


def _hold_out(captures: list[Samples], turn: int) -> Fold:
    if len(captures) > 1:
        kept = [capture for index, capture in enumerate(captures) if index % FOLDS != turn]
        return Fold(kept, [query for capture in captures[turn::FOLDS] for query in queries_from(capture)])
    [capture] = captures
    arcs = arcs_of(capture)
    held = arcs[turn::FOLDS]
    if len(arcs) == 1 or not held:
        return Fold(captures, [])
    rest = np.setdiff1d(np.arange(len(capture.angles)), np.concatenate(held))
    return Fold([capture.select(rest)], queries_from(capture, held))


def stranger_folds(samples: list[Samples], tests: list[Query] | None = None) -> Iterator[Fold]:
    """Leave each object out once, a few at a time, and ask about its `tests`, or else its own views.

    Neighbours by name go into different groups: they are often look-alikes, and the hard case is the one
    where the look-alike stays enrolled.
    """
    names = list(by_object(samples))
    queries = tests or [query for capture in samples for query in queries_from(capture)]
    for turn in range(STRANGER_GROUPS if len(names) > 1 else 0):
        absent = set(names[turn::STRANGER_GROUPS])
        asked = [query for query in queries if query.name in absent]
        if asked:
            yield Fold([capture for capture in samples if capture.name not in absent], asked)
