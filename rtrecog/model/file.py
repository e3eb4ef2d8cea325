"""The model as a file, in today's format and the released ones."""

from collections.abc import Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.errors import UserError
from rtrecog.features.describer import Describer
from rtrecog.model.calibration import Calibration, calibration_of
from rtrecog.model.finder import Finder
from rtrecog.model.looks import Looks
from rtrecog.model.matcher import Matcher, fit_matcher
from rtrecog.model.model import Model
from rtrecog.model.poses import Poses
from rtrecog.model.whitening import Space, Whitening
from rtrecog.settings.recognition import FeatureKind, MatchingSettings, TrainingSettings
from rtrecog.storage.archive import read_archive, write_archive
from rtrecog.subspace.references import References


def save_model(model: Model, path: Path, built_from: Mapping[str, Any] | None = None) -> None:
    manifest = {
        "names": model.names,
        "unwanted": model.unwanted,
        "features": model.describer.kind,
        "matching": model.matcher.settings.model_dump(),
        "training": model.training.model_dump(),
        "calibration": model.calibration._asdict(),
        "gallery": built_from,
    }
    parts = {
        "network": {"onnx": np.frombuffer(model.describer.network, np.uint8)},
        "space": {"starts": model.whitening.starts, "lengths": model.whitening.lengths},
        **{f"whitening{index}": _fields(one) for index, one in enumerate(model.whitening.whitenings)},
        "references": model.matcher.references.to_arrays() | {"own": model.matcher.own},
        "finder": _fields(model.finder),
        "pose_space": _fields(model.poses.space),
        "poses": {key: array for key, array in _fields(model.poses).items() if key != "space"},
        "looks": _fields(model.looks),
        "twins": {"pairs": model.twins},
    }
    arrays = {f"{part}.{key}": array for part, named in parts.items() for key, array in named.items()}
    write_archive(path, manifest, arrays)


def load_model(path: str | PathLike[str]) -> Model:
    version, manifest, arrays = read_archive(Path(path))
    try:
        return _model(*(_from_version_1(manifest, arrays) if version == 1 else (manifest, arrays)))
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is not a whole model. Move it away and run `rtrecog train`.") from error


def _model(manifest: Mapping[str, Any], arrays: Mapping[str, Floats]) -> Model:
    references = References.from_arrays(_part(arrays, "references"))
    whitenings = [Whitening(**_part(arrays, f"whitening{n}")) for n in range(len(arrays["space.starts"]))]
    return Model(
        names=manifest["names"],
        unwanted=manifest["unwanted"],
        describer=Describer(manifest["features"], arrays["network.onnx"].tobytes()),
        training=TrainingSettings(**manifest["training"]),
        calibration=Calibration(**manifest["calibration"]),
        whitening=Space(whitenings, **_part(arrays, "space")),
        matcher=Matcher(references, MatchingSettings(**manifest["matching"]), arrays["references.own"]),
        finder=Finder(**_part(arrays, "finder")),
        poses=Poses(Whitening(**_part(arrays, "pose_space")), **_part(arrays, "poses")),
        looks=Looks(**_part(arrays, "looks")),
        twins=arrays["twins.pairs"],
    )


def _from_version_1(
    manifest: Mapping[str, Any], arrays: Mapping[str, Floats]
) -> tuple[dict[str, Any], dict[str, Floats]]:
    """It holds its whitened views and negatives, from which today's references are fitted."""
    views = np.split(arrays["verifier.views"], arrays["verifier.edges"][1:-1])
    matcher = fit_matcher(views, [], arrays["verifier.negatives"], MatchingSettings(**manifest["matching"]))
    kind: FeatureKind = (
        "light" if manifest["features"] == "network" else manifest["features"]
    )  # its network's first half
    added = {"unwanted": 0, "calibration": calibration_of(kind, matcher.settings.method)._asdict()}
    kept = {key: array for key, array in arrays.items() if key.startswith(("network.", "poses."))}
    kept |= {f"references.{key}": array for key, array in matcher.references.to_arrays().items()}
    kept["references.own"] = matcher.own
    for part in ("whitening0", "pose_space"):
        kept |= {f"{part}.{key}": array for key, array in _part(arrays, "whitening").items()}
    kept |= {"space.starts": np.zeros(1, int), "space.lengths": np.ones(1, np.float32)}
    kept["looks.elongations"] = np.tile([0, np.inf], (len(views), 1))
    kept |= {"looks.palettes": np.empty((len(views), 0)), "looks.backdrops": np.empty((0, 3))}
    no_cells = np.empty((0, 0), np.float32)
    kept |= {f"finder.{key}": no_cells for key in ("axes", "cells", "background")}
    return {**manifest, **added}, kept | {"twins.pairs": np.empty((0, 2), int)}


def _part(arrays: Mapping[str, Floats], part: str) -> dict[str, Floats]:
    return {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{part}.")}


def _fields(part: Any) -> dict[str, Any]:
    """Unlike `vars`, without what it has cached."""
    return {field.name: getattr(part, field.name) for field in fields(part)}
