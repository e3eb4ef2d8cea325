"""What a trained model is asked about: a test tree's sets, and the gallery's own backgrounds."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from rtrecog.arrays import Image, spread
from rtrecog.boxes import Box
from rtrecog.enrollment.importing import fingerprint
from rtrecog.enrollment.layouts import Tree, open_tree
from rtrecog.errors import UserError
from rtrecog.evaluation.protocols import Query
from rtrecog.features.describer import Describer
from rtrecog.model.model import Model
from rtrecog.names import clean_name
from rtrecog.outlining.framing import without
from rtrecog.outlining.masks import filled
from rtrecog.outlining.stored import with_outlines
from rtrecog.progress import Progress, silently
from rtrecog.recognition.photos import features_of_set, look_over
from rtrecog.sources.sets import files_under, pictures_of
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.folder import GalleryFolder
from rtrecog.threads import in_parallel
from rtrecog.views import Capture, View

log = logging.getLogger(__name__)

BACKGROUNDS = 3  # of each capture


def read_test_tree(
    tree: Path, gallery: GalleryFolder, model: Model, progress: Progress = silently
) -> list[Query]:
    """A folder per object, in which each photo, clip or folder is one set. The model finds the object in
    each, as for `classify`. Files that cannot be read, or that the gallery was made from, are left out."""
    with open_tree(tree, gallery.root, testing=True) as opened:
        queries = _queries_of(opened, gallery, model, progress)
    if not any(query.name in model.indices for query in queries):
        raise UserError(
            f"{tree} has no new photo or clip of an enrolled object. "
            f'Give it a folder per object, named as in the gallery, such as "{model.names[0]}".'
        )
    return queries


def _queries_of(tree: Tree, gallery: GalleryFolder, model: Model, progress: Progress) -> list[Query]:
    learnt = {source.split()[0] for source in gallery.sources()}
    repeats: list[Path] = []

    def pictures_in(own: list[Path]) -> Iterator[View]:
        for file in own:
            try:
                if fingerprint(file) in learnt:
                    repeats.append(file)
                else:
                    yield from pictures_of(file)
            except UserError as error:
                log.warning("Skipped: %s", tree.as_given(str(error)))

    sets: dict[tuple[str, str], list[Path]] = {}
    for folder in tree.folders:
        for file in filter(Path.is_file, files_under(folder)):
            sets.setdefault((folder.name, file.relative_to(folder).parts[0]), []).append(file)
    looks = in_parallel(lambda own: features_of_set(model, pictures_in(own)), sets.values())
    described = zip(sets, progress(looks, "Reading the test tree", len(sets)), strict=True)
    queries = [Query(clean_name(name), *seen) for (name, _), seen in described if len(seen[0])]
    for files, what in (
        (tree.loose, "outside any object's folder"),
        (repeats, "that the gallery was made from"),
    ):
        if files:
            log.warning("Skipped %d files %s, such as %s.", len(files), what, tree.as_given(str(min(files))))
    return queries


def read_backgrounds(
    captures: Sequence[StoredCapture], model: Model, progress: Progress = silently
) -> list[Query]:
    """What in each capture's background is likest that capture's object, under the object's name."""

    def look(capture: StoredCapture) -> list[Query]:
        queries = []
        for background in _backgrounds_of(capture, model.describer):
            seen = look_over(model, View(background))
            likest = next((one for one in seen if one.best == capture.name), seen[0])
            queries.append(Query(capture.name, likest.features[None], likest.share))
        return queries

    looks = progress(in_parallel(look, captures), "Asking about the backgrounds", len(captures))
    return [query for queries in looks for query in queries]


def _backgrounds_of(stored: StoredCapture, describer: Describer) -> list[Image]:
    """Its scenes, or else its views with the object painted over."""
    if scenes := stored.scenes():
        return spread(scenes, BACKGROUNDS)
    capture = with_outlines(Capture(stored.views()), describer)
    return spread(capture.scenes, BACKGROUNDS) or list(map(_painted_over, spread(capture.views, BACKGROUNDS)))


def _painted_over(view: View) -> Image:
    """In a view that was learnt whole, only what is in the middle can be told from the room."""
    middle = filled(view.image, Box.of(view.image).grown(0.2))
    return without(view.image, middle if view.mask is None else view.mask)
