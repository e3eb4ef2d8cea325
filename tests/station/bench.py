"""A small real model, and footage for it."""

from functools import cache

from rtrecog import Gallery
from rtrecog.demo.render import Bench, Pose, views_of, visit
from rtrecog.settings import FeatureSettings, Settings
from rtrecog.views import Capture

CLASSIC = Settings(features=FeatureSettings(kind="classic"))


def teach(folder, *names):
    """Add objects to `folder`/gallery, and give the rebuilt model's path."""
    gallery = Gallery(folder / "gallery", CLASSIC, model=folder / "model.npz")
    with gallery.changing():
        for name in names:
            gallery.keep(name, Capture(list(views_of(name)), empty()[:1]))
    return gallery.model_path


@cache
def empty(size=(320, 240)):
    bench = Bench(*size)
    return [bench.frame() for _ in range(15)]


@cache
def showing(name, size=(320, 240)):
    """One turn, so that it loops smoothly."""
    return list(visit(Bench(*size), Pose(name, 7), 45, turn=360))


def visits(*names):
    """At 30 fps each visit lasts 1.5 s, with 1 s of empty bench before it. The last is still in view."""
    return [frame for name in names for frame in (*empty(), *empty(), *showing(name))]
