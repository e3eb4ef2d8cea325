import json
import shutil
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rtrecog.demo.render import views_of
from rtrecog.errors import UserError
from rtrecog.names import clean_name, folder_for, name_of
from rtrecog.storage.folder import GalleryFolder
from rtrecog.storage.locations import locate
from rtrecog.views import Capture, View


def capture(count=2):
    return Capture(list(views_of("mug", 4)[:count]))


def listing(gallery):
    return [(stored.name, stored.id, len(stored.angles)) for stored in gallery.captures()]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def gallery(tmp_path):
    return GalleryFolder(tmp_path / "gallery")


def test_a_capture_comes_back_as_it_went_in(gallery):
    view = views_of("mug", 4)[1]
    gallery.add("mug", Capture([view, View(view.image)], [view.image]))
    (stored,) = GalleryFolder(gallery.root).captures()
    masked, bare = stored.views()
    assert np.array_equal(masked.mask, view.mask) and bare.mask is None
    assert np.abs(masked.image.astype(int) - view.image).mean() < 2
    np.testing.assert_array_equal(stored.angles, [90, np.nan])
    assert [scene.shape for scene in stored.scenes()] == [view.image.shape]


def test_any_name_stays_inside_and_apart_even_where_case_is_ignored(gallery):
    names = [
        "Mug",
        "mug",
        "../up",
        "/etc/x",
        "a/b",
        "a%2Fb",
        ".",
        "..",
        "CON",
        "кружка 杯",
        ".removed",
        "a\\b:",
    ]
    for name in names:
        gallery.add(name, capture(1))
    assert gallery.names() == sorted(names)
    assert {stored.folder.parent.parent for stored in gallery.captures()} == {gallery.root}
    assert len({stored.folder.parent.name.casefold() for stored in gallery.captures()}) == len(names)


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=20))
def test_a_folder_gives_its_name_back_even_from_a_disk_that_decomposes_accents(name):
    assert name_of(unicodedata.normalize("NFD", folder_for(name))) == clean_name(name)


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "\udcff", "x" * 241])
def test_names_that_cannot_be_kept_are_refused(gallery, name):
    with pytest.raises(UserError, match="name"):
        gallery.add(name, capture())
    assert not gallery.root.exists()


def test_removals_are_undone_latest_first(gallery):
    for name, count in ("mug", 1), ("mug", 2), ("can", 3):
        gallery.add(name, capture(count))
    before = listing(gallery)
    gallery.remove("mug", 1)
    gallery.remove("can")
    assert listing(gallery) == [("mug", 2, 2)]
    assert [stored.name for stored in gallery.restore() + gallery.restore()] == ["can", "mug"]
    assert listing(gallery) == before
    with pytest.raises(UserError, match="nothing to restore"):
        gallery.restore()


def test_restoring_overwrites_nothing_enrolled_since(gallery):
    gallery.add("mug", capture(1))
    gallery.remove("mug")
    gallery.add("mug", capture(2))
    gallery.restore("mug")
    assert listing(gallery) == [("mug", 1, 2), ("mug", 2, 1)]


def test_renaming_never_merges(gallery):
    gallery.add("mug", capture(1))
    gallery.add("can", capture(2))
    with pytest.raises(UserError, match="already"):
        gallery.rename("mug", "can")
    with pytest.raises(UserError, match='Did you mean "mug"'):
        gallery.rename("mugg", "cup")
    gallery.rename("mug", "Can")
    assert listing(gallery) == [("Can", 1, 1), ("can", 1, 2)]


def test_additions_at_once_all_land(gallery):
    added = capture()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: GalleryFolder(gallery.root).add("mug", added), range(12)))
    assert listing(gallery) == [("mug", number, 2) for number in range(1, 13)]


@pytest.mark.parametrize(
    ("file", "text", "complaint"),
    [
        ("holiday.jpg", "", "is not a gallery"),
        ("gallery.json", "{", "damaged"),
        ("gallery.json", '{"photos": []}', "another program's"),
        ("gallery.json", json.dumps({"format": "rtrecog-gallery", "version": 3}), "Upgrade"),
    ],
)
def test_what_is_not_our_gallery_is_left_alone(tmp_path, file, text, complaint):
    (tmp_path / file).write_text(text)
    before = contents(tmp_path)
    with pytest.raises(UserError, match=complaint):
        GalleryFolder(tmp_path).add("mug", capture())
    assert contents(tmp_path) == before


def test_a_removal_goes_back_to_its_object_whatever_that_is_called_now(gallery):
    for count in 1, 2:
        gallery.add("mug", capture(count))
    first, second = gallery.remove("mug", 2, view=0), gallery.remove("mug", 1)
    gallery.rename("mug", "cup")
    gallery.add("mug", capture(3))
    assert listing(gallery) == [("cup", 2, 1), ("mug", 1, 3)]
    for removal in first, second:
        gallery.restore(removal.number)
    assert listing(gallery) == [("cup", 1, 1), ("cup", 2, 2), ("mug", 1, 3)]


def test_a_removed_captures_number_is_not_used_again(gallery):
    for _ in range(2):
        gallery.add("mug", capture())
    gallery.remove("mug", 2)
    shutil.rmtree(gallery.root / ".removed")
    assert gallery.add("mug", capture()).id == 3


@pytest.mark.parametrize("enrolled_since", [False, True])
def test_restoring_loses_no_file_that_others_put_there(gallery, enrolled_since):
    folder = gallery.add("mug", capture()).folder
    shutil.copytree(folder, folder.with_name("001 (conflicted copy)"))
    folder.with_name("mine.txt").write_text("first")
    gallery.remove("mug")
    if enrolled_since:
        gallery.add("mug", capture()).folder.with_name("mine.txt").write_text("second")
    gallery.restore()
    assert {path.read_text() for path in folder.parent.glob("mine*")} == {
        "first",
        "second" if enrolled_since else "first",
    }
    assert folder.with_name("001 (conflicted copy)").is_dir()


def test_each_gallery_has_its_own_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    away = locate()
    (tmp_path / "models").mkdir()
    home = locate()
    assert home.model.resolve() == tmp_path / "models" / "references.npz" != away.model
    assert locate(home.gallery).model == home.model.resolve()
    assert len({locate(tmp_path / "models" / name).model for name in ("gallery", "a", "a.b")}) == 3
