import pytest

from rtrecog import Gallery
from rtrecog.demo.render import Bench, turntable, views_of
from rtrecog.model.file import load_model
from rtrecog.sources.frame import Frame
from rtrecog.station.teaching import Teacher
from rtrecog.storage.folder import GalleryFolder
from rtrecog.views import Capture
from tests.station.bench import CLASSIC, teach


@pytest.fixture
def teacher(tmp_path):
    return Teacher(lambda: Gallery(tmp_path / "gallery", CLASSIC, model=tmp_path / "model.npz"), CLASSIC)


def type_in(teacher, *keys):
    teacher.begin()
    for key in keys:
        teacher.press(key)


def test_a_name_typed_without_capitals_adds_views_to_its_object(teacher, tmp_path):
    (gallery := GalleryFolder(tmp_path / "gallery")).add("Mug", Capture(list(views_of("mug", 4))))
    type_in(teacher, *"mux", "backspace", "g", "enter")
    for number, image in enumerate(turntable(Bench(320, 240), "mug", 30, turns=2, empty=40)):
        teacher.feed(Frame(image, number, number / 10))
    teacher.close()
    assert teacher.banner()[0] == 'Learnt "Mug".'
    assert len(gallery.captures("Mug")) == 2 and load_model(tmp_path / "model.npz").names == ["Mug"]


@pytest.mark.parametrize("ending", ["escape", "enter"])
def test_a_capture_that_is_cancelled_or_saw_nothing_changes_nothing(teacher, tmp_path, ending):
    type_in(teacher, "enter", "a", "enter")
    assert teacher.takes_keys and not teacher.naming
    teacher.press(ending)
    teacher.close()
    assert not teacher.takes_keys and not list(tmp_path.iterdir())


def test_a_model_from_another_gallery_is_not_trained_over(teacher, tmp_path):
    teach(tmp_path / "elsewhere", "mug").rename(tmp_path / "model.npz")
    teacher.begin()
    assert not teacher.takes_keys and "--gallery" in teacher.banner()[0]
