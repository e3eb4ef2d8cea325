import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from rtrecog.errors import UserError
from rtrecog.evaluation.datasets import COIL_ANGLES, COIL_SYMMETRICAL, ETH80_ANIMALS, coil_view, eth80_views
from rtrecog.methods.channels import intensity
from rtrecog.settings import Settings
from rtrecog.settings.recognition import FeatureSettings
from tools import measure_pose, redo_kcmsm, redo_pca_ica


@pytest.mark.slow
def test_kcmsm_reaches_the_published_figures_and_leads(shared_data):
    animals = (eth80_views(shared_data / "eth80", name) for name in ETH80_ANIMALS)
    patterns = np.array([[redo_kcmsm.pattern(view) for view in views] for views in animals])
    rows = ("KCMSM-450", "KMSM", "CMSM-200", "MSM")
    kcmsm, *others = np.array([redo_kcmsm.table_row(row, patterns)[3] for row in rows])
    assert (kcmsm >= (89.7, 0.62)).all()
    assert (kcmsm > others).all()


@pytest.mark.slow
def test_universal_pca_finds_the_symmetrical_objects(shared_data):
    def views(number):
        pictures = (coil_view(shared_data / "coil-100", number, angle).image for angle in COIL_ANGLES)
        return [
            intensity(cv2.resize(picture, (32, 32), interpolation=cv2.INTER_AREA)) for picture in pictures
        ]

    rates = redo_pca_ica.universal_rates(np.array([views(number) for number in range(1, 101)]), "pca", 10)
    assert len(COIL_SYMMETRICAL.intersection(np.flatnonzero(rates == 100) + 1)) >= 22


@pytest.mark.slow
def test_pose_is_within_three_degrees(shared_data):
    root, numbers = shared_data / "coil-100", range(6, 10)
    model = measure_pose.enroll(root, numbers, Settings(features=FeatureSettings(kind="classic")))
    errors = [
        measure_pose.error(model, str(n), coil_view(root, n, a))
        for n in numbers
        for a in measure_pose.BETWEEN
    ]
    assert np.median(errors) <= 3


def test_reads_png_originals_and_names_what_is_missing(tmp_path):
    picture = np.full((8, 8, 3), 200, np.uint8)
    cv2.imwrite(str(tmp_path / "obj3__15.png"), picture)
    (tmp_path / "cow1" / "maps").mkdir(parents=True)
    for index in range(41):
        cv2.imwrite(str(tmp_path / "cow1" / f"cow1-090-{index:03}.png"), picture)
        cv2.imwrite(
            str(tmp_path / "cow1" / "maps" / f"cow1-090-{index:03}-map.png"), 255 * np.eye(8, dtype="B")
        )
    assert (coil_view(tmp_path, 3, 15).image == picture).all()
    assert [np.count_nonzero(view.mask) for view in eth80_views(tmp_path, "cow1")] == [8] * 41
    with pytest.raises(UserError, match="has no obj3__20"):
        coil_view(tmp_path, 3, 20)
    with pytest.raises(UserError, match="does not hold 41"):
        eth80_views(tmp_path, "cow2")


@pytest.mark.rig
def test_the_second_papers_tool_draws_every_figure(shared_data, tmp_path):
    arguments = [shared_data / "coil-100", "--out", tmp_path, "--objects", "20", "--channel", "histogram"]
    done = subprocess.run(
        [sys.executable, Path(redo_pca_ica.__file__), *arguments], capture_output=True, check=True
    )
    assert b"residual" in done.stdout
    assert sorted(path.stem[7:] for path in tmp_path.iterdir()) == ["1", "2", "3", "4a", "4b", "5"]
