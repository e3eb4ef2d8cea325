"""RTSP and HTTP sources."""

import errno
import warnings
from collections.abc import Callable
from contextlib import closing
from functools import partial
from time import monotonic

import av

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings
from rtrecog.sources.addresses import without_secrets
from rtrecog.sources.decoding import Decoder
from rtrecog.sources.freezing import FreezeWatch
from rtrecog.sources.live import Feed, LiveSource, connecting
from rtrecog.sources.recorded import COPY_AGAIN, Playback
from rtrecog.sources.source import Source
from rtrecog.sources.tls import tls_options
from rtrecog.sources.video import play

SCHEMES = ("rtsp", "rtsps", "http", "https")
DECODER_THREADS = 2
"""Each thread past the first holds one frame back, and FFmpeg's default is one for every core."""
OPTIONS = {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video", "analyzeduration": "500000"}
FIRST_FRAME = 60.0
"""Seconds that video may arrive before any can be decoded: a camera can send key frames that seldom."""
TOO_SLOW = "it does not answer in time. Check the address, or raise camera.timeout"
NEEDS_RANGES = (
    "an MP4 whose index is at its end needs a server that takes range requests. "
    "Download it, and give the file."
)

# Every address gets all the options, because one can redirect to another kind.
warnings.filterwarnings("ignore", "The demuxer did not use", module=__name__)


def open_stream(address: str, camera: CameraSettings, playback: Playback) -> Source:
    name = without_secrets(address)
    scheme, _, rest = address.partition("://")
    if scheme.lower() not in SCHEMES:
        raise UserError(f"Cannot read {name}: a stream's address starts with rtsp:// or http://.")
    connect = partial(_connect, f"{scheme.lower()}://{rest}", camera)
    decoder = connecting(connect).result()
    if scheme.lower().startswith("http") and decoder.claimed > 1:  # a file, which has an end
        return play(decoder, playback, NEEDS_RANGES if decoder.format == "mov" else COPY_AGAIN)
    return _live(decoder, connect, camera.timeout)


def _live(first: Decoder, connect: Callable[[], Decoder], timeout: float) -> LiveSource:
    def reconnect() -> Feed:
        return _feed(connect(), timeout)

    watch = FreezeWatch(first.name, reconnect, timeout)
    return LiveSource(first.name, watch.over(_feed(first, timeout)), lambda: watch.over(reconnect()))


def _feed(decoder: Decoder, timeout: float) -> Feed:
    due = monotonic() + max(timeout, FIRST_FRAME)
    with closing(decoder):
        for frame in decoder.frames(timeout):
            if monotonic() > due:
                return
            if frame:
                yield decoder.picture(frame)
                due = monotonic() + timeout


def _connect(address: str, camera: CameraSettings) -> Decoder:
    name, options = without_secrets(address), OPTIONS | tls_options(camera)
    due = monotonic() + camera.timeout
    # Every protocol gets the options of all, and PyAV would warn of the rest.
    warnings.filterwarnings("ignore", "The demuxer did not use these options", module=__name__)
    try:
        container = av.open(address, "r", container_options=options, timeout=camera.timeout)
    except av.FFmpegError as error:  # whose own text has the password in it
        cause = TOO_SLOW if monotonic() >= due else _explain(error, address, camera)
        raise UserError(f"No video from {name}: {cause}.") from None
    return Decoder(container, name, DECODER_THREADS)


def _explain(error: av.FFmpegError, address: str, camera: CameraSettings) -> str:
    if isinstance(error, av.error.HTTPUnauthorizedError | av.error.HTTPForbiddenError):
        return "it refuses the user name or the password. Check them"
    if error.errno == errno.EIO and address.startswith(("https", "rtsps")) and camera.check_certificate:
        return (
            "it cannot be found, or its certificate is not trusted. Check the address; for a certificate "
            "of its own, set camera.ca_file or camera.check_certificate"
        )
    return f"{error.strerror}. Check the address"
