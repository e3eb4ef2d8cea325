"""From a decoded frame to an upright BGR picture in ordinary colours."""

from typing import Any

import cv2
import numpy as np
from av import VideoFrame
from av.sidedata.sidedata import Type
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter

from rtrecog.arrays import Image

HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
WIDE = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE431, ColorPrimaries.SMPTE432)
SQUEEZED = 1.15, 4  # a pixel's length over its width; up to the first, as on most cameras, it does no harm
BLOCK = 16  # PyAV writes into our own array only if its width is a multiple of this
FLIPS = {(True, False): 1, (False, True): 0, (True, True): -1}


def is_wide(frame: VideoFrame) -> bool:
    """HDR or a wide gamut, as phones record. Television's gamuts are too near sRGB to repay the mapping."""
    return frame.color_trc in HDR or frame.color_primaries in WIDE


class Converter:
    """Use one for each video: setting up is slow, and the first frame says which way is up."""

    def __init__(self, pixel_aspect: float = 1) -> None:
        self._reformatter = VideoReformatter()
        self._stretch = (
            pixel_aspect if SQUEEZED[0] < max(pixel_aspect, 1 / pixel_aspect) <= SQUEEZED[1] else 1
        )
        self._placing: tuple[bool, int | None] | None = None

    def __call__(self, frame: VideoFrame) -> Image:
        transposed, flip = self._placing = self._placing or _placing(frame)
        image = self._in_bgr(frame)
        image = cv2.transpose(image) if transposed else image
        return np.ascontiguousarray(image if flip is None else cv2.flip(image, flip))

    def _in_bgr(self, frame: VideoFrame) -> Image:
        wide, width = is_wide(frame), round(frame.width * self._stretch)
        transfer = ColorTrc.BT709 if frame.color_trc in HDR else frame.color_trc
        options: dict[str, Any] = {
            "interpolation": "BICUBIC",
            "dst_color_primaries": ColorPrimaries.BT709 if wide else None,
            "dst_color_trc": transfer if wide else None,
            "threads": 0 if wide else 1,  # only mapping colours is slow enough to repay them
        }
        if width % BLOCK:
            return self._reformatter.reformat(frame, width, format="bgr24", **options).to_ndarray()
        # NumPy's memory comes in large pages. FFmpeg's own can take longer to get than a 4K frame to decode.
        image = np.empty((frame.height, width, 3), np.uint8)
        self._reformatter.reformat_to(frame, VideoFrame.from_numpy_buffer(image, "bgr24"), **options)
        return image


def _placing(frame: VideoFrame) -> tuple[bool, int | None]:
    """Whether to transpose, and how to flip after that. The angle alone would take a mirror for a turn."""
    if (matrix := frame.side_data.get(Type.DISPLAYMATRIX)) is None:
        return False, None
    (x_to_x, x_to_y), (y_to_x, y_to_y) = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2].tolist()
    if abs(x_to_y) > abs(x_to_x):
        return True, FLIPS.get((y_to_x < 0, x_to_y < 0))
    return False, FLIPS.get((x_to_x < 0, y_to_y < 0))
