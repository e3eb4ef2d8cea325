"""The numbers that depend on the kind of features. `tools/calibrate.py` fits them on real pictures."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.settings.recognition import FeatureKind, Method

FILE = Path(__file__).with_suffix(".json")


class Calibration(NamedTuple):
    bias: float
    own_weight: float
    rival_weight: float
    """The log odds are `bias`, plus these times the logarithms of an object's and its rival's energy."""
    clipped_weight: float
    """Poor exposure lowers every energy. Their logarithms get this times the share that it has clipped."""
    same_view: float
    """The cosine between two whitened views above which the second tells nothing new."""
    same_object: float
    """The cosine that a new view of an object usually has with its nearest enrolled view."""
    another_object: float
    """The cosine that views of two different objects seldom exceed."""
    least_lead: float
    """The evidence of a patch of cells below which hardly any object is named."""

    def allowance(self, clipped: float) -> float:
        return float(np.exp(self.clipped_weight * clipped))

    def scores(self, own: Floats, rivals: Floats) -> Floats:
        terms = score_terms(own, rivals) @ np.array([self.own_weight, self.rival_weight])
        return np.asarray(1 / (1 + np.exp(-self.bias - terms)))


def score_terms(own: Floats, rivals: Floats) -> Floats:
    """(n, 2)"""
    return np.asarray(np.log(np.column_stack([own, rivals]).astype(float) + 1e-4))


def calibration_of(kind: FeatureKind, method: Method) -> Calibration:
    fitted = json.loads(FILE.read_bytes())[kind]
    return Calibration(*fitted["scores"][method], **fitted["thresholds"])
