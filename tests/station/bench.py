"""A small real model, and footage for it."""

from functools import cache

from rtrecog.demo.render import Bench, Pose, views_of, visit
from rtrecog.model.building import rebuild
from rtrecog.settings import FeatureSettings, Settings
from rtrecog.storage.gallery import Gallery
from rtrecog.views import Capture

CLASSIC = Settings(features=FeatureSettings(kind="classic"))


def teach(folder, *names):
    """Add objects to `folder`/gallery, and give the rebuilt model's path."""
    gallery, model = Gallery(folder / "gallery"), folder / "model.npz"
    for name in names:
        gallery.add(name, Capture(list(views_of(name)), empty()[:1]))
    rebuild(gallery, model, CLASSIC)
    return model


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
