"""Measure the angle that rtrecog reports: COIL-100 is enrolled every 20°, and asked about the rest."""

import argparse
import sys
from pathlib import Path
from typing import get_args

import numpy as np

from rtrecog.cli.console import progress
from rtrecog.errors import UserError
from rtrecog.evaluation.datasets import COIL_ANGLES, COIL_OBJECTS, COIL_SYMMETRICAL, coil_view
from rtrecog.evaluation.tables import markdown_table
from rtrecog.features.describer import load_describer
from rtrecog.model.model import Model
from rtrecog.model.samples import describe_views
from rtrecog.model.training import fit_model
from rtrecog.settings import Settings
from rtrecog.settings.recognition import FeatureKind, FeatureSettings
from rtrecog.views import View

ENROLLED = range(0, 360, 20)
BETWEEN = [angle for angle in COIL_ANGLES if angle not in ENROLLED]
MISSED = 180.0
"""The error of a view that gets no name, or a wrong one."""


def enroll(root: Path, numbers: range, settings: Settings) -> Model:
    describer = load_describer(settings.features)
    samples = [
        describe_views(
            str(n), [coil_view(root, n, angle) for angle in ENROLLED], describer, settings.training
        )
        for n in progress(numbers, "Enrolling")
    ]
    return fit_model(samples, describer, settings)


def error(model: Model, name: str, view: View) -> float:
    verdict = model.judge(model.describer.describe_view(view)[None])
    if verdict.label != name or verdict.angle is None or view.angle is None:
        return MISSED
    return abs((verdict.angle - view.angle + 180) % 360 - 180)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coil100", type=Path, help="the folder that holds obj1__0.png or obj1__0.jpg")
    parser.add_argument("--features", choices=get_args(FeatureKind), default="network")
    parser.add_argument("--objects", type=int, choices=range(10, 101, 10), default=100)
    arguments = parser.parse_args()
    root, numbers = arguments.coil100, COIL_OBJECTS[: arguments.objects]
    model = enroll(root, numbers, Settings(features=FeatureSettings(kind=arguments.features)))
    errors = np.array(
        [[error(model, str(n), coil_view(root, n, a)) for a in BETWEEN] for n in progress(numbers, "Asking")]
    )
    symmetrical = np.isin(numbers, list(COIL_SYMMETRICAL))
    rows = [
        [title, len(e), f"{np.median(e):.1f}°", f"{np.mean(e <= 10):.1%}", f"{np.mean(e == MISSED):.1%}"]
        for title, e in [("not symmetrical", errors[~symmetrical]), ("symmetrical", errors[symmetrical])]
    ]
    print(markdown_table(["objects", "count", "median error", "within 10°", "unnamed or misnamed"], rows))


if __name__ == "__main__":
    try:
        main()
    except (UserError, OSError) as failure:
        sys.exit(f"Error: {failure}")
