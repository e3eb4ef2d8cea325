"""How the API says that something went wrong, at once or at the end of a job."""

from typing import Any, NamedTuple

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from rtrecog.errors import UserError

Json = dict[str, Any]


class Outcome(NamedTuple):
    status: int
    answer: Json


class Refusal(UserError):
    """A user's mistake, with more fields to answer than the message."""

    def __init__(self, message: str, **fields: object) -> None:
        super().__init__(message)
        self.fields = fields


def failure(error: Exception) -> Outcome:
    if isinstance(error, HTTPException):
        return Outcome(error.status_code, {"error": error.detail})
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = [part for part in first["loc"] if isinstance(part, str)][-1]
        return Outcome(400, {"error": f"{field!a}: {first['msg']}."})
    fields = error.fields if isinstance(error, Refusal) else {}
    return Outcome(400 if isinstance(error, UserError) else 500, {"error": printable(str(error)), **fields})


def printable(text: str) -> str:
    """A file's name can hold bytes that JSON cannot."""
    return text.encode(errors="replace").decode()
