"""Measure how well a guided capture sees a full turn, on turntable clips made from COIL-100.

python tools/measure_turns.py DATA/coil-100

Each object is filmed at three speeds and in both directions, from a random angle, centred or a little off.
COIL-100 has a photo every 5°, so the frames between are blends of two; noise and JPEG loss are added.
"""

from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from rtrecog.arrays import Image
from rtrecog.enrollment.session import Session
from rtrecog.features.describer import Describer, load_describer
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame
from rtrecog.sources.pictures import read_picture

ASYMMETRIC = (3, 6, 8, 10, 14, 15, 17, 19, 23, 28, 31, 37, 43, 48, 52, 60, 69, 74, 76, 78)
SECONDS_PER_TURN = (4.3, 11.9, 29.3)
FPS, EMPTY_SECONDS = 12, 3.5


def photos_of(folder: Path, number: int) -> list[Image]:
    return [read_picture(next(folder.glob(f"obj{number}__{angle}.*"))).image for angle in range(0, 360, 5)]


def film(photos: list[Image], seconds: float, rng: np.random.Generator) -> Iterator[Frame]:
    """An empty stage, then the object for three turns; negative seconds turn it the other way."""
    stage: Image = np.full((240, 320, 3), np.median([photo[0, 0] for photo in photos], axis=0), np.uint8)
    noise, start = rng.normal(0, 2.5, (480, 320, 3)).astype(np.int16), rng.random()
    wobble = rng.choice([0, 8])
    for number in count():
        time, image = number / FPS, stage.copy()
        if time > EMPTY_SECONDS + 3 * abs(seconds):
            return
        if time >= EMPTY_SECONDS:
            turns = start + time / seconds
            index, blend = divmod(72 * turns, 1)
            first, second = photos[int(index) % 72], photos[int(index + 1) % 72]
            x = 96 + round(wobble * np.sin(2 * np.pi * turns))
            image[56:184, x : x + 128] = cv2.addWeighted(first, 1 - blend, second, blend, 0)
        image = cv2.add(image, noise[(row := rng.integers(240)) : row + 240], dtype=cv2.CV_8U)
        lossy = cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_COLOR)
        assert lossy is not None
        yield Frame(lossy, number, time)


def measured(frames: Iterator[Frame], describer: Describer) -> float | None:
    session = Session(Settings(), describer)
    for frame in frames:
        if session.feed(frame).done:
            break
    return session.seconds_per_turn


def main(
    folder: Annotated[Path, typer.Argument(exists=True, help="COIL-100's photos.")],
    objects: Annotated[list[int] | None, typer.Argument(help="By default, 20 asymmetric ones.")] = None,
    seed: int = 0,
) -> None:
    describer = load_describer(Settings().features)
    rng, errors = np.random.default_rng(seed), []
    for number in objects or ASYMMETRIC:
        photos = photos_of(folder, number)
        for seconds, direction in product(SECONDS_PER_TURN, (1, -1)):
            found = measured(film(photos, direction * seconds, rng), describer)
            errors.append(np.nan if found is None else 100 * (found / seconds - 1))
        print(f"obj{number:<4}", *(f"{error:+6.1f}%" for error in errors[-6:]), flush=True)
    sizes = np.abs(errors)
    print(f"{np.sum(sizes <= 5)} of {len(sizes)} within 5%; {np.isnan(sizes).sum()} gave no angles.")
    print(f"Error: median {np.nanmedian(sizes):.2f}%, worst {np.nanmax(sizes):.2f}%.")


if __name__ == "__main__":
    typer.run(main)
