"""Trees that are zipped, or split for training and testing."""

import shutil
import tempfile
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

import cv2
import numpy as np
import pytest

from rtrecog import Gallery, UserError
from rtrecog.demo.render import views_of
from rtrecog.sources import zips

HERE = ("--gallery", "gallery", "--features", "classic")


def photo(name, angle=0):
    (view,) = views_of(name, 1, angle)
    return cv2.imencode(".png", np.dstack([view.image, view.mask]))[1].tobytes()


def zipped(path, *names):
    with ZipFile(path, "w") as packed:
        for number, name in enumerate(names):
            packed.writestr(name, photo("can" if "can" in name else "mug", 9 * number))
    return path


def tree(path, *names):
    shutil.unpack_archive(zipped(path.with_suffix(".zip"), *names), path)
    return path


@pytest.fixture
def gallery(tmp_path):
    return Gallery(tmp_path / "gallery", {"features": {"kind": "classic"}}, train=False)


@pytest.mark.parametrize(
    "names",
    [
        ["mug/0.png", "can/0.png"],
        ["My photos/mug/0.png", "My photos/can/0.png", "__MACOSX/My photos/mug/._0.png"],
        ["mug\\0.png", "can\\0.png"],
        ["./mug/0.png", "./can/0.png"],
        ["mug-!-0.jpg", "can-!-0.jpg"],
        ["set/train/mug/0.png", "set/train/can/0.png", "set/valid/cube/0.png"],
    ],
    ids=["plain", "Finder", "PowerShell", "dotted", "Teachable Machine", "split"],
)
def test_a_zip_is_a_tree_whatever_its_name(gallery, tmp_path, names):
    gallery.add_tree(zipped(tmp_path / "upload", *names))
    assert gallery.names == ["can", "mug"]


def test_a_name_that_macos_zipped_keeps_its_letters(gallery, tmp_path):
    path = zipped(tmp_path / "a.zip", "XXXXXXXXXXXX/0.png")
    path.write_bytes(path.read_bytes().replace(b"X" * 12, "кружка".encode()))
    gallery.add_tree(path)
    assert gallery.names == ["кружка"]


def test_a_zip_of_one_objects_photos_is_enrolled(gallery, tmp_path):
    path = zipped(tmp_path / "mug-samples.zip", "0.jpg", "1.jpg")
    with pytest.raises(UserError, match=f'enroll NAME --source "{path}"'):
        gallery.add_tree(path)
    assert gallery.add("mug", path).views == 2


def test_a_zip_leaves_nothing_behind_and_is_named_in_messages(gallery, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    path = zipped(tmp_path / "a.zip", "mug/0.png", "../../out.png", "mug/../../../out.png")
    with ZipFile(path, "a") as packed:
        packed.writestr("mug/notes.txt", "notes")
    (problem,) = gallery.add_tree(path)["mug"].problems
    assert problem.startswith(str(path / "mug" / "notes.txt")) and not any(scratch.iterdir())


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 999), ("MOST_FILES", 1)])
def test_a_zip_over_a_limit_is_refused(gallery, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(zips, limit, value)
    with pytest.raises(UserError, match="unpacks to more than"):
        gallery.add_tree(zipped(tmp_path / "a.zip", "mug/0.png", "can/0.png"))


def test_a_zip_that_could_swell_in_memory_is_refused(gallery, tmp_path):
    with ZipFile(tmp_path / "a.zip", "w", ZIP_LZMA) as packed:
        packed.writestr("mug/0.png", photo("mug"))
    with pytest.raises(UserError, match="unusual method"):
        gallery.add_tree(tmp_path / "a.zip")


def test_a_zip_that_is_cut_short_is_called_so(gallery, tmp_path):
    path = zipped(tmp_path / "a.zip", "mug/0.png")
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(UserError, match="cut short"):
        gallery.add_tree(path)


@pytest.mark.parametrize("form", [tree, zipped])
def test_import_takes_the_training_part_and_evaluate_the_test_part(cli, form, caplog):
    names = [f"{part}/{name}/0.png" for part in ("train", "val", "test") for name in ("mug", "can")]
    given = form(Path("data"), *names, "test/mug/1.png")
    cli("import", given, *HERE, "--no-train")
    assert Gallery("gallery").names == ["can", "mug"] and "test and val" in caplog.text
    (result,) = cli("evaluate", given, *HERE, "--json").records
    assert [method["recognition"]["sets"] for method in result["methods"]] == [3]


@pytest.mark.parametrize("names", [["train/0.png"], ["car/0.png", "train/kitchen/0.png"]])
def test_a_toy_train_is_an_object(gallery, tmp_path, names):
    gallery.add_tree(tree(tmp_path / "toys", *names))
    assert "train" in gallery.names


def test_a_split_without_classes_is_refused(gallery, tmp_path):
    with pytest.raises(UserError, match="not sorted by object"):
        gallery.add_tree(tree(tmp_path / "data", "train/0.png", "test/0.png"))
