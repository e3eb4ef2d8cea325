"""`rtrecog import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from rtrecog.cli.console import progress, say
from rtrecog.cli.library import Library, summary
from rtrecog.cli.options import (
    ConfigOption,
    FeaturesOption,
    GalleryOption,
    ModelOption,
    NoTrainOption,
    settings_from,
)
from rtrecog.enrollment.importing import Imported, import_files, object_folders
from rtrecog.enrollment.reading import files_under
from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.sinks.narration import counted
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.names import clean_name


def import_tree(
    tree: Annotated[Path, Argument(help="A folder that holds a folder of photos or clips per object.")],
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    features: FeaturesOption = None,
    no_train: NoTrainOption = False,
) -> None:
    """Enroll many objects. Each folder's name is its object's; files imported before are passed over."""
    settings = settings_from(config, features)
    library = Library(gallery, model, settings, train=not no_train)
    folders, loose = object_folders(tree, library.gallery)
    results = [(f.name, _import(library.gallery, f, settings)) for f in progress(folders, "Importing")]
    for file in loose:
        say(f"Skipped: {file} is in no object's folder. Move it into one.")
    for name, result in results:
        report(name, result)
    if not any(result.captures or result.known for _, result in results):
        raise UserError(f"{tree} holds no photo or clip that can be read. Give each object a folder of them.")
    library.retrain()


def report(name: str, result: Imported) -> None:
    for problem in result.problems:
        say(f"Skipped: {problem}")
    for capture in result.captures:
        say(f"{name}: {summary(capture)}")
    if result.known:
        say(f"{name}: {counted(result.known, 'file')} enrolled already")


def _import(gallery: Gallery, folder: Path, settings: Settings) -> Imported:
    try:
        name = clean_name(folder.name)
    except UserError as error:
        return Imported(problems=[f"{folder}: {error}"])
    files = files_under(folder)
    return (
        import_files(gallery, name, files, settings) if files else Imported(problems=[f"{folder} is empty."])
    )
