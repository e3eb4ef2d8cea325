"""Galleries that are too large to train on whole."""

import numpy as np
import pytest

from rtrecog.arrays import unit
from rtrecog.model import matcher
from rtrecog.model.matcher import fit_matcher
from rtrecog.settings.recognition import MatchingSettings
from rtrecog.subspace import large, references
from rtrecog.subspace.references import References

LENGTH, FAMILIES = 300, 4
NEGATIVES = unit(np.random.default_rng(0).standard_normal((96, LENGTH), np.float32))


def views(index, degrees):
    """Whitened views on a closed curve. Objects `FAMILIES` apart look alike."""
    family = np.random.default_rng([1, index % FAMILIES]).standard_normal(LENGTH)
    shape = np.random.default_rng([2, index]).standard_normal((3, LENGTH))
    turn = np.radians(np.asarray(degrees, float))[:, None]
    return unit(1.5 * family + shape[0] + np.cos(turn) * shape[1] + np.sin(turn) * shape[2]).astype("f")


def turns(count):
    return [views(index, range(0, 360, 10)) for index in range(count)]


def test_an_object_from_two_photos_keeps_its_energy_among_many_turns(monkeypatch):
    objects = [*turns(50), *(views(index, (0, 90)) for index in range(50, 58))]

    def energies():
        fitted = fit_matcher(objects, [], NEGATIVES, MatchingSettings())
        own = [fitted.energies(views(index, [45]))[index] for index in range(len(objects))]
        return len(fitted.references.anchors), np.array(own)

    centres, quick = energies()
    for module in (large, references):
        monkeypatch.setattr(module, "EXACT_VIEWS", 10_000)
    every_view, exact = energies()
    assert centres <= large.CENTRES < every_view
    assert quick == pytest.approx(exact, rel=0.1)


@pytest.fixture(params=["kcmsm", "kmsm"])
def grouped(request, monkeypatch):
    """47 objects and a thing that must not be named."""
    monkeypatch.setattr(matcher, "MOST_CLASSES", 15)
    *objects, unwanted = turns(48)
    return fit_matcher(objects, [unwanted], NEGATIVES, MatchingSettings(method=request.param))


def test_like_objects_are_trained_together(grouped):
    groups = grouped.references.groups[:48].reshape(-1, FAMILIES)
    assert (groups == groups[0]).all() and len(set(groups[0])) == FAMILIES


def test_every_class_of_every_group_keeps_its_index(grouped):
    asked = [*(views(index, (5, 45)) for index in range(48)), *NEGATIVES[::32, None]]
    assert [grouped.energies(own).argmax() for own in asked] == list(range(48 + 3))


def test_groups_match_the_same_in_a_window_and_from_a_file(grouped):
    asked, window = views(7, range(5, 90, 20)), grouped.window(10)
    for view in asked:
        window.push(view)
    assert grouped.energies_of(window) == pytest.approx(grouped.energies(asked), abs=1e-5)
    stored = References.from_arrays(grouped.references.to_arrays())
    assert (stored.energies(asked) == grouped.references.energies(asked)).all()


@pytest.mark.parametrize("most_classes", [15, 300])
def test_a_lookalike_stranger_has_little_energy_with_groups_or_without(monkeypatch, most_classes):
    monkeypatch.setattr(matcher, "MOST_CLASSES", most_classes)
    fitted = fit_matcher(turns(48), [], NEGATIVES, MatchingSettings())
    best = np.array([fitted.energies(views(index, [45])).max() for index in range(60)])
    assert best[48:].max() < best[:48].min() / 4


def test_an_object_among_lookalikes_needs_no_more_at_home_for_all_the_lone_ones():
    lone = unit(np.random.default_rng(3).standard_normal((30, 1, LENGTH), np.float32))
    alike = [unit(4 * views(0, [0]) + views(index, [0, 180])) for index in range(1, 9)]
    fitted = fit_matcher([*lone, *alike], [], NEGATIVES, MatchingSettings())
    assert fitted.share_at_home() < 0.8
    assert [fitted.share_at_home(index) for index in range(30, 38)] == [1] * 8
