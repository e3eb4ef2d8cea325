"""Looking after the gallery, and following the jobs that change it."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from rtrecog.drawing.sheets import masked_tile
from rtrecog.errors import UserError
from rtrecog.names import clean_name
from rtrecog.web.catalogue import name_now, object_json, removal_json, removed_picture, view_of
from rtrecog.web.failures import Json
from rtrecog.web.pictures import THUMBNAIL_SIDE, thumbnail
from rtrecog.web.routes.common import Body, Here, Meant, job_response, picture_response

routes = APIRouter()


class Renaming(Meant):
    new_name: str


class Removal(Meant):
    capture: int | None = None
    key: str | None = None
    """The capture's. A restore into another object of the same name can give a capture another number."""
    number: int | None = None


class Restoring(Body):
    name: str | None = None
    removal: int | None = None


@routes.get("/objects")
def objects(site: Here) -> list[Json]:
    return list(map(object_json, site.gallery.folder.objects()))


@routes.get("/objects/view.jpg")
def object_view(
    site: Here,
    name: str,
    capture: int,
    view: int = 0,
    number: int | None = None,
    id: str | None = None,
    mask: bool = False,
) -> Response:
    found = view_of(site.gallery, name_now(site.gallery, name, id), capture, view, number)
    return picture_response(masked_tile(found, THUMBNAIL_SIDE) if mask else thumbnail(found.image))


@routes.post("/objects/rename")
def rename(site: Here, request: Request, body: Renaming) -> Response:
    new_name = clean_name(body.new_name)

    def work() -> Json:
        site.gallery.rename(name_now(site.gallery, body.name, body.id), new_name)
        return {"name": new_name}

    return job_response(request, site.jobs.add("rename", clean_name(body.name), work))


@routes.post("/objects/remove")
def remove(site: Here, request: Request, body: Removal) -> Response:
    def work() -> Json:
        name = name_now(site.gallery, body.name, body.id)
        if body.key and site.gallery.folder.find(name, body.capture)[0].key != body.key:
            raise UserError(f'Those views of "{name}" have moved meanwhile. Open the object to find them.')
        return {"removal": site.gallery.remove(name, body.capture, body.number)}

    kind = "remove" if body.capture is None and body.number is None else "remove views"
    return job_response(request, site.jobs.add(kind, clean_name(body.name), work))


@routes.post("/objects/restore")
def restore(site: Here, request: Request, body: Restoring) -> Response:
    def work() -> Json:
        return {"name": site.gallery.restore(body.removal or body.name)[0].name}

    return job_response(request, site.jobs.add("restore", body.name and clean_name(body.name), work))


@routes.get("/removals")
def removals(site: Here) -> list[Json]:
    present = site.catalogue.by_id()
    return [removal_json(removal, present) for removal in site.gallery.folder.removals()]


@routes.get("/removals/{key}/picture.jpg")
def removal_picture(site: Here, key: int) -> Response:
    return picture_response(thumbnail(removed_picture(site.gallery, key)))


@routes.get("/jobs/{key}")
def job(site: Here, key: str) -> Json:
    found = site.jobs.find(key)
    return found.to_json() | {"answer": found.outcome.result().answer if found.outcome.done() else None}
