import re
import shutil

import cv2
import numpy as np
import pytest

from rtrecog import Gallery
from rtrecog.demo.render import views_of
from rtrecog.storage.folder import GalleryFolder
from rtrecog.views import Capture, View
from tests.enrollment.filming import empty

ODD_NAME = '<b>"can" & co'
EVALUATE = ("evaluate", "--gallery", "gallery", "--features", "classic")


def enroll(tmp_path, name, shape=None, **options):
    GalleryFolder(tmp_path / "gallery").add(name, Capture(list(views_of(shape or name, **options))))


def save_photos(folder, shape, **options):
    folder.mkdir(parents=True)
    for index, view in enumerate(views_of(shape, **options)):
        cv2.imwrite(str(folder / f"{index}.png"), np.dstack([view.image, view.mask]))


@pytest.mark.slow
def test_one_capture_each_gives_an_estimate_and_a_report(cli, tmp_path):
    enroll(tmp_path, "mug", count=6)
    enroll(tmp_path, "twin", "mug", count=6, start=10)
    enroll(tmp_path, ODD_NAME, "can", count=6)
    [found] = cli(*EVALUATE, "--json", "--report", "report.html").records
    [kcmsm] = found["methods"]
    assert found["estimate"]
    assert found["objects"][-1] == {**found["objects"][-1], "name": ODD_NAME, "sets": 6, "right": 6}
    assert kcmsm["recognition"]["low"] < kcmsm["recognition"]["rate"] < 0.9
    assert kcmsm["confused_pairs"][0] == {**kcmsm["confused_pairs"][0], "first": "mug", "second": "twin"}
    assert 0.4 < kcmsm["left_out_named"]["rate"] <= 2 / 3  # each twin passes for the other

    page = (tmp_path / "report.html").read_text("utf-8")
    assert "This is an estimate" in page
    assert "&lt;b&gt;&quot;can&quot; &amp; co" in page
    assert "<b>" not in page
    assert re.findall(r"url\((\w+):", page) == ["data"] * 3
    assert not re.search("src=|href=|<script", page)
    assert not list(tmp_path.rglob("references.npz"))


@pytest.mark.slow
def test_whole_captures_give_no_estimate_and_methods_are_compared(cli, tmp_path):
    for name in ("mug", "can"):
        enroll(tmp_path, name, count=4)
        enroll(tmp_path, name, count=4, start=20)
    methods = ["msm", "pca", "ica", "pca-objects", "ica-objects"]
    table = cli(*EVALUATE, *(f"--method={method}" for method in methods)).out
    assert re.findall(r"\| (\S+) +\| 100\.0% \(", table) == methods
    assert "16 sets held out" in table
    assert "estimate" not in table


def test_a_test_tree_with_sets_strangers_and_files_to_skip(cli, tmp_path):
    for name in ("mug", "can", "vase"):
        save_photos(tmp_path / "train" / name, name, count=6)
        Gallery("gallery", {"features": {"kind": "classic"}}, train=False).add(name, f"train/{name}")
    save_photos(tmp_path / "test" / "mug", "mug", count=3, start=10)
    save_photos(tmp_path / "test" / "can" / "one visit", "can", count=3, start=10)
    save_photos(tmp_path / "test" / "cube", "cube", count=2)
    shutil.copy(tmp_path / "train" / "mug" / "1.png", tmp_path / "test" / "mug" / "learnt.png")
    (tmp_path / "test" / "mug" / "broken.jpg").write_text("no picture")

    [found] = cli(*EVALUATE, "test", "--json").records
    [kcmsm] = found["methods"]
    assert (found["estimate"], found["untested"]) == (False, ["vase"])
    assert (kcmsm["recognition"]["rate"], kcmsm["recognition"]["sets"]) == (1, 4)
    assert (kcmsm["strangers_named"]["rate"], kcmsm["strangers_named"]["sets"]) == (0, 2)
    assert kcmsm["recommended"]["strangers_named"] == 0 < kcmsm["recommended"]["named_right"]
    assert "no new photo or clip" in cli(*EVALUATE, "train", fails=True).err


@pytest.mark.slow
def test_a_gallery_that_has_learnt_the_room_is_told_so(cli, tmp_path):
    enroll(tmp_path, "mug", count=4)
    sound = cli("evaluate", "--gallery", "gallery", "--json").records[0]["methods"][0]
    assert (sound["backgrounds_named"]["rate"], sound["rooms_learnt"]) == (0, [])
    GalleryFolder(tmp_path / "gallery").add("can", Capture([View(image) for image in empty(0.2)]))
    assert "The room has been learnt with can:" in cli("evaluate", "--gallery", "gallery").out


def test_a_lone_object(cli, tmp_path):
    enroll(tmp_path, "mug", count=2)
    [found] = cli(*EVALUATE, "--json", "--report", "report.html").records
    assert found["objects"][0]["separation_ratio"] is None
    assert found["methods"][0]["separability"] is found["methods"][0]["left_out_named"] is None
    assert "A lone object" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "single view"),
        (["--method", "svm"], "no method 'svm'"),
        (["--report", "references.npz"], "must end in .html"),
        (["nowhere"], "does not exist"),
        (["--gallery", "other"], "has no objects"),
    ],
)
def test_mistakes_get_one_line(cli, tmp_path, arguments, message):
    enroll(tmp_path, "mug", count=1)
    assert message in cli(*EVALUATE, *arguments, fails=True).err.splitlines()[-1]
