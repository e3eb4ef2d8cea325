"""Measure rtrecog's accuracy on public photo sets, with default settings.

python tools/measure_accuracy.py DATA [SET ...] [--objects N]

DATA holds coil-100/, eth80/ and grocery/. Photos are enrolled as `import` does it and judged as `classify`
does, so masks are estimated: ETH-80's own are not used.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, get_args

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.cli.console import progress
from rtrecog.enrollment.importing import import_files
from rtrecog.enrollment.reading import read_set
from rtrecog.errors import UserError
from rtrecog.evaluation.datasets import COIL_OBJECTS
from rtrecog.evaluation.tables import markdown_table
from rtrecog.model.building import rebuild
from rtrecog.model.model import Model
from rtrecog.results import Verdict
from rtrecog.settings import Settings
from rtrecog.settings.recognition import FeatureKind, FeatureSettings
from rtrecog.sources.pictures import natural_order, pictures_in
from rtrecog.storage.gallery import Gallery
from rtrecog.threads import in_parallel

HEADER = [
    "data", "objects", "photos in a set", "sets",
    "nearest is right", "named rightly", "named wrongly", "strangers named",
]  # fmt: skip


class Split(NamedTuple):
    """One object's photos. A stranger has none to enroll."""

    name: str
    enrolled: list[Path]
    asked: list[Path]


def coil(root: Path) -> list[Split]:
    """COIL-100 (Nene, Nayar and Murase): enrolled at 0°, 90°, 180° and 270°, asked at the other 68 angles."""
    photos = {path.stem: path for path in pictures_in(root)}
    splits = [Split(f"obj{number}", [], []) for number in COIL_OBJECTS]
    for split in splits:
        for stem, path in photos.items():
            name, _, angle = stem.partition("__")
            if name == split.name:
                (split.asked if int(angle) % 90 else split.enrolled).append(path)
    return [split for split in splits if split.asked]


def eth80(root: Path) -> list[Split]:
    """ETH-80 (Leibe and Schiele): every other object of each kind is enrolled, and the rest are strangers.
    The 21 enrolled and the 20 asked views are interleaved, which flatters any method."""
    turns = [(folder.name, pictures_in(folder)) for folder in _folders(root)]
    return [Split(name, [] if i % 2 else views[::2], views[1::2]) for i, (name, views) in enumerate(turns)]


def grocery(root: Path) -> list[Split]:
    """Grocery cartons (Klasson, Zhang and Kjellström): enrolled from train/, asked about test/."""
    names = [folder.name for folder in _folders(root / "train")]
    return [Split(n, pictures_in(root / "train" / n), pictures_in(root / "test" / n)) for n in names]


SETS = {"coil-100": (coil, [1]), "eth80": (eth80, [1, 5]), "grocery": (grocery, [1, 5])}
"""How each is split, and how many consecutive photos make a set."""


def _folders(root: Path) -> list[Path]:
    return sorted(filter(Path.is_dir, root.iterdir()), key=natural_order)


def enroll(splits: Sequence[Split], settings: Settings) -> Model:
    with TemporaryDirectory() as folder:
        gallery = Gallery(Path(folder, "gallery"))
        for split in progress(splits, "Importing"):
            for problem in import_files(gallery, split.name, split.enrolled, settings).problems:
                raise UserError(problem)
        model = rebuild(gallery, Path(folder, "model.npz"), settings, progress)
    if model is None:
        raise UserError("There is no photo to enroll. Give the folder that holds coil-100/ and the others.")
    return model


def rates(verdicts: Sequence[tuple[str, Verdict]], enrolled: Sequence[str]) -> list[str]:
    """The last four columns, from each set's true name and its verdict."""
    known = [(name, verdict) for name, verdict in verdicts if name in enrolled]
    columns = [
        [verdict.best == name for name, verdict in known],
        [verdict.label == name for name, verdict in known],
        [verdict.label not in (name, None) for name, verdict in known],
        [verdict.label is not None for name, verdict in verdicts if name not in enrolled],
    ]
    return [f"{np.mean(column):.1%}" if column else "–" for column in columns]


def measure(
    title: str, splits: Sequence[Split], lengths: list[int], settings: Settings
) -> list[list[object]]:
    model, rows = enroll(splits, settings), list[list[object]]()

    def describe(split: Split) -> Floats:
        views = (view for photo in split.asked for view in read_set(photo, settings))
        return np.array([model.describer.describe_view(view) for view in views])

    described = list(progress(in_parallel(describe, splits), "Describing", len(splits)))
    strangers = len(splits) - len(model.names)
    objects = f"{len(model.names)} + {strangers} strangers" if strangers else len(model.names)
    for length in lengths:
        verdicts = [
            (split.name, model.judge(features[start : start + length], settings.recognition.strictness))
            for split, features in zip(splits, described, strict=True)
            for start in range(0, len(features) - length + 1, length)
        ]
        rows.append([title, objects, length, len(verdicts), *rates(verdicts, model.names)])
    return rows


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"{', '.join(SETS)}; all by default")
    parser.add_argument("--objects", type=int, metavar="N", help="only each set's first N objects")
    parser.add_argument("--features", choices=get_args(FeatureKind), default="network")
    arguments = parser.parse_args(words)
    chosen = arguments.sets or list(SETS)
    for name in chosen:
        if name not in SETS or not (arguments.data / name).is_dir():
            parser.error(f"{arguments.data} has no set {name}. The sets are {', '.join(SETS)}.")
    settings, rows = Settings(features=FeatureSettings(kind=arguments.features)), []
    for name in chosen:
        split, lengths = SETS[name]
        rows += measure(name, split(arguments.data / name)[: arguments.objects], lengths, settings)
    print(markdown_table(HEADER, rows), end="\n\n")
    for name in chosen:
        print("-", *str(SETS[name][0].__doc__).split())


if __name__ == "__main__":
    try:
        main()
    except (UserError, OSError) as failure:
        sys.exit(f"Error: {failure}")
