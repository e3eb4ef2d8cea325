"""The public `Gallery`: its changes, and the model that follows them."""

import shutil

import cv2
import numpy as np
import PIL.Image
import pytest

from rtrecog import Gallery, Recognizer, UserError
from rtrecog.demo.render import Bench, Pose, views_of
from rtrecog.model import building, cache
from rtrecog.model.file import load_model
from rtrecog.storage.captures import StoredCapture
from rtrecog.views import Capture

CLASSIC = {"features": {"kind": "classic"}}


def teach(gallery, *names):
    with gallery.changing():
        for name in names:
            gallery.keep(name, Capture(list(views_of(name, 4))))
    return gallery


def trained(gallery):
    return load_model(gallery.model_path).names


@pytest.fixture
def gallery(tmp_path):
    return teach(Gallery(tmp_path / "gallery", CLASSIC), "mug")


def test_from_photos_to_a_drawn_result(tmp_path):
    bench, gallery = Bench(), Gallery(tmp_path / "new" / "objects")
    photos = [
        bench.frame(Pose("mug", angle, 0.25, size=0.4), Pose("cube", 0, 0.7, size=0.4)) for angle in (0, 120)
    ]
    box = bench.box(Pose("mug", 0, 0.25, size=0.4))
    assert gallery.add("mug", [photos[0], PIL.Image.fromarray(photos[1][..., ::-1])], box=box).views == 2
    assert gallery.add("mug", photos[1:]).known == 1
    gallery.rename("mug", "tea mug")
    asked = bench.frame(Pose("cube", 0, 0.25, size=0.4), Pose("mug", 20, 0.7, size=0.5))
    (seen,) = gallery.recognizer().detect(asked).objects
    assert (gallery.names, seen.label) == (["tea mug"], "tea mug") and seen.box.x > 320
    assert Recognizer(tmp_path / "new" / "objects").detect(asked).objects == (seen,)


def test_only_new_captures_are_described(gallery, monkeypatch):
    read, views = [], StoredCapture.views
    monkeypatch.setattr(StoredCapture, "views", lambda capture: read.append(capture.name) or views(capture))
    teach(gallery, "can").rename("mug", "cup")
    assert trained(gallery) == ["can", "cup"] and read == ["can"]


def test_a_damaged_cache_is_made_again(gallery):
    before = load_model(gallery.model_path).whitening.whitenings[0].mean
    (cached,) = gallery.folder.captures()[0].folder.glob(".features*")
    cached.write_bytes(cached.read_bytes()[:1000])
    np.testing.assert_allclose(gallery.train().whitening.whitenings[0].mean, before, atol=1e-5)


@pytest.mark.slow
def test_the_settings_belong_to_the_gallery_and_outlive_its_last_object(gallery):
    Gallery(gallery.folder.root, {"matching": {"method": "msm"}}).train()
    Gallery(gallery.folder.root).remove("mug")
    assert not gallery.model_path.exists()
    Gallery(gallery.folder.root).restore()
    kept = load_model(gallery.model_path)
    assert (kept.describer.kind, kept.matcher.settings.method) == ("classic", "msm")
    assert Gallery(gallery.folder.root, {"features": {"kind": "paper"}}).train().describer.kind == "paper"


def test_a_model_kept_elsewhere_keeps_its_own_settings(gallery, tmp_path):
    Gallery(gallery.folder.root, {"features": {"kind": "paper"}}, model=tmp_path / "paper.npz").train()
    assert Gallery(gallery.folder.root, model=tmp_path / "paper.npz").train().describer.kind == "paper"
    assert Gallery(gallery.folder.root).train().describer.kind == "classic"


def test_another_file_in_the_models_place_is_left_alone(gallery, tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match="not an rtrecog model"):
        Gallery(gallery.folder.root, model=path).remove("mug")
    assert path.read_text() == "mine" and gallery.names == ["mug"]


def test_no_object_leaves_a_model_unless_it_left_the_gallery_or_the_user_says_so(gallery, tmp_path):
    copy = Gallery(shutil.copytree(gallery.folder.root, tmp_path / "copy"), model=gallery.model_path)
    teach(gallery, "can")
    for other in Gallery(tmp_path / "empty", model=gallery.model_path), copy:
        with pytest.raises(UserError, match="never in the gallery"):
            teach(other, "cube")
        assert "cube" not in other.names and other.recognizer().model.names == ["can", "mug"]
    assert copy.train(replace=True).names == ["mug"]


def test_a_failed_training_is_caught_up_with(gallery, monkeypatch):
    def full_disk(*_):
        raise UserError("Cannot write")

    with monkeypatch.context() as patch, pytest.raises(UserError):
        patch.setattr(building, "save_model", full_disk)
        teach(gallery, "can")
    assert trained(gallery) == ["mug"]
    assert Recognizer(gallery.folder.root).model.names == trained(gallery) == ["can", "mug"]


def test_a_rename_during_training_is_no_damage(gallery, monkeypatch, caplog):
    teach(Gallery(gallery.folder.root, train=False), "can", "cube")
    describe = cache.describe_views

    def overtaken(*given):
        monkeypatch.setattr(cache, "describe_views", describe)
        Gallery(gallery.folder.root, train=False).rename("cube", "die")
        return describe(*given)

    monkeypatch.setattr(cache, "describe_views", overtaken)
    assert gallery.train().names == ["can", "die", "mug"] and not caplog.text


def test_a_view_deleted_by_hand_is_dropped_with_the_cache_or_without(gallery):
    folder = gallery.folder.captures()[0].folder
    (folder / "view-002.jpg").unlink()
    assert gallery.recognizer().model.poses.angles.tolist() == [0, 90, 270]


def test_what_others_put_in_is_named_and_system_folders_are_passed_over(gallery, caplog):
    folder = gallery.folder.captures()[0].folder
    for system in "lost+found", "@eaDir", "__MACOSX":
        (gallery.folder.root / system).mkdir()
    shutil.copy(folder / "view-000.jpg", folder / "mine.jpg")
    assert gallery.train().names == ["mug"]
    assert "mine.jpg" in caplog.text and "lost+found" not in caplog.text


@pytest.mark.parametrize(
    ("file", "views"), [("capture.json", 4), ("view-001.jpg", 3), ("view-000-mask.png", 3)]
)
def test_damage_is_named_while_the_rest_goes_on_working(gallery, caplog, file, views):
    damaged = teach(gallery, "can").folder.captures("mug")[0].folder / file
    damaged.write_bytes(damaged.read_bytes()[:40])
    assert gallery.recognizer().model.names == ["can", "mug"]
    assert str(damaged) in caplog.text and len(gallery.folder.captures("mug")[0].views()) == views


def test_a_second_import_follows_renames_and_removals(tmp_path):
    def photograph(name, angle):
        (tmp_path / "tree" / name).mkdir(parents=True, exist_ok=True)
        view = views_of(name, 1, angle)[0]
        cv2.imwrite(tmp_path / "tree" / name / f"{angle}.png", np.dstack([view.image, view.mask]))

    gallery = Gallery(tmp_path / "gallery", CLASSIC, train=False)
    for name in "mug", "can", "cube":
        photograph(name, 0)
    gallery.add_tree(tmp_path / "tree")
    gallery.rename("mug", "cup")
    gallery.remove("can")
    photograph("mug", 40)
    gallery.add_tree(tmp_path / "tree")
    assert [(c.name, len(c.numbers)) for c in gallery.folder.captures()] == [
        ("cube", 1),
        ("cup", 1),
        ("cup", 1),
    ]


@pytest.mark.slow
def test_what_is_not_this_is_never_named_and_survives_training(tmp_path):
    def twin(angle):
        """The mug with its colours a little off."""
        pose = Pose("mug", angle)
        tinted = cv2.transform(bench.frame(pose), np.array([[0.7, 0.3, 0], [0.25, 0.55, 0.2], [0.1, 0, 0.9]]))
        return cv2.copyTo(tinted, bench.mask(pose), bench.frame())

    bench, gallery = Bench(), Gallery(tmp_path)
    gallery.keep("mug", Capture(list(views_of("mug"))))
    assert gallery.recognizer().classify(twin(100)).label == "mug"
    gallery.add_not_this([twin(angle) for angle in (0, 80, 160, 240)])
    gallery.model_path.unlink()
    assert gallery.names == ["mug"] and not gallery.recognizer({"strictness": 0}).detect(twin(100)).objects
    mugs = (gallery.recognizer().classify(bench.frame(Pose("mug", angle))) for angle in (40, 100))
    assert [verdict.label for verdict in mugs] == ["mug", "mug"]


@pytest.mark.slow
def test_a_large_gallery_keeps_its_spaces_until_it_has_changed_enough(tmp_path, monkeypatch):
    def axes():
        return load_model(gallery.model_path).whitening.whitenings[0].axes

    monkeypatch.setattr(building, "SETTLED", 3)
    monkeypatch.setattr(building, "DRIFT", 0.4)
    gallery = teach(Gallery(tmp_path / "gallery", CLASSIC), "mug", "can", "cube")
    first = axes()
    teach(gallery, "carton")
    assert np.array_equal(axes(), first)
    assert gallery.recognizer().classify([views_of("carton", 4, start=5)[0].image]).best == "carton"
    teach(gallery, "vase")
    assert not np.array_equal(second := axes(), first)
    teach(gallery, "bottle").train()
    assert not np.array_equal(axes(), second)


@pytest.mark.slow
def test_a_prepared_gallery_learns_only_what_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "SETTLED", 3)
    monkeypatch.setattr(building, "DRIFT", 1)
    teach(Gallery(tmp_path, CLASSIC), "mug", "can", "cube")
    (gallery := Gallery(tmp_path)).prepare()
    read, samples_of = set(), cache.capture_samples
    monkeypatch.setattr(
        cache, "capture_samples", lambda one, *rest: read.add(one.name) or samples_of(one, *rest)
    )
    teach(gallery, "carton")
    assert read == {"carton"}
    gallery.remove("can", capture=1, view=0)
    assert read == {"carton", "can"}
    recognizer = gallery.recognizer()
    assert all(
        recognizer.classify(views_of(name, 4, start=5)[1].image).best == name for name in gallery.names
    )


def test_photos_that_are_left_out_are_said_to_be(shared_data, tmp_path):
    photos = shared_data / "grocery/train/Yoggi-Vanilla-Yoghurt"
    added, count = Gallery(tmp_path, train=False).add("yoghurt", photos), len(list(photos.iterdir()))
    assert [problem.split(" photos")[0] for problem in added.problems] == [
        f"{count - added.views} of the {count}"
    ]
