"""Settings for building a model and for recognising with it."""

from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from rtrecog.settings.section import Section

FeatureKind = Literal["network", "light", "classic", "paper"]
Area = tuple[NonNegativeInt, NonNegativeInt, PositiveInt, PositiveInt]
"""x, y, width and height in the source's pixels."""
Method = Literal["kcmsm", "kmsm", "cmsm", "msm"]


class FeatureSettings(Section):
    kind: FeatureKind = "network"
    """`network` is MobileNetV3-large, `light` the small one, `classic` gradients, `paper` 15×15 grey."""
    weights: Path | None = None
    """A folder that holds the network's model.safetensors, in place of the download."""


class MatchingSettings(Section):
    method: Method = "kcmsm"
    """The mutual subspace method that names the objects."""
    sigma2: PositiveFloat | None = None
    """The Gaussian kernel's bandwidth, on whitened features of length 1; unset, 1.2."""
    class_dim: PositiveInt | None = None
    """The dimension of each object's subspace before the projection; unset, from the data."""
    difference_dim: PositiveInt | None = None
    """The dimension of the difference subspace; unset, from the data."""
    reference_dim: PositiveInt | None = None
    """The dimension of each reference subspace; unset, from the data."""
    input_dim: PositiveInt | None = None
    """The dimension of the window's subspace; unset, it follows the eigenvalues."""
    n_angles: PositiveInt | None = None
    """How many canonical angles make the similarity; unset, all of them."""


class TrainingSettings(Section):
    any_angle: bool = False
    """Objects may lie at any angle in the picture, as parts under a camera that looks down."""


class RecognitionSettings(Section):
    strictness: float = Field(default=0.5, ge=0, le=1)
    """The score that an object needs to be named: higher means fewer wrong names and more "unknown"."""
    window: int = Field(default=10, ge=1, le=1000)
    """How many distinct views of an object are matched together."""
    locate: Literal["auto", "background", "search", "whole"] = "auto"
    """Against the `background`, by a `search`, by both (`auto`), or one object fills the `whole` region."""
    roi: Area | None = None
    """The region to look at, as x, y, width and height in the source's pixels."""
    ignore: tuple[Area, ...] = ()
    """Areas in which nothing is reported, such as a screen or a doorway."""
