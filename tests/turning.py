"""Feature vectors of made-up objects on a turntable, for tests of the mathematics."""

import numpy as np


def turning_views(index, degrees, length=40, noise=0.02, seed=0):
    """Unit vectors on object `index`'s closed curve. All share a large common part, as pictures do."""
    shape = np.random.default_rng(index).normal(size=(9, length))
    phases = np.radians(np.asarray(degrees, float))[:, None] * np.arange(1, 5)
    waves = np.hstack([np.ones((len(phases), 1)), np.cos(phases), np.sin(phases)])
    views = 2 + (waves / [1, 1, 2, 3, 4, 1, 2, 3, 4]) @ shape
    views += noise * np.random.default_rng([index, seed]).normal(size=views.shape)
    return views / np.linalg.norm(views, axis=1, keepdims=True)


def turning_classes(count, views=18, length=40):
    return [turning_views(index, np.arange(views) * 360 / views, length) for index in range(count)]
