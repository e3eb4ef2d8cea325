"""The page, and the HTTP API that it uses as any other client would. docs/web.md describes both."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from rtrecog.errors import UserError
from rtrecog.web.failures import failure
from rtrecog.web.guard import Guard
from rtrecog.web.routes import objects, teaching, watching
from rtrecog.web.site import Site

STATIC = Path(__file__).with_name("static")
ROUTERS = watching.routes, teaching.routes, objects.routes


def create_app(site: Site, token: str | None) -> FastAPI:
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say otherwise.
    app = FastAPI(openapi_url=None)  # FastAPI's own documentation pages load scripts from outside.
    app.state.site = site
    for router in ROUTERS:
        app.include_router(router, prefix="/api")
    app.get("/")(lambda: FileResponse(STATIC / "index.html"))
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (UserError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, token=token)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    status, answer = failure(error)
    return JSONResponse(answer, status)
