"""Importing a tree that has a folder for each object."""

import logging
from dataclasses import replace
from pathlib import Path

from rtrecog.enrollment.importing import Added, Importer
from rtrecog.enrollment.layouts import open_tree
from rtrecog.errors import UserError
from rtrecog.names import clean_name
from rtrecog.progress import Progress
from rtrecog.sources.sets import files_under
from rtrecog.storage.folder import GalleryFolder
from rtrecog.storage.removals import is_single_view

log = logging.getLogger(__name__)


def import_tree(
    tree: Path, gallery: GalleryFolder, importer: Importer, progress: Progress
) -> dict[str, Added]:
    """By the name of each folder, what became of its files. An error if none could be used."""
    history, results = _History(gallery), {}
    with open_tree(tree, gallery.root) as opened:
        if opened.left_out:
            parts = " and ".join(folder.name for folder in opened.left_out)
            log.warning("Only the training part is imported. `rtrecog evaluate` has a use for %s.", parts)
        for folder in progress(opened.folders, "Importing"):
            try:
                name = history.name_now(clean_name(folder.name))
                if not (files := files_under(folder)):
                    raise UserError("it is empty.")
            except UserError as error:
                added = Added(problems=[f"{folder}: {error}"])
            else:
                added = importer.add(name, files, passed=history.removed_sources(name))
            results[folder.name] = replace(added, problems=list(map(opened.as_given, added.problems)))
        for file in opened.loose:
            log.warning("Skipped: %s is in no object's folder. Move it into one.", opened.as_given(str(file)))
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
