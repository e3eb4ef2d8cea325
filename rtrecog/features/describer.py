"""The three kinds of features behind one interface."""

from typing import Protocol

import numpy as np

from rtrecog.arrays import Floats, Image, Mask, unit
from rtrecog.boxes import Box
from rtrecog.features.crops import Crop, crop_view
from rtrecog.features.maps import NetworkMaps, classic_maps
from rtrecog.features.pooling import MapSurvey, PixelSurvey
from rtrecog.settings.recognition import FeatureKind, FeatureSettings
from rtrecog.views import View

MIDDLE = 0.75


class Survey(Protocol):
    """One picture, analysed once, from which any place in it can be described."""

    def vector(self, place: Mask | Floats) -> Floats:
        """The features of what lies under a mask, or in a box (x, y, width, height): unit length."""

    def sketches(self, boxes: Floats) -> Floats:
        """(n, 4) -> (n, s): rougher features, cheap enough to try many boxes with."""


class Describer:
    def __init__(self, kind: FeatureKind, network: bytes = b"") -> None:
        self.kind = kind
        self.network = network
        """ONNX, for the kind `network`."""
        self._maps = NetworkMaps(network) if kind == "network" else classic_maps

    def survey(self, image: Image) -> Survey:
        """The picture's sides are multiples of 16."""
        return PixelSurvey(image) if self.kind == "paper" else MapSurvey(image, self._maps(image))

    def describe(self, crop: Crop) -> Floats:
        return self.survey(crop.image).vector(crop.box if crop.mask is None else crop.mask)

    def describe_view(self, view: View) -> Floats:
        crop = crop_view(view)
        if crop.mask is not None:
            return self.describe(crop)
        # The object may fill the photo, or only its middle.
        survey, whole = self.survey(crop.image), Box.of(crop.image)
        return unit(survey.vector(np.array(whole)) + survey.vector(np.array(whole.grown(MIDDLE))))


def load_describer(settings: FeatureSettings) -> Describer:
    if settings.kind != "network":
        return Describer(settings.kind)
    # Imported late: a trained model holds its network, so recognition needs neither onnx nor the hub.
    from rtrecog.features.mobilenet import build_onnx
    from rtrecog.features.weights import load_weights

    return Describer("network", build_onnx(load_weights(settings.weights)))
