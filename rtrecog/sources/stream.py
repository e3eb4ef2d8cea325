"""RTSP and HTTP sources."""

from contextlib import ExitStack
from functools import partial

import cv2

from rtrecog.errors import UserError
from rtrecog.sources.addresses import without_secrets
from rtrecog.sources.live import LiveSource, interruptibly
from rtrecog.sources.recorded import Playback
from rtrecog.sources.source import Source
from rtrecog.sources.video import refuse_if_huge, replay

SCHEMES = ("rtsp", "rtsps", "http", "https")
DECODER_THREADS = 2
"""Each thread past the first holds one frame back, and FFmpeg's default is one for every core."""


def open_stream(address: str, timeout: float, playback: Playback) -> Source:
    name = without_secrets(address)
    scheme, _, rest = address.partition("://")
    if scheme.lower() not in SCHEMES:
        raise UserError(f"Cannot read {name}: a stream's address starts with rtsp:// or http://.")
    connect = partial(_connect, f"{scheme.lower()}://{rest}", timeout)
    capture = interruptibly(connect)
    if scheme.lower().startswith("http") and capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1:
        held = ExitStack()  # A file on a web server, which has an end and loses no frame.
        held.callback(capture.release)
        return replay(capture, name, playback, held)
    return LiveSource(name, capture, connect, timeout)


def _connect(address: str, timeout: float) -> cv2.VideoCapture:
    wait = round(timeout * 1000)
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: wait,
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: wait,
        cv2.CAP_PROP_N_THREADS: DECODER_THREADS,
    }
    # Naming the backend also keeps OpenCV's others from printing the address, password and all.
    capture = cv2.VideoCapture(address, cv2.CAP_FFMPEG, [n for pair in options.items() for n in pair])
    if not capture.isOpened():
        raise UserError(
            f"No video from {without_secrets(address)}: check the address, the user name and the password, "
            "or raise camera.timeout."
        )
    refuse_if_huge(capture, without_secrets(address))
    return capture
