"""The papers' methods as scikit-learn estimators."""

from rtrecog.methods.appearance import ObjectSubspaces, UniversalSubspace
from rtrecog.methods.mutual import CMSM, KCMSM, KMSM, MSM

__all__ = ["CMSM", "KCMSM", "KMSM", "MSM", "ObjectSubspaces", "UniversalSubspace"]
