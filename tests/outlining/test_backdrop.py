import cv2
import numpy as np
import pytest

from rtrecog.demo.render import views_of
from rtrecog.model.variations import clutter
from rtrecog.outlining.backdrop import backdrop_mask
from rtrecog.outlining.masks import resized_mask


def overlap(image, truth):
    mask = backdrop_mask(image)
    if mask is None:
        return np.nan
    found, truth = resized_mask(mask, image) > 0, truth > 127
    return (found & truth).sum() / (found | truth).sum()


@pytest.mark.parametrize("colour", [(0, 0, 0), (250, 250, 250), (60, 170, 40)])
def test_an_object_on_a_plain_backdrop_is_outlined(colour):
    for view in views_of("can", 4):
        image = cv2.copyTo(view.image, view.mask, np.full_like(view.image, colour))
        assert overlap(image, view.mask) > 0.88


def test_clutter_and_blank_pictures_get_no_mask():
    rng, view = np.random.default_rng(0), views_of("can", 4)[0]
    for _ in range(20):
        room = cv2.resize(clutter(160, rng, 40), view.image.shape[1::-1])
        assert backdrop_mask(cv2.copyTo(view.image, view.mask, room)) is None
    assert backdrop_mask(np.zeros((99, 99, 3), np.uint8)) is None


def test_masks_agree_with_eth80s_own(shared_data):
    photos = sorted((shared_data / "eth80").glob("*/*.jpg"))[::31]
    maps = [cv2.imread(photo.parent / "maps" / f"{photo.stem}-map.png", 0) for photo in photos]
    overlaps = [overlap(cv2.imread(photo), truth) for photo, truth in zip(photos, maps, strict=True)]
    assert np.nanmean(overlaps) > 0.92 and np.isnan(overlaps).mean() < 0.1


def test_photos_in_shops_get_no_mask(shared_data):
    photos = sorted((shared_data / "grocery" / "train").glob("*/*.jpg"))[::8]
    assert photos and all(backdrop_mask(cv2.imread(photo)) is None for photo in photos)
