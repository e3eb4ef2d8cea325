"""A test tree: a folder per object, in which each photo, clip or folder is one set."""

import logging
from pathlib import Path

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.enrollment.importing import fingerprint, object_folders
from rtrecog.enrollment.reading import files_under, read_file
from rtrecog.errors import UserError
from rtrecog.evaluation.protocols import Query
from rtrecog.features.describer import Describer
from rtrecog.progress import Progress, silently
from rtrecog.settings import Settings
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.names import clean_name
from rtrecog.threads import in_parallel

log = logging.getLogger(__name__)


def read_test_tree(
    tree: Path, gallery: Gallery, describer: Describer, settings: Settings, progress: Progress = silently
) -> list[Query]:
    """The tree's sets, without the files that cannot be read and those that the gallery was made from."""
    files, names = _files_of(tree, gallery), gallery.names()
    learnt = {source.split()[0] for source in gallery.sources()}
    repeats: list[Path] = []

    def describe(file: Path) -> list[Floats]:
        try:
            if fingerprint(file) not in learnt:
                return [describer.describe_view(view) for view in read_file(file, settings).views]
            repeats.append(file)
        except UserError as error:
            log.warning("Skipped: %s", error)
        return []

    sets: dict[tuple[str, ...], list[Floats]] = {}
    described = progress(in_parallel(describe, files), "Reading the test tree", len(files))
    for file, vectors in zip(files, described, strict=True):
        sets.setdefault(file.relative_to(tree).parts[:2], []).extend(vectors)
    queries = [
        Query(clean_name(folder), np.array(vectors)) for (folder, _), vectors in sets.items() if vectors
    ]
    if repeats:
        log.warning(
            "Skipped %d files that the gallery was made from, such as %s.", len(repeats), min(repeats)
        )
    if not any(query.name in names for query in queries):
        raise UserError(
            f"{tree} has no new photo or clip of an enrolled object. "
            f'Give it a folder per object, named as in the gallery, such as "{names[0]}".'
        )
    return queries


def _files_of(tree: Path, gallery: Gallery) -> list[Path]:
    folders, strays = object_folders(tree, gallery)
    if strays:
        log.warning("Skipped %d files outside any object's folder, such as %s.", len(strays), strays[0])
    return [file for folder in folders for file in files_under(folder) if file.is_file()]
