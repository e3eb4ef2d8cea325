"""Settings for the zones and lines at which things are counted."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from rtrecog.errors import UserError
from rtrecog.names import clean_name
from rtrecog.settings.section import Section

Pixel = Annotated[int, Field(ge=0, le=100_000)]
Length = Annotated[int, Field(gt=0, le=100_000)]


def _name(text: str) -> str:
    try:
        return clean_name(text)
    except UserError:
        raise ValueError("a name must be one short line of plain text") from None


def _written_as(form: str) -> WrapValidator:
    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"give {form}") from None

    return WrapValidator(validate)


def _apart(ends: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    if ends[:2] == ends[2:]:
        raise ValueError
    return ends


Name = Annotated[str, AfterValidator(_name)]
Zone = Annotated[
    tuple[Pixel, Pixel, Length, Length],
    _written_as("[x, y, width, height] in whole pixels, such as [100, 50, 320, 240]"),
]
Line = Annotated[
    tuple[Pixel, Pixel, Pixel, Pixel],
    AfterValidator(_apart),
    _written_as("two different ends as [x1, y1, x2, y2] in whole pixels, such as [320, 0, 320, 480]"),
]
_MAY_BE_BLANK = BeforeValidator(lambda value: {} if value is None else value)


class CountingSettings(Section):
    zones: Annotated[dict[Name, Zone], _MAY_BE_BLANK] = Field(default_factory=dict)
    """Named areas, each as x, y, width and height in the source's pixels."""
    lines: Annotated[dict[Name, Line], _MAY_BE_BLANK] = Field(default_factory=dict)
    """Named lines, each from x1, y1 to x2, y2. Drawn from top to bottom, `forward` is to the right."""
