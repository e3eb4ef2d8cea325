"""Every kind of features behind one interface."""

from functools import cached_property

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, unit
from rtrecog.features.cells import STRIDE, Cells
from rtrecog.features.crops import Crop, at_area, crop_view
from rtrecog.features.exposure import levelled
from rtrecog.features.maps import NetworkMaps, classic_maps
from rtrecog.features.pooling import Aspect, MapSurvey, PixelSurvey, Survey
from rtrecog.settings.recognition import FeatureKind, FeatureSettings
from rtrecog.views import View

USUAL_SIDE = 352  # of a whole picture whose cells are wanted: about 22 each way
_RIM = np.ones((5, 5), np.uint8)


class Describer:
    def __init__(self, kind: FeatureKind, network: bytes = b"") -> None:
        self.kind = kind
        self.network = network
        """ONNX, for the kinds that have a network."""
        self._maps = NetworkMaps(network) if network else classic_maps

    @cached_property
    def aspects(self) -> dict[Aspect, slice]:
        return self.survey(np.zeros((2 * STRIDE, 2 * STRIDE, 3), np.uint8)).aspects()

    def colours(self, features: Floats) -> Floats:
        """(..., colours): the share of each in the place that was described. Grey features have none."""
        return unit(features[..., self.aspects.get("colour", slice(0))].astype(np.float32)) ** 2

    def survey(self, image: Image) -> Survey:
        """The picture's sides are multiples of 32."""
        image = levelled(image)
        return (PixelSurvey if self.kind == "paper" else MapSurvey)(image, self._maps(image))

    def cells(self, picture: Image, side: float = USUAL_SIDE) -> Cells:
        """Of a picture of any size, seen with the area of a square of that side."""
        return self.survey(at_area(picture, side, 2 * STRIDE)).cells()

    def describe(self, crop: Crop) -> Floats:
        return self.survey(crop.image).features(crop)

    def survey_alone(self, crop: Crop) -> Survey:
        """With all else blurred away, for a mask as exact as an empty scene gives."""
        image, weight = levelled(crop.image), cv2.blur(cv2.dilate(crop.mask, _RIM), (5, 5)) / np.float32(255)
        haze = cv2.resize(cv2.resize(image, (4, 4), interpolation=cv2.INTER_AREA), image.shape[:2])
        return self.survey(cv2.blendLinear(image, haze, weight, 1 - weight))

    def describe_view(self, view: View) -> Floats:
        return self.describe(crop_view(view))


def load_describer(settings: FeatureSettings) -> Describer:
    if settings.kind in ("classic", "paper"):
        return Describer(settings.kind)
    # Imported late: a trained model holds its network, so recognition needs neither onnx nor the hub.
    from rtrecog.features.mobilenet import LAYOUTS, build_onnx
    from rtrecog.features.weights import load_weights

    weights = load_weights(settings.kind, settings.weights)
    return Describer(settings.kind, build_onnx(weights, LAYOUTS[settings.kind]))
