"""Running one measurement in a process of its own, and putting figures into words."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, perf_counter
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.errors import UserError
from rtrecog.evaluation.tables import markdown_table

from . import probe

SPREAD = ("median", "99th percentile")


class Run(NamedTuple):
    """What one command took."""

    seconds: float
    output: str
    megabytes: float
    calls: probe.Calls


def command(*arguments: object, meanwhile: Callable[[], object] | None = None) -> Run:
    """Run `rtrecog` to its end, or until `meanwhile` returns."""
    with TemporaryDirectory() as name:
        report, output, errors = (Path(name, file) for file in ("report", "output", "errors"))
        words = [sys.executable, "-P", probe.__file__, str(report), *map(str, arguments)]
        with output.open("w") as out, errors.open("w") as err:
            start = monotonic()
            with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=out, stderr=err) as child:
                try:
                    (meanwhile or child.wait)()
                finally:
                    child.terminate()
                    if child.wait():
                        raise UserError(f"`rtrecog {arguments[0]}` failed:\n{errors.read_text()}")
        return Run(monotonic() - start, output.read_text(), **json.loads(report.read_text()))


def in_child[T](job: Callable[..., T], *arguments: object) -> tuple[T, float]:
    """The job's result, and its process's peak memory in megabytes."""
    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        return child.submit(job, *arguments).result(), child.submit(probe.peak_megabytes).result()


def timed[T](job: Callable[..., T], *arguments: object, **options: object) -> tuple[T, float]:
    start = perf_counter()
    return job(*arguments, **options), perf_counter() - start


def time_each[T](job: Callable[[T], object], items: Iterable[T]) -> list[float]:
    return [timed(job, item)[1] for item in items]


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def spread(seconds: Sequence[float] | Floats) -> list[str]:
    return [duration(float(value)) for value in np.percentile(seconds, [50, 99])]


def memory(megabytes: float) -> str:
    return f"{megabytes:,.0f} MB"


def stages(calls: probe.Calls, per: int = 1, since: float = 0) -> str:
    """Each stage's own time, summed over threads, longest first. Those under 2% are left out."""
    own = {stage: sum(call[2] for call in made if call[0] >= since) for stage, made in calls.items()}
    notable = [stage for stage in sorted(own, key=own.__getitem__) if own[stage] > 0.02 * sum(own.values())]
    return ", ".join(f"{stage} {duration(own[stage] / per)}" for stage in reversed(notable))


class Target(NamedTuple):
    """A figure that must not pass `limit`, or with `at_least` must reach it."""

    what: str
    measured: str
    baseline: str
    figure: float
    limit: float
    unit: str = "×"
    at_least: bool = False

    def row(self) -> list[str]:
        met = self.figure >= self.limit if self.at_least else self.figure <= self.limit
        goal = f"{'≥' if self.at_least else '≤'} {self.limit:.4g}{self.unit}"
        return [*self[:3], f"{self.figure:.2f}{self.unit}", goal, "met" if met else "MISSED"]


def cost(what: str, seconds: float, baseline: float, limit: float) -> Target:
    return Target(what, duration(seconds), duration(baseline), seconds / baseline, limit)


def gain(what: str, seconds: float, baseline: float, limit: float) -> Target:
    return Target(what, duration(seconds), duration(baseline), baseline / seconds, limit, at_least=True)


def targets(measured: Iterable[Target]) -> str:
    return markdown_table(["target", "rtrecog", "baseline", "figure", "goal", ""], map(Target.row, measured))
