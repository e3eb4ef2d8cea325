"""Pictures at the sizes and in the form that browsers get them."""

from base64 import b64encode

import cv2

from rtrecog.arrays import Image
from rtrecog.outlining.masks import fitted
from rtrecog.web.failures import Json

PICTURE_SIDE, THUMBNAIL_SIDE = 960, 256


def jpeg(image: Image, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def thumbnail(image: Image) -> Image:
    return fitted(image, THUMBNAIL_SIDE)


def preview_json(image: Image) -> Json:
    """For a picture that a browser has sent but may be unable to show, such as a HEIC photo or a clip's."""
    preview = f"data:image/jpeg;base64,{b64encode(jpeg(fitted(image, PICTURE_SIDE))).decode()}"
    return {"width": image.shape[1], "height": image.shape[0], "preview": preview}
