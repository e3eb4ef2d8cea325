"""The ways to add views: a guided capture, a sighting, and files."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, UploadFile
from fastapi.responses import Response
from pydantic import Field
from starlette.exceptions import HTTPException

from rtrecog.boxes import Box
from rtrecog.errors import UserError
from rtrecog.names import NOT_THIS, clean_name
from rtrecog.settings.loading import changed
from rtrecog.station.lesson import Lesson
from rtrecog.views import Capture
from rtrecog.web.catalogue import added_json, name_now
from rtrecog.web.failures import Json
from rtrecog.web.pictures import preview_json, thumbnail
from rtrecog.web.routes.common import Body, Here, Meant, job_response, picture_response

routes = APIRouter()
Pixels = Annotated[int, Field(ge=0, le=100_000)]
Place = tuple[Pixels, Pixels, Pixels, Pixels]


class Start(Body):
    name: str = ""
    mode: Literal["auto", "turntable", "hand"] = "auto"
    box: Place | None = None


class Pointing(Body):
    box: Place


class Keeping(Body):
    name: str | None = None
    without: tuple[str, ...] = ()


@routes.post("/enrollment")
def start_enrollment(site: Here, body: Start) -> Json:
    settings = changed(site.controls.settings, {"enrollment": {"mode": body.mode}})
    # What is pointed at may move, so its name can wait until it is kept.
    lesson = Lesson(None if body.box and not body.name else body.name, site.gallery, settings)
    site.station.call(lambda: site.teaching.start(lesson, body.box and Box(*body.box))).result()
    return {}


@routes.post("/enrollment/point")
def point_enrollment(site: Here, body: Pointing) -> Json:
    site.station.call(lambda: site.teaching.point(Box(*body.box))).result()
    return {}


@routes.post("/enrollment/review")
def review_enrollment(site: Here) -> Json:
    site.station.call(site.teaching.review).result()
    return {}


@routes.get("/enrollment/views/{key}.jpg")
def enrollment_view(site: Here, key: str) -> Response:
    draft = site.teaching.draft
    if draft is None or (image := draft.picture(key)) is None:
        raise HTTPException(404, "The capture holds no such view now.")
    return picture_response(image)


@routes.post("/enrollment/keep")
def keep_enrollment(site: Here, request: Request, body: Keeping | None = None) -> Response:
    asked, draft = body or Keeping(), site.station.call(site.teaching.end).result()

    def give_back() -> None:
        site.station.call(lambda: site.teaching.resume(draft)).result()

    try:
        name, review = clean_name(asked.name or draft.lesson.name), draft.reviewed()
        capture = review.capture(asked.without)
    except UserError:
        give_back()
        raise

    def keep() -> Json:
        try:
            added = site.gallery.keep(name, capture, draft.lesson.ahead)
        except UserError:
            give_back()  # A full disk loses no views.
            raise
        return added_json(site.gallery, added, review.notes)

    return job_response(request, site.jobs.add("teach", name, keep))


@routes.delete("/enrollment")
def discard_enrollment(site: Here) -> Json:
    site.station.call(site.teaching.end).result()
    return {}


@routes.get("/sightings/{key}/picture.jpg")
def sighting_picture(site: Here, key: str) -> Response:
    return picture_response(thumbnail(site.sightings.find(key).views[-1].image))


@routes.post("/sightings/{key}/teach")
def teach_sighting(site: Here, request: Request, key: str, body: Meant) -> Response:
    gallery, visit = site.gallery, site.sightings.find(key)
    capture = Capture(visit.views)

    def teach() -> Json:
        if taught := visit.taught(site.catalogue.by_id()):
            raise UserError(f'That sighting is in "{taught}" already. Remove it there to move it.')
        added = gallery.keep(name := name_now(gallery, body.name, body.id), capture)
        visit.stored = gallery.folder.home_of(name).id, added.captures[0].key
        return added_json(gallery, added)

    return job_response(request, site.jobs.add("teach", clean_name(body.name), teach))


@routes.post("/sightings/{key}/not-this")
def refuse_sighting(site: Here, request: Request, key: str) -> Response:
    return teach_sighting(site, request, key, Meant(name=NOT_THIS))


@routes.post("/objects/upload")
def upload(site: Here, request: Request, name: Annotated[str, Form()], files: list[UploadFile]) -> Response:
    return job_response(request, site.uploads.add(clean_name(name), files))


@routes.post("/objects/import")
def import_tree(
    site: Here, request: Request, files: list[UploadFile], name: Annotated[str, Form()] = ""
) -> Response:
    return job_response(request, site.uploads.add_tree(name and clean_name(name), files))


@routes.get("/unclear/{key}")
def unclear_picture(site: Here, key: str) -> Json:
    return preview_json(site.uploads.unclear(key).first_picture())


@routes.post("/unclear/{key}")
def point_at_unclear(site: Here, request: Request, key: str, body: Pointing) -> Response:
    return job_response(request, site.uploads.point(key, Box(*body.box)))
