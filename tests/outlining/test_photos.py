"""A fragment of an object is not learnt as the object."""

import numpy as np

from rtrecog.outlining.masks import box_of
from rtrecog.outlining.photos import outline_photos
from rtrecog.sources.pictures import pictures_in, read_picture


def lengths(paths, describer):
    """Of each photo's mask, as a share of the photo's side."""
    masks = outline_photos([read_picture(path).image for path in paths], describer)
    return np.array([max(box_of(mask)[2:]) / mask.size**0.5 for mask in masks])


def test_on_a_plain_backdrop_the_whole_cow_is_outlined_and_not_a_leg(shared_data, describer):
    assert lengths(pictures_in(shared_data / "eth80/cow8")[::2], describer).min() > 0.45


def test_in_clutter_a_photo_in_which_only_the_logo_was_found_is_left_out(shared_data, describer):
    found = lengths(pictures_in(shared_data / "grocery/train/Yoggi-Vanilla-Yoghurt"), describer)
    assert 5 < np.count_nonzero(found) < len(found) and found[found > 0].min() > 0.35
