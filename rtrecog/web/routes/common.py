"""What routes of every subject use."""

from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel

from rtrecog.arrays import Image
from rtrecog.web.jobs import Job
from rtrecog.web.pictures import jpeg
from rtrecog.web.site import Site


async def _site(request: Request) -> Any:
    return request.app.state.site


Here = Annotated[Site, Depends(_site)]


class Body(BaseModel, extra="forbid"):
    pass


class Meant(Body):
    name: str
    id: str | None = None
    """Holds where the name has changed since the client learnt it."""


def picture_response(image: Image, headers: dict[str, str] | None = None) -> Response:
    return Response(jpeg(image), media_type="image/jpeg", headers=headers)


def job_response(request: Request, job: Job) -> Response:
    """The job's outcome once it has ended, or at once its key, for a client that would rather not wait."""
    if "respond-async" in request.headers.get("prefer", ""):
        return JSONResponse(job.to_json(), 202)
    status, answer = job.outcome.result()
    return JSONResponse(answer, status)
