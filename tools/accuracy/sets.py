"""The public photo sets, and how each is split into what is enrolled and what is asked."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rtrecog.evaluation.datasets import COIL_OBJECTS
from rtrecog.sources.pictures import natural_order, pictures_in


class Split(NamedTuple):
    """One object's photos."""

    name: str
    enrolled: list[Path]
    asked: list[Path]


def in_folders(enroll: str, ask: str, data: Path) -> list[Split]:
    def asked(name: str) -> list[Path]:
        return pictures_in(data / ask / name) if (data / ask / name).is_dir() else []

    return [Split(folder.name, pictures_in(folder), asked(folder.name)) for folder in _folders(data / enroll)]


def coil(data: Path) -> list[Split]:
    """Enrolled at 0°, 90°, 180° and 270°, and asked at 25°, 165° and 305°."""
    photos = {path.stem: path for path in pictures_in(data / "coil-100")}

    def at(number: int, angles: range) -> list[Path]:
        return [photos[stem] for angle in angles if (stem := f"obj{number}__{angle}") in photos]

    splits = (Split(f"obj{n}", at(n, range(0, 360, 90)), at(n, range(25, 360, 140))) for n in COIL_OBJECTS)
    return [split for split in splits if split.enrolled]


def eth80(data: Path) -> list[Split]:
    """Every other view is enrolled, and three of those between are asked. That flatters any method."""
    turns = ((folder.name, pictures_in(folder)) for folder in _folders(data / "eth80"))
    return [Split(name, views[::2], views[1::14]) for name, views in turns]


SETS: dict[str, Callable[[Path], list[Split]]] = {
    **{
        name: partial(in_folders, f"real/{name}/enroll", f"real/{name}/ask")
        for name in ("places", "surfaces", "hands")
    },
    "cartons": partial(in_folders, "grocery/train", "grocery/test"),
    "eth80": eth80,
    "coil-100": coil,
}


def _folders(root: Path) -> list[Path]:
    return sorted(filter(Path.is_dir, root.iterdir()), key=natural_order)
