"""Teach a camera your own objects."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rtrecog.errors import UserError
    from rtrecog.gallery import Gallery
    from rtrecog.methods import CMSM, KCMSM, KMSM, MSM
    from rtrecog.recognition.recognizer import Recognizer

__all__ = ["CMSM", "KCMSM", "KMSM", "MSM", "Gallery", "Recognizer", "UserError"]
_HOMES = {"Gallery": "gallery", "Recognizer": "recognition.recognizer", "UserError": "errors"}


def __getattr__(name: str) -> object:
    # Lazy, because the estimators import scikit-learn, which costs a second that `run` does not need.
    if name not in __all__:
        raise AttributeError(f"module 'rtrecog' has no attribute {name!r}")
    return getattr(import_module(f"rtrecog.{_HOMES.get(name, 'methods')}"), name)
