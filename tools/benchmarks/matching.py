"""The matcher against the papers' equations as printed, and on large galleries."""

from collections.abc import Callable, Iterator
from importlib import import_module
from statistics import fmean, median
from typing import Any

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.evaluation.tables import markdown_table
from rtrecog.subspace.angles import INPUT
from rtrecog.subspace.references import References, fit_references
from rtrecog.subspace.training import CLASS, COMMON_SHARE
from rtrecog.subspace.window import SlidingWindow
from rtrecog.threads import one_blas_thread

from .inputs import Inputs
from .library import WINDOW, detections, updates, whitened
from .measuring import (
    SPREAD,
    Target,
    cost,
    gain,
    in_child,
    spread,
    targets,
    time_each,
    timed,
)

ROUNDS, STEPS, RECOMPUTED = 10, 100, 5
SMALLER = 0.3, 21 / 36
"""Shares of the usual gallery's objects and views: 30 × 21 of 100 × 36."""
PAPER_INPUT, PAPER_ANGLES, PAPER_REFERENCE = 7, 4, 7


def window(inputs: Inputs) -> Iterator[str]:
    """One window update and match, on whitened features and one thread, beside the float64 transcription,
    which recomputes the window with the same bandwidth and dimensions. The two take turns."""
    sizes, rows, measured = inputs.sizes, [], []
    enrolled, held_out = whitened(inputs, sizes.usual, inputs.model(sizes.usual))
    stream = held_out.reshape(-1, held_out.shape[2])
    objects, views = np.rint(np.multiply(SMALLER, enrolled.shape[:2])).astype(int)
    for classes in (enrolled[:objects, :views], enrolled):
        for title, rank, dimensions in (
            ("defaults", None, (None, None)),
            ("7 axes, 4 angles", PAPER_REFERENCE, (PAPER_INPUT, PAPER_ANGLES)),
        ):
            references = fit_references(list(classes), "kcmsm", reference_dim=rank)
            plain, case = _transcription(classes, references), f"{len(classes)} × {classes.shape[1]}, {title}"
            for size in (WINDOW,) if rank else sizes.windows:
                fast, slow = _turns(SlidingWindow(references, size, *dimensions), plain, stream)
                rows.append([case, size, *spread(fast), *spread(slow)])
                if size == WINDOW and classes is enrolled:
                    measured.append(gain(f"{case}: faster by", median(fast), median(slow), 30))
    yield markdown_table(["objects × views", "window", *SPREAD, "recomputed", "its 99th"], rows)
    yield targets(measured)


def training(inputs: Inputs) -> Iterator[str]:
    """`fit_references` beside the float64 transcription, on whitened features."""
    enrolled, _ = whitened(inputs, inputs.sizes.usual, inputs.model(inputs.sizes.usual))
    references, fast = timed(fit_references, list(enrolled), "kcmsm")
    _, slow = timed(_transcription, enrolled, references)
    yield targets([gain(f"{len(enrolled)} × {enrolled.shape[1]}: faster by", fast, slow, 5)])


def scale(inputs: Inputs) -> Iterator[str]:
    """The large gallery beside the usual one. Training is the whole command."""
    sizes, clip, large = inputs.sizes, inputs.clip("480p"), inputs.sizes.objects[-1]
    run, usual, case = inputs.trained(large), inputs.trained(sizes.usual), f"{large} × {sizes.views}"
    frames = [fmean(in_child(updates, clip, inputs.model(n))[0].seconds) for n in (large, sizes.described)]
    photos = [in_child(detections, inputs.photos("480p"), inputs.model(n))[0] for n in (large, sizes.usual)]
    yield targets(
        [
            Target(f"{case}: training time", "", "", run.seconds, 60, " s"),
            Target(f"{case}: training memory", "", "", run.megabytes / 1000, 4, " GB"),
            cost(
                f"{case}: training, to {sizes.usual} objects", run.seconds, usual.seconds, large / sizes.usual
            ),
            cost(f"{case}: a frame, to {sizes.described} objects", frames[0], frames[1], 2),
            cost(f"{case}: a photo, to {sizes.usual} objects", median(photos[0]), median(photos[1]), 2),
        ]
    )


def huge(inputs: Inputs) -> Iterator[str]:
    """The whole of `train`. The large gallery's files are linked again under other names, so the disk reads
    less than it would."""
    case, run = f"{inputs.sizes.huge} × {inputs.sizes.views}", inputs.train(inputs.sizes.huge)
    yield targets(
        [
            Target(f"{case}: training time", "", "", run.seconds, 300, " s"),
            Target(f"{case}: training memory", "", "", run.megabytes / 1000, 8, " GB"),
        ]
    )


def _transcription(classes: Floats, like: References) -> Any:
    class_dim = min(CLASS.most, classes.shape[1])
    return import_module("tests.transcription").Transcription(
        classes,
        "kcmsm",
        sigma2=like.sigma2,
        class_dim=class_dim,
        difference_dim=round((1 - COMMON_SHARE) * class_dim * len(classes)),
        reference_dim=like.bases.shape[1],
    )


def _stepper(sliding: SlidingWindow) -> Callable[[Floats], Floats]:
    def step(vector: Floats) -> Floats:
        sliding.push(vector)
        return sliding.similarities()

    return step


def _turns(sliding: SlidingWindow, plain: Any, stream: Floats) -> tuple[list[float], list[float]]:
    """The seconds of each update, and of each recomputation."""
    dimensions = sliding.input_dim or INPUT.most, sliding.n_angles or INPUT.most
    fast, slow = list[float](), list[float]()
    with one_blas_thread():
        for start in range(0, ROUNDS * STEPS, STEPS):
            views = stream.take(range(start, start + sliding.size + STEPS), axis=0, mode="wrap")
            fast += time_each(_stepper(sliding), views)[sliding.size :]
            windows = [views[first : first + sliding.size] for first in range(RECOMPUTED)]
            slow += time_each(lambda views: plain.similarities(views, *dimensions), windows)
    return fast, slow
