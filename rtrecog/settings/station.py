"""Settings for where frames come from and where results go."""

from pathlib import Path

from pydantic import Field

from rtrecog.settings.section import Section


class CameraSettings(Section):
    width: int | None = Field(default=None, ge=16, le=16384)
    """The picture width to ask a webcam for, in pixels; null keeps the camera's own."""
    height: int | None = Field(default=None, ge=16, le=16384)
    """The picture height to ask a webcam for, in pixels; null keeps the camera's own."""
    fps: float | None = Field(default=None, gt=0, le=1000)
    """The frame rate to ask a webcam for, and the rate of a folder of pictures (30 if null)."""
    exposure: float | None = None
    """A fixed exposure in the driver's units (100 microseconds on Linux); null leaves it as it is."""
    focus: float | None = None
    """A fixed focus in the driver's units; null leaves it as it is."""
    mirror: bool = True
    """Show a webcam as a mirror would. Boxes, recordings and enrolled views are never mirrored."""
    warm_up: float = Field(default=1.0, ge=0, le=60)
    """Seconds of frames to drop after opening a webcam, while its exposure settles."""
    timeout: float = Field(default=5.0, ge=0.5, le=600)
    """Seconds without a new frame before a camera or a stream is opened again."""
    ca_file: Path | None = None
    """A PEM file of the certificates to trust for https:// and rtsps://; null takes the system's."""
    check_certificate: bool = True
    """False accepts any certificate, so the stream is encrypted but its sender is not known."""


class OutputSettings(Section):
    font: Path | None = None
    """A TrueType or OpenType file to draw names with, for scripts that the built-in font lacks."""
    mqtt: str | None = Field(default=None, repr=False)
    """Publish events to mqtt://[USER:PASSWORD@]HOST[:PORT][/TOPIC]; mqtts:// uses TLS."""
    home_assistant: bool = False
    """Let Home Assistant discover the station through the MQTT broker."""
    discovery_prefix: str = Field(default="homeassistant", pattern=r"^[\w-]+(/[\w-]+)*$")
    """Home Assistant's discovery prefix, if it has been changed there."""
    webhook: str | None = Field(default=None, repr=False)
    """POST each event as JSON to this http:// or https:// address."""
    backlog: int = Field(default=1000, ge=1, le=1_000_000)
    """How many messages may wait for a slow or dead receiver before the oldest are dropped."""
