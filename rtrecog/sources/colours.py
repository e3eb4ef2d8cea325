"""A photo's true colours in sRGB, however its file describes them."""

from contextlib import suppress
from functools import cache, lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms, ImageFilter

from rtrecog.arrays import Floats
from rtrecog.sources.exif import says_adobe_rgb

ADOBE_GAMMA = 563 / 256
ADOBE_TO_SRGB = np.array([[1.39836, -0.39836, 0], [0, 1, 0], [0, -0.04293, 1.04293]])
STEPS = 52  # along each side of a table of colours: every fifth level


def in_srgb(photo: Image.Image) -> Image.Image:
    """In mode RGB. A photo whose profile is broken, or does not fit it, is taken as it stands."""
    plain = photo if photo.mode in ("RGB", "CMYK", "L") else photo.convert(_base_mode(photo))
    if profile := photo.info.get("icc_profile"):
        transform = _transform(profile, plain.mode)
        plain = transform.apply(plain) if transform else plain
    elif plain.mode == "RGB" and (table := _table_for(photo)):
        plain = plain.filter(table)
    return plain if plain.mode == "RGB" else plain.convert("RGB")


def _base_mode(photo: Image.Image) -> str:
    return "L" if photo.mode == "LA" else "RGB"


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None also for sRGB itself, which most photos carry and which would only cost time."""
    with suppress(ImageCms.PyCMSError):
        transform = ImageCms.buildTransform(BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
        if mode != "RGB" or np.abs(np.asarray(transform.apply(_chart()), int) - _chart()).max() > 1:
            return transform
    return None


def _table_for(photo: Image.Image) -> ImageFilter.Color3DLUT | None:
    if codes := photo.info.get("colour_codes"):
        return _coded_table(*codes)
    return _adobe_table() if says_adobe_rgb(photo) else None


@cache
def _coded_table(primaries: int, transfer: int) -> ImageFilter.Color3DLUT | None:
    """HEIC and AVIF name their colours by the numbers that video uses."""
    from av import FFmpegError, VideoFrame

    from rtrecog.sources.converting import Converter, is_wide

    frame = VideoFrame.from_ndarray(np.asarray(_chart()), "rgb24")
    frame.color_primaries, frame.color_trc = primaries, transfer
    with suppress(FFmpegError):
        return _table(Converter()(frame)[..., ::-1] / np.float32(255)) if is_wide(frame) else None
    return None


@cache
def _adobe_table() -> ImageFilter.Color3DLUT:
    light = ((np.asarray(_chart()) / 255) ** ADOBE_GAMMA @ ADOBE_TO_SRGB.T).clip(0, 1)
    return _table(np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light))


def _table(chart: Floats) -> ImageFilter.Color3DLUT:
    """From what the chart has become, between 0 and 1."""
    return ImageFilter.Color3DLUT(STEPS, chart.astype(np.float32).ravel())


@cache
def _chart() -> Image.Image:
    """Evenly spaced colours in a table's order, red changing fastest."""
    blue, green, red = np.indices((STEPS,) * 3, np.uint8) * (255 // (STEPS - 1))
    return Image.fromarray(np.stack([red, green, blue], axis=-1).reshape(STEPS, -1, 3))
