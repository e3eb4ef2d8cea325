"""Any run of changes, any of them cut short at any write, loses no view and leaves no model out of step."""

import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from rtrecog import Gallery, UserError
from rtrecog.model import building
from rtrecog.storage.archive import read_manifest, write_archive
from rtrecog.views import Capture, View

NAMES = st.sampled_from(["a", "b", "c"])
STOPS = st.none() | st.integers(0, 4)
PICKS = st.integers(0, 5)


class Killed(BaseException):
    pass


def listed(builder, captures, *_):
    """Stands in for the fitting, which takes a second: the model holds the views that it was given."""
    names = list(dict.fromkeys(capture.name for capture in captures))
    return SimpleNamespace(names=names, indices={}, views=views_in(captures)) if captures else None


def saved(model, path, built_from):
    sections = building._chosen(Gallery(path.parent).settings) | {"features": "paper"}
    write_archive(path, sections | {"names": model.names, "views": model.views, "gallery": built_from}, {})


def views_in(captures):
    """Each view is known by its width."""
    return sorted([capture.name, view.image.shape[1]] for capture in captures for view in capture.views())


class Changes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.widths, self.added = Path(mkdtemp()), count(8), set()
        self.numbers = {}
        self.patches = [
            patch.object(building.Builder, "_fit", listed),
            patch.object(building, "save_model", saved),
        ]
        for one in self.patches:
            one.start()

    @property
    def gallery(self):
        return Gallery(self.root, {"features": {"kind": "paper"}})

    def attempt(self, stop, change):
        """With the process killed before its `stop`th rename, which is how every step takes effect."""
        renames = count()

        def dying(move):
            def moved(*places):
                if next(renames) == stop:
                    raise Killed
                return move(*places)

            return moved

        with (
            patch("os.rename", dying(os.rename)),
            patch("os.replace", dying(os.replace)),
            suppress(Killed, UserError),
        ):
            change(self.gallery)
            return True
        return False

    def pick(self, pick):
        captures = self.gallery.folder.captures()
        return captures[pick % len(captures)] if captures else None

    @rule(name=NAMES, stop=STOPS)
    def add(self, name, stop):
        widths = next(self.widths), next(self.widths)
        capture = Capture([View(np.zeros((8, width, 3), np.uint8)) for width in widths])
        done = self.attempt(stop, lambda gallery: gallery.keep(name, capture))
        landed = {width for _, width in views_in(self.gallery.folder.captures())} & set(widths)
        assert landed == set(widths) or (not landed and not done)
        self.added |= landed

    @rule(name=NAMES, new_name=NAMES, stop=STOPS)
    def rename(self, name, new_name, stop):
        self.attempt(stop, lambda gallery: gallery.rename(name, new_name))

    @rule(pick=PICKS, depth=st.integers(1, 3), stop=STOPS)
    def remove(self, pick, depth, stop):
        if capture := self.pick(pick):
            what = (capture.name, capture.id, capture.numbers[-1])[:depth]
            self.attempt(stop, lambda gallery: gallery.remove(*what))

    @rule(which=st.none() | NAMES | st.integers(1, 4), stop=STOPS)
    def restore(self, which, stop):
        self.attempt(stop, lambda gallery: gallery.restore(which))

    @rule(stop=STOPS)
    def train(self, stop):
        self.attempt(stop, lambda gallery: gallery.train())

    @invariant()
    def whatever_opens_it_has_a_model_of_it(self):
        (gallery := self.gallery).catch_up()
        learnt = read_manifest(gallery.model_path)[1]["views"] if gallery.model_path.exists() else []
        assert learnt == views_in(gallery.folder.captures())

    @invariant()
    def a_captures_number_is_never_given_to_another(self):
        for stored in self.gallery.folder.objects():
            for capture in stored.captures():
                assert self.numbers.setdefault((stored.id, capture.id), capture.key) == capture.key

    def teardown(self):
        """Undoing every removal brings back every view, once."""
        try:
            for _ in range(3):
                for removal in self.gallery.folder.removals():
                    self.attempt(None, lambda gallery, number=removal.number: gallery.restore(number))
            assert sorted(width for _, width in views_in(self.gallery.folder.captures())) == sorted(
                self.added
            )
        finally:
            for one in self.patches:
                one.stop()
            shutil.rmtree(self.root)


TestChanges = Changes.TestCase
TestChanges.settings = settings(
    derandomize=True, database=None, deadline=None, max_examples=40, stateful_step_count=25
)
