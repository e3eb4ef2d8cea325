import struct
import sys

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageOps

from rtrecog.demo.render import Bench, Pose
from rtrecog.errors import UserError
from rtrecog.sources.pictures import as_view, is_picture, pictures_in, read_picture
from tests.sources.colour_spaces import ADOBE, P3, inked, press_profile, profile, seen_in

BGR = Bench(160, 120).frame(Pose("mug"))
RED = np.s_[8:24, 8:24]
BGR[:32, :32] = 40, 40, 220  # where colour spaces differ most
GREY = cv2.cvtColor(BGR, cv2.COLOR_BGR2GRAY)
PHOTO = Image.fromarray(BGR[..., ::-1])


def exif_of(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def sideways(path, format=None):
    PHOTO.transpose(Image.Transpose.ROTATE_90).save(path, format, exif=exif_of(6), quality=95)


def heic(path, photo=PHOTO, **options):
    pillow_heif.from_pillow(photo).save(path, quality=95, **options)


def heic_turned_as_phones_do(path):
    heic(path, PHOTO.transpose(Image.Transpose.ROTATE_90), exif=exif_of(6).tobytes())
    assert b"irot" in path.read_bytes()


def heic_turned_only_in_exif(path):
    upright, turned = exif_of(1).tobytes(), exif_of(6).tobytes()
    heic(path, PHOTO.transpose(Image.Transpose.ROTATE_90), exif=upright)
    path.write_bytes(path.read_bytes().replace(upright, turned))


def adobe_by_exif(path):
    exif = exif_of(6)
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    seen_in(ADOBE, PHOTO).transpose(Image.Transpose.ROTATE_90).save(path, exif=exif, quality=95)


def sideways_with_a_mistyped_tag(path):
    tags = struct.pack("<HHHIIHHI4sI", 2, 274, 3, 1, 6, ExifTags.Base.XResolution, 2, 3, b"72", 0)
    PHOTO.transpose(Image.Transpose.ROTATE_90).save(path, exif=b"Exif\0\0II*\0\x08\0\0\0" + tags, quality=95)


def with_profile(space, mode="RGB", **options):
    photo = seen_in(space, PHOTO).convert(mode)
    return lambda path: photo.save(path, icc_profile=profile(space), quality=95, **options)


SAVED = {
    "upper.JPG": lambda path: PHOTO.save(path, quality=95),
    "sideways.jpg": sideways,
    "sideways.png": sideways,
    "sideways.tif": lambda path: PHOTO.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif_of(6)),
    "mistyped-tag.jpg": sideways_with_a_mistyped_tag,
    "broken-exif.png": lambda path: PHOTO.save(path, exif=b"junk" * 9),
    "print.jpg": lambda path: PHOTO.convert("CMYK").save(path, quality=95),
    "really-png.jpg": lambda path: PHOTO.save(path, "PNG"),
    "opaque.png": lambda path: PHOTO.convert("RGBA").save(path),
    "deep.png": lambda path: cv2.imwrite(path, BGR.astype(np.uint16) * 257),
    "deep.tif": lambda path: cv2.imwrite(path, BGR.astype(np.uint16) * 257),
    "web.webp": lambda path: PHOTO.save(path, quality=95),
    "phone.HEIC": heic,
    "camera.HIF": heic,
    "really-heic.jpg": heic,
    "turned.heic": heic_turned_as_phones_do,
    "turned-in-exif.heic": heic_turned_only_in_exif,
    "sideways.avif": sideways,
    "sideways": lambda path: sideways(path, "JPEG"),
    "really-jpeg.mp4": lambda path: sideways(path, "JPEG"),
    "with-gain-map.jpg": lambda path: PHOTO.save(
        path, "MPO", save_all=True, append_images=[PHOTO], quality=95
    ),
    "two-pages.tif": lambda path: PHOTO.save(path, save_all=True, append_images=[PHOTO]),
    "plain.bmp": PHOTO.save,
    "plain.ppm": PHOTO.save,
    "p3.jpg": with_profile(P3),
    "p3.png": with_profile(P3, "RGBA"),
    "p3.avif": with_profile(P3),
    "p3.heic": lambda path: heic(path, seen_in(P3, PHOTO), icc_profile=profile(P3)),
    "p3-by-number.heic": lambda path: heic(
        path, seen_in(P3, PHOTO), color_primaries=12, transfer_characteristics=13, matrix_coefficients=6
    ),
    "adobe.tif": lambda path: seen_in(ADOBE, PHOTO).save(path, icc_profile=profile(ADOBE)),
    "adobe-by-exif.jpg": adobe_by_exif,
    "broken-profile.jpg": lambda path: PHOTO.save(path, icc_profile=b"junk" * 99, quality=95),
    "print-with-profile.tif": lambda path: inked(PHOTO).save(path, icc_profile=press_profile()),
    "grey-with-rgb-profile.png": lambda path: Image.fromarray(GREY).save(path, icc_profile=profile(P3)),
    "grey.png": lambda path: cv2.imwrite(path, GREY),
    "grey-deep.png": lambda path: cv2.imwrite(path, GREY.astype(np.uint16) * 257),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved_it_reads_the_same(tmp_path, name):
    SAVED[name](tmp_path / name)
    view, expected = read_picture(tmp_path / name), np.dstack([GREY] * 3) if "grey" in name else BGR
    assert is_picture(tmp_path / name) and view.mask is None and view.image.dtype == np.uint8
    assert np.abs(view.image.astype(int) - expected).mean() < 3
    assert np.abs(view.image[RED].mean(axis=(0, 1)) - expected[RED].mean(axis=(0, 1))).max() < 5


@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_is_undone_as_pillow_does_it(tmp_path, orientation):
    PHOTO.save(tmp_path / "photo.png", exif=exif_of(orientation))
    with Image.open(tmp_path / "photo.png") as photo:
        assert np.array_equal(as_view(photo).image[..., ::-1], ImageOps.exif_transpose(photo))


def test_a_pil_image_is_seen_in_its_profile_too():
    photo = seen_in(P3, PHOTO)
    assert cv2.absdiff(as_view(photo).image, BGR).max() > 15
    photo.info["icc_profile"] = profile(P3)
    assert cv2.absdiff(as_view(photo).image, BGR).max() < 6


@pytest.mark.parametrize("tags", [{ExifTags.Base.DNGVersion: b"\1\4\0\0"}, {ExifTags.Base.NewSubfileType: 1}])
def test_a_raw_files_preview_is_not_taken_for_the_photo(tmp_path, tags):
    PHOTO.save(tmp_path / "raw", "TIFF", tiffinfo=tags)
    with pytest.raises(UserError, match="RAW file"):
        read_picture(tmp_path / "raw")


def test_a_table_that_starts_like_a_picture_is_none(tmp_path):
    for text in "BMW,Audi,Volvo,Fiat\n1,2,3,4\n", "P1\nP2\n":
        (tmp_path / "table.csv").write_text(text)
        assert not is_picture(tmp_path / "table.csv")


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
    heic(tmp_path / "phone.jpg")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(UserError, match="`heic` extra"):
        read_picture(tmp_path / "phone.jpg")


def test_pictures_come_in_natural_order(tmp_path):
    for name in "a10.png", "A2.PNG", "a1.jpg", "._a1.jpg", "Thumbs.db", "a1.AAE":
        (tmp_path / name).touch()
    assert [path.name for path in pictures_in(tmp_path)] == ["a1.jpg", "A2.PNG", "a10.png"]


@pytest.mark.parametrize("white", [1, 255])
def test_grey_in_floats_is_not_black(tmp_path, white):
    Image.fromarray(GREY * np.float32(white / 255)).save(tmp_path / "grey.tif")
    assert np.array_equal(read_picture(tmp_path / "grey.tif").image[..., 0], GREY)


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_large_photo_may_be_read_smaller(tmp_path, mode):
    PHOTO.resize((1600, 1201), Image.Resampling.NEAREST).convert(mode).save(tmp_path / "large.png")
    small = read_picture(tmp_path / "large.png", least_side=200).image
    assert small.shape == (401, 534, 3) and cv2.absdiff(cv2.resize(small, (160, 120)), BGR).mean() < 2
