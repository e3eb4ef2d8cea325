import numpy as np
import pytest

from rtrecog.demo.render import views_of
from rtrecog.errors import UserError
from rtrecog.model.building import rebuild
from rtrecog.settings import Settings
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.folder import GalleryFolder
from rtrecog.views import Capture

CLASSIC = Settings(features={"kind": "classic"})


@pytest.fixture
def gallery(tmp_path):
    gallery = GalleryFolder(tmp_path / "gallery")
    gallery.add("mug", Capture(list(views_of("mug", 4))))
    return gallery


def test_only_new_captures_are_described(gallery, tmp_path, monkeypatch):
    rebuild(gallery, tmp_path / "model.npz", CLASSIC)
    gallery.add("can", Capture(list(views_of("can", 4))))
    read, views = [], StoredCapture.views
    monkeypatch.setattr(StoredCapture, "views", lambda capture: read.append(capture.name) or views(capture))
    assert sorted(rebuild(gallery, tmp_path / "model.npz", CLASSIC).names) == ["can", "mug"]
    assert read == ["can"]


def test_a_damaged_cache_is_made_again(gallery, tmp_path):
    first = rebuild(gallery, tmp_path / "model.npz", CLASSIC)
    (cache,) = gallery.captures()[0].folder.glob(".features*")
    cache.write_bytes(cache.read_bytes()[:1000])
    second = rebuild(gallery, tmp_path / "model.npz", CLASSIC)
    np.testing.assert_allclose(second.verifier.usual, first.verifier.usual, atol=1e-4)


def test_a_rebuild_keeps_the_models_settings_unless_told_otherwise(gallery, tmp_path):
    path = tmp_path / "model.npz"
    rebuild(gallery, path, Settings(features={"kind": "classic"}, matching={"method": "msm"}))
    kept = rebuild(gallery, path, Settings())
    assert (kept.describer.kind, kept.matching.method) == ("classic", "msm")
    assert rebuild(gallery, path, Settings(features={"kind": "paper"})).describer.kind == "paper"


def test_an_empty_gallery_has_no_model(gallery, tmp_path):
    rebuild(gallery, path := tmp_path / "model.npz", CLASSIC)
    gallery.remove("mug")
    assert rebuild(gallery, path, CLASSIC) is None
    assert not path.exists()


def test_another_file_in_the_models_place_is_left_alone(gallery, tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    gallery.remove("mug")
    with pytest.raises(UserError, match="not an rtrecog model"):
        rebuild(gallery, path, CLASSIC)
    assert path.read_text() == "mine"
