"""The camera: what it sees, and where and how strictly it looks."""

import json
from typing import Any

from fastapi import APIRouter, UploadFile
from fastapi.responses import JSONResponse, Response, StreamingResponse

from rtrecog.web.failures import Json
from rtrecog.web.guard import MAX_UPLOAD_BYTES
from rtrecog.web.pictures import preview_json
from rtrecog.web.routes.common import Body, Here, picture_response
from rtrecog.web.site import with_matches

routes = APIRouter()


class Adjustment(Body):
    """The settings' own rules check the values."""

    strictness: Any = None
    roi: Any = None
    ignore: Any = None
    zones: Any = None
    lines: Any = None


@routes.get("/health")
async def health(site: Here) -> Response:
    good = site.monitor.connected
    return JSONResponse({"status": "ok" if good else "no picture"}, 200 if good else 503)


@routes.get("/state")
def state(site: Here) -> Json:
    return site.state() | {"upload_limit": MAX_UPLOAD_BYTES}


@routes.get("/picture.jpg")
def picture(site: Here, names: bool = True) -> Response:
    """Without `names`, the objects come in a header, so that they are those of this very frame."""
    image, objects = site.picture(names)
    marks = [{"id": o.id, "box": o.box, "state": o.state, "label": o.label} for o in objects]
    return picture_response(image, None if names else {"Rtrecog-Objects": json.dumps(marks)})


@routes.get("/events")
async def events(site: Here) -> Response:
    return StreamingResponse(site.monitor.event_stream(), media_type="text/event-stream")


@routes.patch("/settings")
def adjust(site: Here, body: Adjustment) -> Json:
    site.station.call(lambda: site.controls.change(body.model_dump(exclude_unset=True))).result()
    return site.controls.to_json()


@routes.post("/background")
def relearn_background(site: Here) -> Json:
    image = site.monitor.next_frame().image
    site.station.call(lambda: site.controls.relearn_background(image)).result()
    return {}


@routes.get("/totals")
def totals(site: Here) -> Json:
    return dict(site.station.counter.totals())


@routes.delete("/totals")
def reset_totals(site: Here) -> Json:
    site.station.counter.reset()
    return {}


@routes.post("/detect")
def detect(site: Here, file: UploadFile) -> Json:
    found = site.station.recognizer.detect(photo := site.uploads.photo(file)).objects
    return {"objects": list(map(with_matches, found)), **preview_json(photo)}
