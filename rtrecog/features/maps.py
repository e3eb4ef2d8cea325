"""Feature maps of a picture, (channels, rows, columns) each, finest first."""

import os
from functools import cache, lru_cache, partial
from typing import Any

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image
from rtrecog.threads import cores

IMAGENET_MEAN = (255 * np.array([0.485, 0.456, 0.406])).astype(np.float32)[:, None, None]
IMAGENET_SCALE = (1 / (255 * np.array([0.229, 0.224, 0.225]))).astype(np.float32)[:, None, None]
ORIENTATIONS = 6


class NetworkMaps:
    """Runs an ONNX graph. Threads may share one, and then share the cores too."""

    def __init__(self, onnx: bytes) -> None:
        # `_session`'s own cache may compare the whole graph, which is too slow for every picture.
        self._session = cache(partial(_session, onnx))

    def __call__(self, image: Image) -> list[Floats]:
        # OpenCV's `blobFromImage` takes ten times as long.
        planes = np.array(cv2.split(image)[::-1], np.float32)
        planes -= IMAGENET_MEAN
        planes *= IMAGENET_SCALE
        return [output[0] for output in self._session().run(None, {"image": planes[None]})]


@lru_cache(maxsize=4)  # a rebuilt model has the same network, and so has its gallery
def _session(onnx: bytes) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read as the runtime loads; we work offline
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # or decoding would starve
    options.enable_mem_pattern = False  # it would take new memory for each size of picture
    return onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])


def classic_maps(image: Image) -> list[Floats]:
    """One map at stride 8: gradient strength by direction at three scales, colour, and colour edges."""
    rows, columns = image.shape[0] // 8, image.shape[1] // 8
    half = cv2.pyrDown(image).astype(np.float32)
    half /= half.mean() + 8
    grey = cv2.cvtColor(half, cv2.COLOR_BGR2GRAY)
    tints = half - grey[..., None]
    quarter = cv2.pyrDown(grey)
    layers = [_oriented(scale, ORIENTATIONS) for scale in (grey, quarter, cv2.pyrDown(quarter))]
    layers += [np.maximum(tints, 0), np.maximum(-tints, 0), grey[..., None] / 4]
    layers += [_oriented(tints[..., channel], 2) for channel in (0, 2)]
    cells = np.dstack([cv2.resize(layer, (columns, rows), interpolation=cv2.INTER_AREA) for layer in layers])
    return [np.sqrt(np.abs(cells)).transpose(2, 0, 1)]


def _oriented(plane: Floats, directions: int) -> Floats:
    """(rows, columns, directions): the strength of the gradient along each, sharpened to its own sector."""
    gradient = np.dstack([cv2.Sobel(plane, -1, 1, 0, scale=0.25), cv2.Sobel(plane, -1, 0, 1, scale=0.25)])
    angles = np.linspace(0, np.pi, directions, endpoint=False, dtype=np.float32)
    along = np.abs(gradient.reshape(-1, 2) @ np.stack([np.cos(angles), np.sin(angles)]))
    sharpened = np.maximum(along - along @ np.full((directions, 1), 0.8 / directions, np.float32), 0)
    return np.asarray(sharpened.reshape(*plane.shape, directions))
