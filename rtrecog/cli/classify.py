"""`rtrecog classify` and `rtrecog detect`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rtrecog.cli.console import emit, say
from rtrecog.cli.galleries import current_model
from rtrecog.cli.options import (
    ConfigOption,
    GalleryOption,
    JsonOption,
    ModelOption,
    OverwriteOption,
    settings_from,
)
from rtrecog.drawing.overlay import annotate
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.saving import FORMATS, save_drawing
from rtrecog.errors import UserError
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.results import FrameResult
from rtrecog.settings import Settings
from rtrecog.sources.pictures import is_picture
from rtrecog.sources.sets import files_under
from rtrecog.sources.signatures import PHOTOS
from rtrecog.threads import in_parallel


def classify(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Photos, folders of photos, or clips.")],
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Name the object in each photo, folder or clip: one verdict for each."""
    recognizer = _recognizer(gallery, model, settings_from(config))
    for path, verdict in _each(recognizer.classify, paths):
        if as_json:
            emit({"path": str(path), **verdict.to_json()})
        else:
            print(f"{path}: {verdict.label or f'unknown, nearest {verdict.best}'} ({verdict.score:.2f})")


def detect(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Photos, or folders of photos.")],
    save: Annotated[
        Path | None, Option(metavar="DIR", help="Write a copy of each photo, with boxes.")
    ] = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Find every enrolled object in each photo, and say where."""
    settings = settings_from(config)
    recognizer, pen = _recognizer(gallery, model, settings), Pen(settings.outputs.font)
    photos = [photo for path in paths for photo in _photos_in(path)]
    copies = _copy_names(photos)

    def find(photo: Path) -> FrameResult:
        if photo.is_file() and not is_picture(photo):
            raise UserError(
                f"{photo} is not a photo. Give {PHOTOS}; for a clip, use `rtrecog run` or `classify`."
            )
        result = recognizer.detect(photo)
        if save and result.image is not None:
            save_drawing(annotate(result.image, result, pen), save / copies[photo], overwrite)
        return replace(result, image=None)

    for photo, result in _each(find, photos):
        if as_json:
            emit({"path": str(photo), "objects": result.to_json()["objects"]})
        else:
            found = (f"{o.label} ({o.score:.2f}) at {','.join(map(str, o.box))}" for o in result.objects)
            print(f"{photo}: {'; '.join(found) or 'nothing that is enrolled'}")


def _recognizer(gallery: Path | None, model: Path | None, settings: Settings) -> Recognizer:
    recognizer = Recognizer(path := current_model(gallery, model), settings)
    say(f"Model: {path}")
    return recognizer


def _each[T](job: Callable[[Path], T], paths: Sequence[Path]) -> Iterator[tuple[Path, T]]:
    """One bad file among many must not cost the others their results, but it fails the command."""

    def attempt(path: Path) -> T | UserError:
        try:
            return job(path)
        except UserError as error:
            return error

    failed = False
    for path, outcome in zip(paths, in_parallel(attempt, paths), strict=True):
        if isinstance(outcome, UserError):
            say(f"Error: {outcome}")
            failed = True
        else:
            yield path, outcome
    if failed:
        raise Exit(1)


def _photos_in(path: Path) -> list[Path]:
    photos = list(filter(is_picture, files_under(path))) if path.is_dir() else [path]
    if not photos:
        raise UserError(f"{path} holds no photo. Name a folder that does.")
    return photos


def _copy_names(photos: Sequence[Path]) -> dict[Path, str]:
    """Each photo's own name, with a number where two have the same."""
    names: dict[Path, str] = {}
    taken: set[str] = set()
    for photo in dict.fromkeys(photos):
        suffix, number = photo.suffix if photo.suffix.lower() in FORMATS else ".jpg", 1
        while (name := f"{photo.stem}{f'-{number}' * (number > 1)}{suffix}").lower() in taken:
            number += 1
        names[photo] = name
        taken.add(name.lower())
    return names
