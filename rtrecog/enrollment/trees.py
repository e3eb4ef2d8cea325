"""Importing a tree that has a folder for each object."""

import logging
from pathlib import Path

from rtrecog.enrollment.importing import Added, Importer
from rtrecog.errors import UserError
from rtrecog.names import clean_name, is_wanted
from rtrecog.progress import Progress
from rtrecog.sources.pictures import natural_order
from rtrecog.sources.sets import files_under
from rtrecog.storage.folder import GalleryFolder, is_gallery
from rtrecog.storage.removals import is_single_view

log = logging.getLogger(__name__)


def import_tree(
    tree: Path, gallery: GalleryFolder, importer: Importer, progress: Progress
) -> dict[str, Added]:
    """By the name of each folder, what became of its files. An error if none could be used."""
    folders, loose = object_folders(tree, gallery.root)
    history, results = _History(gallery), {}
    for folder in progress(folders, "Importing"):
        try:
            name = history.name_now(clean_name(folder.name))
            if not (files := files_under(folder)):
                raise UserError("it is empty.")
        except UserError as error:
            results[folder.name] = Added(problems=[f"{folder}: {error}"])
        else:
            results[folder.name] = importer.add(name, files, passed=history.removed_sources(name))
    for file in loose:
        log.warning("Skipped: %s is in no object's folder. Move it into one.", file)
    if not any(added.captures or added.known for added in results.values()):
        last = [problem for added in results.values() for problem in added.problems][-1]
        raise UserError(f"{tree} holds no photo or clip that can be used. {last}")
    return results


class _History:
    """What has become of the objects that earlier imports made."""

    def __init__(self, gallery: GalleryFolder) -> None:
        self._present = {stored.name: stored for stored in gallery.objects()}
        self._removed = [removal.aside for removal in gallery.removals()]
        self._heirs = {
            former: stored.name
            for stored in self._present.values()
            for former in stored.identity.former_names
        }

    def name_now(self, name: str) -> str:
        return name if name in self._present else self._heirs.get(name, name)

    def removed_sources(self, name: str) -> set[str]:
        ids = set(self._present[name].identity.ids if name in self._present else ())
        own = [
            aside
            for aside in self._removed
            if name in (aside.name, *aside.identity.former_names) or not ids.isdisjoint(aside.identity.ids)
        ]
        whole = (capture for aside in own for capture in aside.captures() if not is_single_view(capture))
        return {source for capture in whole for source in capture.record.sources}


def object_folders(tree: Path, gallery: Path) -> tuple[list[Path], list[Path]]:
    """The folders that each hold an object, and the files that lie outside any."""
    if not tree.is_dir():
        raise UserError(
            f"{tree} is not a folder. Give one that holds a folder of photos or clips per object."
        )
    if is_gallery(tree):
        raise UserError(f"{tree} is a gallery already. Use it with --gallery.")
    entries = sorted((entry for entry in tree.iterdir() if is_wanted(entry.name)), key=natural_order)
    folders = [entry for entry in entries if entry.is_dir() and entry.resolve() != gallery.resolve()]
    for other in [folder for folder in folders if is_gallery(folder)]:
        log.warning("Skipped: %s is a gallery, not an object. Use it with --gallery.", other)
        folders.remove(other)
    if not folders:
        raise UserError(
            f"{tree} holds no objects' folders, and import takes a folder per object. "
            f'For one object, use `rtrecog enroll NAME --source "{tree}"`.'
        )
    return folders, [entry for entry in entries if not entry.is_dir()]
