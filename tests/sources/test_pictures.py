import sys

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from rtrecog.demo.render import Bench, Pose
from rtrecog.errors import UserError
from rtrecog.sources.pictures import pictures_in, read_picture

BGR = Bench(160, 120).frame(Pose("mug"))
GREY = cv2.cvtColor(BGR, cv2.COLOR_BGR2GRAY)
PHOTO = Image.fromarray(BGR[..., ::-1])


def sideways(path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    PHOTO.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif, quality=95)


SAVED = {
    "upper.JPG": lambda path: PHOTO.save(path, quality=95),
    "sideways.jpg": sideways,
    "sideways.png": sideways,
    "print.jpg": lambda path: PHOTO.convert("CMYK").save(path, quality=95),
    "really-png.jpg": lambda path: PHOTO.save(path, "PNG"),
    "opaque.png": lambda path: PHOTO.convert("RGBA").save(path),
    "deep.png": lambda path: cv2.imwrite(path, BGR.astype(np.uint16) * 257),
    "deep.tif": lambda path: cv2.imwrite(path, BGR.astype(np.uint16) * 257),
    "web.webp": lambda path: PHOTO.save(path, quality=95),
    "phone.HEIC": lambda path: pillow_heif.from_pillow(PHOTO).save(path, quality=95),
    "grey.png": lambda path: cv2.imwrite(path, GREY),
    "grey-deep.png": lambda path: cv2.imwrite(path, GREY.astype(np.uint16) * 257),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved_it_reads_the_same(tmp_path, name):
    SAVED[name](tmp_path / name)
    view, expected = read_picture(tmp_path / name), np.dstack([GREY] * 3) if "grey" in name else BGR
    assert view.mask is None and view.image.dtype == np.uint8
    assert np.abs(view.image.astype(int) - expected).mean() < 3


def test_alpha_becomes_the_mask_and_hides_what_lies_under_it(tmp_path):
    mask = Bench(160, 120).mask(Pose("mug"))
    cv2.imwrite(tmp_path / "cut.png", np.dstack([BGR, mask]))
    view = read_picture(tmp_path / "cut.png")
    assert np.array_equal(view.mask, mask) and len(np.unique(view.image[mask == 0])) == 1


@pytest.mark.parametrize("length", [0, 20, 1500])
def test_a_file_cut_short_is_refused_by_name(tmp_path, length):
    (tmp_path / "cut.jpg").write_bytes(cv2.imencode(".jpg", BGR)[1].tobytes()[:length])
    with pytest.raises(UserError, match=r"cut\.jpg"):
        read_picture(tmp_path / "cut.jpg")


def test_heic_without_its_extra_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(UserError, match="`heic` extra"):
        read_picture(tmp_path / "phone.heic")


def test_pictures_come_in_natural_order(tmp_path):
    for name in "a10.png", "A2.PNG", "a1.jpg", "._a1.jpg", "Thumbs.db":
        (tmp_path / name).touch()
    assert [path.name for path in pictures_in(tmp_path)] == ["a1.jpg", "A2.PNG", "a10.png"]
