"""Teach a camera your own objects."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rtrecog.methods import CMSM, KCMSM, KMSM, MSM
    from rtrecog.recognition.recognizer import Recognizer

__all__ = ["CMSM", "KCMSM", "KMSM", "MSM", "Recognizer"]


def __getattr__(name: str) -> object:
    # Lazy, because the estimators import scikit-learn, which costs a second that `run` does not need.
    if name not in __all__:
        raise AttributeError(f"module 'rtrecog' has no attribute {name!r}")
    home = "recognition.recognizer" if name == "Recognizer" else "methods"
    return getattr(import_module(f"rtrecog.{home}"), name)
