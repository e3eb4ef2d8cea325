import re
import subprocess
import sys
from itertools import count
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

from rtrecog.features.describer import Describer
from rtrecog.model import training
from rtrecog.model.samples import describe_views
from rtrecog.settings.recognition import TrainingSettings
from tools.benchmarks import probe
from tools.benchmarks.measuring import cost, gain
from tools.benchmarks.objects import Described, Population, rendered


def test_every_stage_names_a_function():
    for target in {target for stages in probe.STAGES.values() for target in stages.values()}:
        assert callable(resolve_name(f"rtrecog.{target}"))


def test_a_stage_is_not_charged_for_those_inside_it(monkeypatch):
    monkeypatch.setattr(probe, "monotonic", count().__next__)
    monkeypatch.setattr(training, "fit_finder", lambda: "done")
    monkeypatch.setattr(training, "fit_model", lambda: training.fit_finder() + training.fit_finder())
    calls = probe.watch({"outer": "model.training:fit_model", "inner": "model.training:fit_finder"})
    assert training.fit_model() == "donedone"
    assert calls == {"inner": [(1, 2, 1), (3, 4, 1)], "outer": [(0, 5, 3)]}


def test_targets_can_be_missed():
    met = cost("", 3, 2, 2), gain("", 1, 31, 30)
    missed = cost("", 5, 2, 2), gain("", 1, 29, 30)
    assert [target.row()[-1] for target in met + missed] == 2 * ["met"] + 2 * ["MISSED"]


@pytest.mark.slow
def test_derived_objects_lie_as_far_apart_as_described_ones():
    describer = Describer("classic")
    samples = [describe_views("", rendered(index, 1), describer, TrainingSettings()) for index in range(12)]
    population = Population([Described(one, one.clean) for one in samples])

    def distances(indices):
        means = np.array([population[i].samples.varied.mean(axis=(0, 1, 2), dtype=float) for i in indices])
        return np.linalg.norm(means[:, None] - means, axis=2)[np.triu_indices(len(means), 1)]

    described, derived = distances(range(12)), distances(range(12, 60))
    assert derived.mean() == pytest.approx(described.mean(), rel=0.25)
    assert min(described.min(), derived.min()) > 0.1 * described.mean()


@pytest.mark.rig
def test_every_suite_gives_its_tables(tmp_path):
    suites = "train commands replay live keep update detect estimators window training scale huge".split()  # noqa: SIM905
    tool = Path(probe.__file__).parents[1] / "benchmark.py"
    command = [sys.executable, tool, *suites, "--quick", "--features", "classic", "--work", tmp_path]
    report = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, cwd=tmp_path).stdout
    sections = re.split(r"^## ", report, flags=re.MULTILINE)[1:]
    assert [section.split()[0] for section in sections] == suites
    assert all(re.search(r"\| [\d.]+ [mµ]?s +\|", section) for section in sections)
    assert not re.search(r"\bnan\b", report)
