import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from rtrecog.demo.render import NAMES, Bench, Pose
from rtrecog.model.calibration import Calibration
from tools.accuracy.fitting import WRONG, fit_score, left_out_rates, named_by
from tools.accuracy.sets import SETS
from tools.accuracy.trials import Answers

TOOLS = Path(__file__).parents[2] / "tools"


def made_up(seed, scale=1.0):
    rng, enrolled = np.random.default_rng(seed), np.arange(400) % 2 == 0
    energies = np.exp(rng.normal(-4, 0.6, (400, 2)) + np.outer(enrolled, [2, 0]))
    return Answers(enrolled, enrolled, scale * energies, np.zeros(400))


def test_rates_tell_first_named_and_wrong_apart():
    enrolled, right, named = (
        np.array([[1, 1, 1, 1, 0, 0, 0], [1, 1, 1, 0, 0, 0, 0], [1, 0, 0, 1, 1, 0, 0]]) > 0
    )
    assert Answers(enrolled, right, None, None).rates(named) == (0.75, 0.25, 0.5)


def test_the_fit_lets_in_the_stated_share_of_strangers():
    answers = made_up(0)
    _, named, wrong = answers.rates(named_by(fit_score([answers]), answers))
    assert named > 0.85 and wrong == pytest.approx(WRONG, abs=0.01)


def test_a_set_is_reported_under_a_fit_that_never_saw_it():
    rates = left_out_rates(
        {"usual": made_up(0), "odd": made_up(1, 30), "odd, 1 to 3 objects": made_up(2, 30)}
    )
    assert rates["odd"][2] > 0.5


@pytest.mark.parametrize("name", SETS)
def test_no_photo_is_both_enrolled_and_asked(shared_data, name):
    splits = SETS[name](shared_data)
    assert len(splits) >= 10 and all(
        split.enrolled and set(split.asked).isdisjoint(split.enrolled) for split in splits
    )


@pytest.mark.rig
def test_the_tools_run_on_a_set_of_files(tmp_path):
    def tool(name):
        command = [
            sys.executable,
            TOOLS / name,
            tmp_path,
            "coil-100",
            "--features",
            "classic",
            "--work",
            tmp_path / "w",
        ]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()

    (tmp_path / "coil-100").mkdir()
    for number, name in enumerate(NAMES[:3], 1):
        for angle in (0, 25, 90, 165, 180, 270):
            photo = Bench(160, 160).frame(Pose(name, angle, size=0.7))
            cv2.imwrite(tmp_path / "coil-100" / f"obj{number}__{angle}.png", photo)
    measured = tool("measure_accuracy.py")
    assert measured[2].replace("|", "").split()[:3] == ["coil-100", "5", "100.0%"] and "kcmsm" in measured[-1]
    assert tool("measure_scale.py")[-1].replace("|", "").split()[:3] == ["all", "6", "100.0%"]
    assert json.loads(tool("calibrate.py")[-1])["thresholds"].keys() < set(Calibration._fields)
