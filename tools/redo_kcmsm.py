"""Redo Table 1 of Fukui, Stenger and Yamaguchi's KCMSM paper on ETH-80, with the paper's figures in brackets.

Of the 41 views of 10 cows, 10 dogs and 10 horses, the odd ones are learnt. The even ones make ten sets of
ten consecutive views per animal.
"""

import argparse
import sys
from pathlib import Path
from typing import get_args

import cv2
import numpy as np

from rtrecog.arrays import Floats
from rtrecog.boxes import Box
from rtrecog.cli.console import progress
from rtrecog.errors import UserError
from rtrecog.evaluation.datasets import ETH80_ANIMALS, eth80_views
from rtrecog.evaluation.tables import markdown_table
from rtrecog.features.crops import cut
from rtrecog.features.describer import load_describer
from rtrecog.methods import CMSM, KCMSM, KMSM, MSM
from rtrecog.methods.measures import separability
from rtrecog.methods.mutual import MutualSubspaceMethod
from rtrecog.model.samples import describe_views
from rtrecog.model.training import fit_model
from rtrecog.settings import Settings
from rtrecog.settings.recognition import FeatureKind, FeatureSettings
from rtrecog.views import View

SETS, SET_SIZE = 10, 10
TRUTH = np.repeat(np.arange(len(ETH80_ANIMALS)), SETS)
ANGLES = (1, 2, 3, 4)
PUBLISHED = {  # the recognition rate and the separability, for t = 1 to 4
    "MSM": ((72.7, 73.7, 76.3, 74.3), (0.055, 0.074, 0.082, 0.080)),
    "CMSM-215": ((75.7, 81.3, 76.3, 73.7), (0.203, 0.236, 0.242, 0.236)),
    "CMSM-200": ((73.3, 81.0, 79.3, 77.7), (0.215, 0.257, 0.254, 0.245)),
    "CMSM-190": ((71.0, 73.0, 73.0, 75.0), (0.229, 0.255, 0.249, 0.244)),
    "KMSM": ((84.7, 87.0, 82.0, 81.7), (0.375, 0.420, 0.420, 0.429)),
    "KCMSM-550": ((83.0, 85.3, 85.7, 86.3), (0.538, 0.581, 0.584, 0.538)),
    "KCMSM-500": ((79.3, 85.0, 87.0, 87.0), (0.556, 0.607, 0.616, 0.612)),
    "KCMSM-450": ((82.0, 88.0, 89.3, 89.7), (0.549, 0.618, 0.621, 0.621)),
    "KCMSM-400": ((83.3, 87.7, 88.3, 89.7), (0.529, 0.601, 0.607, 0.609)),
    "KCMSM-300": ((81.0, 87.7, 88.7, 89.0), (0.483, 0.536, 0.545, 0.545)),
    "KCMSM-200": ((81.7, 81.7, 83.3, 83.3), (0.340, 0.385, 0.403, 0.408)),
    "KCMSM-100": ((57.7, 62.7, 68.0, 65.3), (0.141, 0.194, 0.212, 0.213)),
}


def pattern(view: View) -> Floats:
    """15 × 15 grey, of length 1, from the square round the mask: near the paper's "close128" crop."""
    assert view.mask is not None
    box = Box(*cv2.boundingRect(view.mask))
    side = max(box.width, box.height)
    grey = cv2.cvtColor(cut(view.image, Box.around(box.centre, side, side), (side, side)), cv2.COLOR_BGR2GRAY)
    pixels = cv2.resize(grey, (15, 15), interpolation=cv2.INTER_AREA).ravel()
    return np.asarray(pixels / np.linalg.norm(pixels))


def method_of(row: str) -> MutualSubspaceMethod:
    name, _, difference_dim = row.partition("-")
    model: MutualSubspaceMethod = {"MSM": MSM, "CMSM": CMSM, "KMSM": KMSM, "KCMSM": KCMSM}[name]()
    paper = {"sigma2": 0.05, "class_dim": 20, "reference_dim": 7, "input_dim": 7}
    model.set_params(**{key: value for key, value in paper.items() if key in model.get_params()})
    if difference_dim:
        model.set_params(difference_dim=int(difference_dim))
    return model


def query_sets(features: Floats) -> list[Floats]:
    """From (animals, 41, d), in the order of `TRUTH`."""
    return [views[1::2][start : start + SET_SIZE] for views in features for start in range(SETS)]


def measured(scores: Floats) -> tuple[float, float]:
    return 100 * float(np.mean(scores.argmax(axis=1) == TRUTH)), separability(scores, TRUTH)


def table_row(row: str, patterns: Floats) -> list[tuple[float, float]]:
    """The recognition rate and the separability for each t."""
    model = method_of(row).fit(patterns[:, ::2], range(len(patterns)))
    return [measured(model.set_params(n_angles=t).decision_function(query_sets(patterns))) for t in ANGLES]


def print_tables(patterns: Floats) -> None:
    ours = {row: np.transpose(table_row(row, patterns)) for row in progress(PUBLISHED, "Table 1")}
    for part, (title, digits) in enumerate([("(a) Recognition rate, %", 1), ("(b) Separability", 3)]):
        rows = []
        for row, published in PUBLISHED.items():
            pairs = zip(ours[row][part], published[part], strict=True)
            rows.append([row, *(f"{mine:.{digits}f} ({theirs:.{digits}f})" for mine, theirs in pairs)])
        print(f"{title}\n\n{markdown_table(['', *(f't = {t}' for t in ANGLES)], rows)}\n", flush=True)


def print_product(animals: list[list[View]], kind: FeatureKind) -> None:
    """The same split through what `rtrecog train` builds, with default settings."""
    settings = Settings(features=FeatureSettings(kind=kind))
    describer = load_describer(settings.features)
    named = progress(zip(ETH80_ANIMALS, animals, strict=True), "Describing", len(animals))
    samples = [describe_views(name, views[::2], describer, settings.training) for name, views in named]
    model = fit_model(samples, describer, settings)
    sets = query_sets(np.array([[describer.describe_view(view) for view in views] for views in animals]))
    rate = np.mean(
        [model.judge(views).best == ETH80_ANIMALS[i] for views, i in zip(sets, TRUTH, strict=True)]
    )
    apart = separability(np.array([model.energies(views) for views in sets]), TRUTH)
    print(f"rtrecog with {kind} features: {rate:.1%}, separability {apart:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eth80", type=Path, help="the folder that holds cow1/, each with its maps/")
    parser.add_argument(
        "--features", choices=get_args(FeatureKind), default="network", help="for the last line"
    )
    arguments = parser.parse_args()
    animals = [eth80_views(arguments.eth80, name) for name in progress(ETH80_ANIMALS, "Reading")]
    print_tables(np.array([[pattern(view) for view in views] for views in animals]))
    print_product(animals, arguments.features)


if __name__ == "__main__":
    try:
        main()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
