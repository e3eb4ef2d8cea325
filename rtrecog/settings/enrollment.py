"""Settings for capturing an object."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from rtrecog.settings.section import Section

Mode = Literal["auto", "turntable", "hand", "steps"]
Firmware = Literal["grbl", "marlin"]


class EnrollmentSettings(Section):
    mode: Mode = "auto"
    """`turntable`, `hand`, `steps` (a key press or a motor), or `auto` to tell from the pictures."""
    views: int = Field(default=36, ge=1, le=360)
    """The most views to keep from a clip or a camera, and the number of steps in a stepped turn."""
    time_limit: PositiveFloat = 90.0
    """Seconds after which a capture stops if it has not seen a full turn."""


class TurntableSettings(Section):
    port: str | None = None
    """The serial port of a motorised turntable, such as /dev/ttyUSB0 or COM3."""
    firmware: Firmware = "grbl"
    """What the board runs: `grbl` or `marlin`."""
    baud: PositiveInt = 115200
    """The port's speed; some Marlin boards use 250000."""
    axis: Literal["X", "Y", "Z", "A", "B", "C"] = "X"
    """The axis that turns the platter."""
    units_per_degree: PositiveFloat = 1.0
    """The board's millimetres that turn the platter by one degree."""
    speed: PositiveFloat = 30.0
    """Degrees a second."""
    settle: float = Field(default=0.4, ge=0)
    """Seconds to let the object stop shaking after each step."""
    timeout: PositiveFloat = 10.0
    """Seconds of silence from the board, beyond the length of the move, that count as a fault."""
