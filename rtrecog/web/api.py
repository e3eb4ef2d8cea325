"""The HTTP API, which the page uses as any other client would. docs/web.md describes it."""

import mimetypes
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, Form, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.names import NOT_THIS, clean_name
from rtrecog.settings.loading import changed
from rtrecog.station.lesson import Lesson
from rtrecog.views import Capture
from rtrecog.web.catalogue import added_json, name_now, object_json, picture_of
from rtrecog.web.guard import MAX_UPLOAD_BYTES, Guard
from rtrecog.web.monitor import jpeg, thumbnail
from rtrecog.web.site import Site
from rtrecog.web.teaching import thumbnails_of
from rtrecog.web.uploads import import_uploads

STATIC = Path(__file__).with_name("static")
Json = dict[str, Any]
api = APIRouter(prefix="/api")


def create_app(site: Site, token: str | None) -> FastAPI:
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say otherwise.
    app = FastAPI(openapi_url=None)  # FastAPI's own documentation pages load scripts from outside.
    app.state.site = site
    app.include_router(api)
    app.get("/")(lambda: FileResponse(STATIC / "index.html"))
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (UserError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, token=token)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = [part for part in first["loc"] if isinstance(part, str)][-1]
        return JSONResponse({"error": f"{field!a}: {first['msg']}."}, 400)
    text = str(error).encode(errors="replace").decode()
    return JSONResponse({"error": text}, 400 if isinstance(error, UserError) else 500)


async def _site(request: Request) -> Any:
    return request.app.state.site


Here = Annotated[Site, Depends(_site)]


class Named(BaseModel, extra="forbid"):
    name: str


class Start(Named):
    mode: Literal["auto", "turntable", "hand"] = "auto"


class Meant(Named):
    id: str | None = None
    """Holds where the name has changed since the client learnt it."""


class Renaming(Meant):
    new_name: str


class Removal(Meant):
    capture: int | None = None


class Restoring(BaseModel, extra="forbid"):
    name: str | None = None
    removal: int | None = None


class Adjustment(BaseModel, extra="forbid"):
    """The settings' own rules check the values."""

    strictness: Any = None
    roi: Any = None


def _thumbnail(image: Image) -> Response:
    return Response(thumbnail(image), media_type="image/jpeg")


@api.get("/health")
async def health(site: Here) -> Response:
    good = site.monitor.connected
    return JSONResponse({"status": "ok" if good else "no picture"}, 200 if good else 503)


@api.get("/state")
def state(site: Here) -> Json:
    return site.state() | {"upload_limit": MAX_UPLOAD_BYTES}


@api.get("/picture.jpg")
def picture(site: Here) -> Response:
    return Response(jpeg(site.picture()), media_type="image/jpeg")


@api.get("/events")
async def events(site: Here) -> Response:
    return StreamingResponse(site.monitor.event_stream(), media_type="text/event-stream")


@api.patch("/settings")
def adjust(site: Here, body: Adjustment) -> Json:
    site.station.call(lambda: site.controls.change(body.model_dump(exclude_unset=True))).result()
    return site.controls.to_json()


@api.post("/background")
def relearn_background(site: Here) -> Json:
    site.station.call(site.controls.relearn_background).result()
    return {}


@api.post("/enrollment")
def start_enrollment(site: Here, body: Start) -> Json:
    settings = changed(site.controls.settings, {"enrollment": {"mode": body.mode}})
    lesson = Lesson(body.name, site.gallery, settings)
    site.station.call(lambda: site.teaching.start(lesson)).result()
    return {}


@api.get("/enrollment/views/{key}.jpg")
def enrollment_view(site: Here, key: str) -> Response:
    lesson = site.teaching.lesson
    if lesson is None or (image := thumbnails_of(lesson).get(key)) is None:
        raise HTTPException(404, "The capture holds no such view now.")
    return _thumbnail(image)


@api.post("/enrollment/keep")
def keep_enrollment(site: Here) -> Json:
    with site.gallery.changing():
        lesson = site.station.call(site.teaching.end).result()
        try:
            added = lesson.keep()
        except UserError:
            site.station.call(lambda: site.teaching.resume(lesson)).result()  # A full disk loses no views.
            raise
    return added_json(site.gallery, added)


@api.delete("/enrollment")
def discard_enrollment(site: Here) -> Json:
    site.station.call(site.teaching.end).result()
    return {}


@api.get("/sightings/{key}/picture.jpg")
def sighting_picture(site: Here, key: str) -> Response:
    return _thumbnail(site.sightings.find(key).views[-1].image)


@api.post("/sightings/{key}/teach")
def teach_sighting(site: Here, key: str, body: Meant) -> Json:
    gallery = site.gallery
    with gallery.changing():
        visit = site.sightings.find(key)
        if taught := site.sightings.taught(visit, site.objects_by_id()):
            raise UserError(f'That sighting is in "{taught}" already. Remove it there to move it.')
        added = gallery.keep(name := name_now(gallery, body.name, body.id), Capture(visit.views))
        visit.stored = gallery.folder.home_of(name).id, added.captures[0].key
    return added_json(gallery, added)


@api.post("/sightings/{key}/not-this")
def refuse_sighting(site: Here, key: str) -> Json:
    return teach_sighting(site, key, Meant(name=NOT_THIS))


@api.get("/objects")
def objects(site: Here) -> list[Json]:
    return list(map(object_json, site.gallery.folder.objects()))


@api.get("/objects/view.jpg")
def object_view(site: Here, name: str, capture: int, view: int) -> Response:
    return _thumbnail(picture_of(site.gallery, name, capture, view))


@api.post("/objects/upload")
def upload(site: Here, name: Annotated[str, Form()], files: list[UploadFile]) -> Json:
    return added_json(site.gallery, import_uploads(site.gallery, name, files))


@api.post("/objects/rename")
def rename(site: Here, body: Renaming) -> Json:
    with site.gallery.changing():
        site.gallery.rename(name_now(site.gallery, body.name, body.id), body.new_name)
    return {"name": clean_name(body.new_name)}


@api.post("/objects/remove")
def remove(site: Here, body: Removal) -> Json:
    with site.gallery.changing():
        name = name_now(site.gallery, body.name, body.id)
        return {"removal": site.gallery.remove(name, body.capture)}


@api.post("/objects/restore")
def restore(site: Here, body: Restoring) -> Json:
    return {"name": site.gallery.restore(body.removal or body.name)[0].name}
