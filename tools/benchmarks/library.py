"""The Python interfaces: `Recognizer` and the estimators."""

from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.evaluation.tables import markdown_table
from rtrecog.model.file import load_model
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.settings.recognition import RecognitionSettings
from rtrecog.sources.pictures import read_picture

from . import probe
from .inputs import LEAD_IN, Inputs
from .measuring import SPREAD, duration, in_child, memory, spread, stages, time_each, timed
from .objects import name_of
from .running import frames_of

ESTIMATORS = ("MSM", "CMSM", "KMSM", "KCMSM", "UniversalSubspace", "ObjectSubspaces")
WINDOW = 10
QUERIES = 30


class Updates(NamedTuple):
    seconds: list[float]
    named: float
    stages: str


def update(inputs: Inputs) -> Iterator[str]:
    """`Recognizer.update` on one turning object. It looks at about one frame in three, so the mean is what a
    frame costs and the 99th percentile is what a look can."""
    sizes, rows = inputs.sizes, []
    cases = [(resolution, sizes.usual, WINDOW) for resolution in sizes.resolutions]
    cases += [("480p", objects, WINDOW) for objects in sizes.objects]
    cases += [("480p", sizes.usual, window) for window in sizes.windows]
    for resolution, objects, window in dict.fromkeys(cases):
        made, peak = in_child(updates, inputs.clip(resolution), inputs.model(objects), window)
        times = duration(float(np.mean(made.seconds))), *spread(made.seconds)
        rows.append([resolution, objects, window, *times, f"{made.named:.0%}", memory(peak), made.stages])
    yield markdown_table(["clip", "objects", "window", "mean", *SPREAD, "named", "memory", "stages"], rows)


def updates(clip: Path, model: Path, window: int = WINDOW) -> Updates:
    recognizer, frames = Recognizer.load(model, RecognitionSettings(window=window)), frames_of(clip)
    for frame in islice(frames, LEAD_IN):
        recognizer.update(frame)
    calls, seconds, named = probe.watch(probe.FRAME), [], 0
    for frame in frames:
        result, took = timed(recognizer.update, frame)
        seconds.append(took)
        named += any(seen.label == name_of(0) for seen in result.objects)
    return Updates(seconds, named / len(seconds), stages(calls, len(seconds)))


def detect(inputs: Inputs) -> Iterator[str]:
    """`Recognizer.detect` on photos of one object, which are in memory."""
    sizes, rows = inputs.sizes, []
    cases = [(size, sizes.usual) for size in sizes.resolutions] + [("480p", n) for n in sizes.objects]
    for resolution, objects in dict.fromkeys(cases):
        seconds, peak = in_child(detections, inputs.photos(resolution), inputs.model(objects))
        rows.append([resolution, objects, *spread(seconds), memory(peak)])
    yield markdown_table(["photo", "objects", *SPREAD, "memory"], rows)


def detections(tree: Path, model: Path) -> list[float]:
    photos = [read_picture(path).image for path in sorted(tree.glob("*/*"))]
    return time_each(Recognizer(model).detect, [photos[0], *photos])[1:]


def whitened(inputs: Inputs, objects: int, model: Path) -> tuple[Floats, Floats]:
    """The enrolled and the held-out views, (objects, views, d) each, as that model's matcher sees them."""
    whitening, population = load_model(model).whitening, inputs.population()
    described = (population[index] for index in range(objects))
    both = np.array([whitening(np.array([one.samples.clean, one.held_out])) for one in described])
    return both[:, 0], both[:, 1]


def estimators(inputs: Inputs) -> Iterator[str]:
    """Each estimator with its defaults, on whitened features: `fit`, then `predict` for one set at a time.
    A set longer than a turn repeats views."""
    sizes, rows = inputs.sizes, []
    enrolled, held_out = whitened(inputs, sizes.usual, inputs.model(sizes.usual))
    ends = sizes.windows[0], sizes.windows[-1]
    for name in ESTIMATORS:
        for objects in sizes.objects[1:-1]:
            (fit, predicted), peak = in_child(_estimator, name, enrolled[:objects], held_out[:objects], ends)
            rows.append(
                [name, objects, duration(fit), *map(" / ".join, map(spread, predicted)), memory(peak)]
            )
    header = ["estimator", "objects", "fit", *(f"set of {size}: median / 99th" for size in ends), "memory"]
    yield markdown_table(header, rows)


def _estimator(
    name: str, enrolled: Floats, held_out: Floats, lengths: tuple[int, ...]
) -> tuple[float, list[list[float]]]:
    # Imported here, or scikit-learn would count towards the memory of every other child.
    estimator = getattr(import_module("rtrecog.methods"), name)()
    _, fit = timed(estimator.fit, list(enrolled), np.arange(len(enrolled)))
    asked = held_out[np.arange(QUERIES) % len(held_out)]
    sets = (asked.take(range(length), axis=1, mode="wrap") for length in lengths)
    return fit, [time_each(lambda views: estimator.predict([views]), each) for each in sets]
