"""`rtrecog cameras`."""

from rtrecog.cli.console import emit, say
from rtrecog.cli.options import JsonOption
from rtrecog.sources.devices import attached_cameras


def cameras(as_json: JsonOption = False) -> None:
    """List the cameras on this machine, each with the number to give --source."""
    found = attached_cameras()
    if not found:
        say("No camera found. Plug one in, or give --source a video file or an rtsp:// address.")
    for camera in found:
        if as_json:
            emit(camera._asdict())
        else:
            sizes = " ".join(f"{width}x{height}" for width, height in camera.sizes)
            print("\n   ".join(filter(None, [f"{camera.source:<2} {camera.name}", sizes, camera.lasting])))
