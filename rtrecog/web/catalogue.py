"""The gallery as the API tells of it."""

from typing import Any

from rtrecog.arrays import Image
from rtrecog.enrollment.importing import Added
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.storage.objects import StoredObject


def version_of(gallery: Gallery) -> str:
    """Changes with the gallery, also when another process changes it and rebuilds the model."""
    try:
        return f"{gallery.changes}-{gallery.model_path.stat().st_mtime_ns}"
    except FileNotFoundError:
        return str(gallery.changes)


def object_json(stored: StoredObject) -> dict[str, Any]:
    captures = [{"id": c.id, "views": len(c.numbers), "created": c.record.created} for c in stored.captures()]
    views = sum(len(capture.numbers) for capture in stored.captures())
    return {"id": stored.id, "name": stored.name, "views": views, "captures": captures}


def added_json(gallery: Gallery, added: Added) -> dict[str, Any]:
    """What to tell whoever has just added views."""
    name, notes = added.captures[0].name, list(added.problems)
    if alike := gallery.lookalikes(name):
        notes.append(f"It is easily confused with {', '.join(alike)}: show the sides that differ.")
    listed = {"views": added.views, "captures": [capture.id for capture in added.captures], "notes": notes}
    return {"id": gallery.folder.home_of(name).id, "name": name, **listed}


def picture_of(gallery: Gallery, name: str, capture: int, view: int) -> Image:
    """`view` counts those that the capture has now."""
    (stored,) = gallery.folder.find(name, capture)
    if not 0 <= view < len(stored.numbers) or (found := stored.view(stored.numbers[view])) is None:
        raise UserError(f"That capture has views 0 to {len(stored.numbers) - 1}, and no view {view}.")
    return found.image


def name_now(gallery: Gallery, name: str, id: str | None) -> str:
    """The name of the object with that id, which a page may know by an older one; without an id, `name`."""
    if id is None:
        return name
    if (stored := gallery.folder.with_id(id)) is None:
        raise UserError(f'"{name}" has been removed meanwhile.')
    return stored.name
