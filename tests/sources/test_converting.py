import numpy as np
import pytest
from av import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from rtrecog.sources.converting import BLOCK, Converter

TAGS = [
    {},
    {"colorspace": Colorspace.ITU709},
    {"color_range": ColorRange.JPEG},
    {"color_primaries": ColorPrimaries.BT2020, "color_trc": ColorTrc.ARIB_STD_B67},
    {"color_primaries": ColorPrimaries.SMPTE432, "color_trc": ColorTrc.BT709},
]


def frame_of(width, tags):
    pixels = np.full((32, width, 3), (200, 90, 40), np.uint8)
    frame = VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="yuv420p")
    for name, value in tags.items():
        setattr(frame, name, value)
    return frame


@pytest.mark.parametrize("tags", TAGS)
def test_colours_do_not_depend_on_the_width(tags):
    even, odd = (Converter()(frame_of(width, tags)) for width in (4 * BLOCK, 4 * BLOCK + 6))
    assert odd.shape == (32, 4 * BLOCK + 6, 3)
    assert np.abs(even.astype(int) - odd[:, : 4 * BLOCK]).max() <= 1


def test_a_picture_outlasts_the_next_frame():
    convert = Converter()
    kept = (first := convert(frame_of(4 * BLOCK, {}))).copy()
    assert (convert(frame_of(4 * BLOCK, {"color_range": ColorRange.JPEG})) != kept).any()
    assert (first == kept).all()
