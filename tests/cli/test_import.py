"""`import`, `enroll` from files, and `objects`."""

import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from rtrecog import Gallery
from rtrecog.demo.render import views_of, write_clip
from rtrecog.enrollment import importing
from rtrecog.enrollment.photos import capture_photos
from rtrecog.model.file import load_model
from rtrecog.storage.folder import GalleryFolder
from tests.enrollment.filming import FPS, empty, standing, turning

HERE = ("--gallery", "gallery")
CLASSIC = (*HERE, "--features", "classic")


def photos(folder, name, count=3, start=0):
    folder.mkdir(parents=True, exist_ok=True)
    for number, view in enumerate(views_of(name, count, start)):
        cv2.imwrite(folder / f"{start + number}.png", np.dstack([view.image, view.mask]))
    return folder


def listed(cli):
    return {record["name"]: record["views"] for record in cli("objects", "list", "--json", *HERE).records}


def trained():
    return sorted(load_model(Path("gallery/references.npz")).names)


@pytest.fixture
def tree(tmp_path):
    photos(tmp_path / "tree" / "mug", "mug")
    photos(tmp_path / "tree" / "soda can", "can")
    return tmp_path / "tree"


def test_a_tree_as_people_have_it(cli, tree, caplog):
    photos(tree / "mug" / "deeper" / "still", "mug", 2, start=50)
    write_clip(tree / "soda can" / "turn.MP4", empty(1) + turning("can", range(0, 420, 12)), FPS)
    (tree / "nothing").mkdir()
    (tree / "mug" / "loop").symlink_to(tree / "mug")
    clutter = ".DS_Store", "mug/Thumbs.db", "mug/._0.png", "mug/0.AAE"
    for junk in *clutter, "mug/notes.txt", "mug/broken.jpg", "loose.png":
        (tree / junk).write_text("junk")
    said = cli("import", tree, *CLASSIC).err.splitlines() + caplog.messages
    skipped = [line for line in said if line.startswith("Skipped")]
    assert len(skipped) == 4
    assert all(name in "".join(skipped) for name in ("notes.txt", "broken.jpg", "loose.png", "nothing"))
    assert listed(cli)["mug"] == 5 and listed(cli)["soda can"] > 15
    assert trained() == ["mug", "soda can"]


def test_importing_again_adds_only_what_is_new(cli, tree):
    cli("import", tree, *HERE, "--no-train")
    shutil.copy(tree / "mug" / "0.png", tree / "mug" / "copy.png")
    photos(tree / "soda can", "can", 1, start=77)
    cli("import", tree, *HERE, "--no-train")
    assert listed(cli) == {"mug": 3, "soda can": 4}


def test_an_import_that_another_overtakes_adds_only_what_is_still_new(cli, tree, monkeypatch):
    files = sorted((tree / "mug").iterdir())

    def overtaken(*given):
        monkeypatch.setattr(importing, "capture_photos", capture_photos)
        Gallery("gallery", train=False).add("mug", files[:2])
        return capture_photos(*given)

    monkeypatch.setattr(importing, "capture_photos", overtaken)
    assert Gallery("gallery", train=False).add("mug", files).known == 2
    assert listed(cli) == {"mug": 3}


def test_another_gallery_in_the_tree_is_no_object(cli, tree, caplog):
    cli("import", tree, "--gallery", tree / "old", "--no-train")
    cli("import", tree, *HERE, "--no-train")
    assert "is a gallery" in caplog.text
    assert sorted(listed(cli)) == ["mug", "soda can"]


def test_a_blank_clip_or_photo_is_not_enrolled(cli):
    dark = np.random.default_rng(0).integers(10, 20, (10, 120, 160, 3), np.uint8)
    write_clip(Path("capped.mp4"), list(dark), FPS)
    cv2.imwrite("capped.png", dark[0])
    assert "shows nothing" in cli("enroll", "mug", "--source", "capped.png", *CLASSIC, fails=True).err
    cli("enroll", "mug", "--source", "capped.mp4", *CLASSIC, fails=True)
    assert not listed(cli)


@pytest.mark.parametrize("source", ["bench.mp4", "bench.png"])
@pytest.mark.parametrize("pointing", [(), ("--box", "40,150,70,60")], ids=["unpointed", "a box on bare wood"])
def test_the_bench_alone_is_refused(cli, source, pointing):
    write_clip(Path("bench.mp4"), empty(2), FPS)
    cv2.imwrite("bench.png", empty(1)[0])
    assert "--box" in cli("enroll", "mug", "--source", source, *pointing, *HERE, fails=True).err
    assert not Path("gallery").exists()


@pytest.mark.parametrize("box", ["1,2,3", "a,b,c,d", "10,10,0,50", "900,10,50,50"])
def test_a_box_that_is_none_is_named(cli, box):
    cv2.imwrite("mug.png", standing("mug"))
    assert box in cli("enroll", "mug", "--source", "mug.png", "--box", box, *CLASSIC, fails=True).err


@pytest.mark.parametrize("mode", ["steps", "turntable"])
def test_stills_of_a_turn_get_their_angles(cli, mode):
    Path("stills").mkdir()
    for number, image in enumerate(turning("mug", range(0, 360, 30))):
        cv2.imwrite(f"stills/{number}.jpg", image)
    said = cli("enroll", "mug", "--source", "stills", "--mode", mode, *HERE, "--no-train").err
    assert "12 views, outlined, with angles" in said
    assert GalleryFolder(Path("gallery")).captures()[0].angles.tolist() == list(range(0, 360, 30))


def test_a_folder_of_photos_is_pointed_to_enroll(cli, tree):
    assert "rtrecog enroll" in cli("import", tree / "mug", *CLASSIC, fails=True).err
    assert not Path("gallery").exists()


def test_a_foreign_model_stops_everything_before_any_change(cli, tree):
    Path("thesis.npz").write_text("years of work")
    cli("import", tree, *CLASSIC, "--model", "thesis.npz", fails=True)
    assert Path("thesis.npz").read_text() == "years of work" and not Path("gallery").exists()


def test_enroll_takes_a_stretch_and_a_region_of_a_clip(cli):
    clip = turning("cube", range(0, 120, 12)) + empty(1) + turning("can", range(0, 420, 12)) + empty(1)
    write_clip(Path("clip.mp4"), clip + turning("mug", range(0, 120, 12)), FPS)
    part = "--start", 1, "--end", 6, "--roi", "60,20,200,210"
    assert "with angles" in cli("enroll", "a/b", "--source", "clip.mp4", *part, *CLASSIC).err
    (stored,) = GalleryFolder(Path("gallery")).captures()
    assert [scene.shape for scene in stored.scenes()] == [(210, 200, 3)]
    assert all(box[3] > 1.3 * box[2] for box in (cv2.boundingRect(view.mask) for view in stored.views()))
    assert cv2.imread(stored.folder / "contact-sheet.jpg") is not None


@pytest.mark.parametrize(
    "command",
    [
        ["import", "tree"],
        ["enroll", "mug", "--source", "tree/mug"],
        ["enroll", "mug", "--source", "tree/mug/0.png"],
    ],
)
def test_a_cameras_region_does_not_crop_photos(cli, command):
    Path("tree/mug").mkdir(parents=True)
    cv2.imwrite("tree/mug/0.png", standing("mug"))
    Path("camera.yaml").write_text("recognition: {roi: [0, 0, 40, 40]}")
    cli(*command, *HERE, "--config", "camera.yaml")
    assert (
        cli("classify", "tree/mug/0.png", *HERE, "--config", "camera.yaml", "--json").records[0]["label"]
        == "mug"
    )


def test_enroll_warns_of_a_twin(cli, tree):
    cli("import", tree, *CLASSIC)
    assert 'confused with "mug"' in cli("enroll", "twin", "--source", tree / "mug", *HERE).err


@pytest.mark.parametrize("source", ["missing.mp4", "notes.txt", "nothing"])
def test_enroll_names_a_source_that_it_cannot_use(cli, source):
    Path("notes.txt").write_text("notes")
    Path("nothing").mkdir()
    assert source in cli("enroll", "mug", "--source", source, *CLASSIC, fails=True).err


def test_the_model_follows_each_change(cli, tree):
    cli("import", tree, *CLASSIC)
    cli("objects", "rename", "mug", "кружка", *HERE)
    assert trained() == ["soda can", "кружка"]
    cli("objects", "remove", "soda can", *HERE)
    assert trained() == ["кружка"]
    cli("objects", "restore", *HERE)
    assert trained() == ["soda can", "кружка"]


def test_one_capture_can_be_shown_and_removed(cli, tree):
    cli("import", tree, *CLASSIC)
    cli("enroll", "mug", "--source", photos(Path("more"), "mug", 2, start=20), *HERE)
    assert "capture 2" in cli("objects", "show", "mug", "--save", "sheet.png", *HERE).out
    assert cv2.imread("sheet.png") is not None
    cli("objects", "remove", "mug", "--capture", 1, *HERE)
    assert listed(cli)["mug"] == 2


def test_the_launcher_is_enroll(cli, tree):
    launcher = Path(__file__).parents[2] / "tools" / "enroll.py"
    subprocess.run(
        [sys.executable, launcher, "mug", "--source", tree / "mug", *HERE, "--no-train"], check=True
    )
    assert listed(cli) == {"mug": 3}
