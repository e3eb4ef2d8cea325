from dataclasses import dataclass

import numpy as np
import pytest

from rtrecog.evaluation.protocols import arcs_of, held_out_folds, stranger_folds


@dataclass
class Numbered:
    """A capture whose one feature is each view's own number, so that a view can be traced."""

    name: str
    clean: np.ndarray
    angles: np.ndarray

    def select(self, views):
        return Numbered(self.name, self.clean[views], self.angles[views])


def gallery(**sizes):
    captures = [(name, size) for name, each in sizes.items() for size in each]
    return [
        Numbered(name, 1000 * index + np.arange(size)[:, None], np.full(size, np.nan))
        for index, (name, size) in enumerate(captures)
    ]


def numbers(arrays):
    return sorted(int(number) for array in arrays for number in array.ravel())


@pytest.mark.parametrize("sizes", [[2], [5], [36], [300], [1, 1], [20, 3], [4] * 9])
def test_every_view_is_asked_once_and_never_while_it_is_trained_on(sizes):
    samples = gallery(a=sizes, b=[12])
    everything, asked = numbers(capture.clean for capture in samples), []
    for training, queries in held_out_folds(samples):
        held = [query.features for query in queries]
        assert numbers([*held, *(capture.clean for capture in training)]) == everything
        assert {capture.name for capture in training} == {"a", "b"}
        asked += held
    assert numbers(asked) == everything


def test_whole_captures_are_held_out_where_there_are_several():
    for training, queries in held_out_folds(gallery(a=[30, 30, 30])):
        assert [len(capture.clean) for capture in training] == [30, 30]
        assert len({number // 1000 for number in numbers(query.features for query in queries)}) == 1


def test_a_single_view_is_only_trained_on():
    folds = list(held_out_folds(gallery(a=[1], b=[8])))
    assert {query.name for fold in folds for query in fold.queries} == {"b"}


def test_arcs_are_neighbours_on_the_turntable():
    angles = np.random.default_rng(0).permutation(36) * 10.0
    arcs = arcs_of(Numbered("a", angles[:, None], angles))
    assert [angles[arc].tolist() for arc in arcs] == np.arange(0, 360, 10).reshape(12, 3).tolist()


@pytest.mark.parametrize("names", ["ab", "abcdefg"])
def test_every_object_is_a_stranger_once(names):
    absent = []
    for training, queries in stranger_folds(gallery(**{name: [3, 2] for name in names})):
        asked = {query.name for query in queries}
        assert {capture.name for capture in training} == set(names) - asked
        absent += asked
    assert sorted(absent) == list(names)
