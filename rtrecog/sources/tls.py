"""Whose certificate a stream may show."""

import ssl
from pathlib import Path

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings


def tls_options(camera: CameraSettings) -> dict[str, str]:
    """Always spelt out: FFmpeg's versions differ on whether they check at all."""
    if not camera.check_certificate:
        return {"tls_verify": "0"}
    authorities = _checked(camera.ca_file.expanduser()) if camera.ca_file else _system_authorities()
    return {"tls_verify": "1"} | ({"ca_file": str(authorities)} if authorities else {})


def _checked(path: Path) -> Path:
    try:
        ssl.create_default_context(cafile=path)
    except OSError:
        raise UserError(
            f"camera.ca_file is {path}, which is no PEM file of certificates. Name one."
        ) from None
    return path


def _system_authorities() -> Path | None:
    """PyAV's Linux wheels look only where Red Hat keeps them. macOS and Windows need no file."""
    places = filter(None, [ssl.get_default_verify_paths().cafile, "/etc/ssl/certs/ca-certificates.crt"])
    return next(filter(Path.is_file, map(Path, places)), None)
