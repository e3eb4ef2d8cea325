"""Settings for building a model and for recognising with it."""

from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from rtrecog.settings.section import Section

FeatureKind = Literal["network", "classic", "paper"]
Method = Literal["kcmsm", "kmsm", "cmsm", "msm"]


class FeatureSettings(Section):
    kind: FeatureKind = "network"
    weights: Path | None = None


class MatchingSettings(Section):
    method: Method = "kcmsm"
    sigma2: PositiveFloat | None = None
    class_dim: PositiveInt | None = None
    difference_dim: PositiveInt | None = None
    reference_dim: PositiveInt | None = None
    input_dim: PositiveInt | None = None
    n_angles: PositiveInt | None = None


class TrainingSettings(Section):
    augment: bool = True
    any_angle: bool = False


class RecognitionSettings(Section):
    strictness: float = Field(default=0.5, ge=0, le=1)
    window: int = Field(default=10, ge=1, le=1000)
    locate: Literal["auto", "background", "search", "whole"] = "auto"
    roi: tuple[NonNegativeInt, NonNegativeInt, PositiveInt, PositiveInt] | None = None
