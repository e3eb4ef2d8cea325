"""The one decoder of video, for files and streams alike. Some builds of OpenCV have none."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic

import av

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.sources.converting import Converter
from rtrecog.sources.signatures import ACCEPTED, head_of, picture_format

FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,nut,rm,ivf,yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mpjpeg"
)
"""No playlist, with which one file could open others; and nothing that hunts for JPEGs, as in a PDF."""
MAX_PIXELS = 178_000_000
"""The limit that Pillow puts on pictures."""
THREADED_PIXELS = 500_000
"""A smaller frame is decoded sooner than it is handed from thread to thread."""
RETRIES = 600
"""Failed reads in a row, after which the rest is given up."""
USUAL_RATE = 30.0


class Decoder:
    """A container's video. Only one thread at a time may use it, and that goes for closing too."""

    def __init__(self, container: av.container.InputContainer, name: str, threads: int = 0) -> None:
        self._container, self.name = container, name
        try:
            self._stream = _video_of(container, name)
        except UserError:
            container.close()
            raise
        self._convert = Converter(float(self._stream.sample_aspect_ratio or 1))
        codec = self._stream.codec_context
        codec.thread_type = "AUTO"
        codec.thread_count = 1 if codec.width * codec.height < THREADED_PIXELS else threads
        self.format = container.format.name.partition(",")[0]
        self._tick = float(self._stream.time_base or 0)
        # A raw stream has no clock, and its average rate is a made-up 25.
        raw = av.format.Flags.no_timestamps in av.format.Flags(container.format.flags)
        rate = self._stream.guessed_rate if raw else self._stream.average_rate or self._stream.guessed_rate
        self.rate = float(rate) if rate and 0 < rate < 1000 else USUAL_RATE
        self.claimed = self._stream.frames or round((container.duration or 0) / av.time_base * self.rate)
        """How many frames it says that it has; 0 if it has no end."""
        if self.format == "mov" and self._stream.duration:  # trimming on a phone only hides frames
            self.claimed = min(self.claimed, round(self._stream.duration * self._tick * self.rate))

    def frames(self, patience: float = math.inf) -> Iterator[av.VideoFrame | None]:
        """The frames, and None at each damaged place. It ends early if no video comes for that long."""
        heard = monotonic()
        for packet in self._packets():
            if packet is None:
                yield None
            elif packet.stream is self._stream:
                try:
                    yield from self._stream.decode(packet)
                except av.FFmpegError:
                    yield None
                heard = monotonic()
            elif monotonic() - heard > patience:
                return

    def picture(self, frame: av.VideoFrame) -> Image:
        try:
            return self._convert(frame)
        except av.FFmpegError:
            raise UserError(f"The colours of {self.name} cannot be read. Save it again as H.264.") from None

    def stamp(self, frame: av.VideoFrame) -> float | None:
        """Its time by the container's clock. AVI has only the order of decoding, and FFmpeg guesses badly."""
        ticks = frame.dts if self.format == "avi" or frame.pts is None else frame.pts
        return None if ticks is None else ticks * self._tick

    def close(self) -> None:
        self._container.close()

    def _packets(self) -> Iterator[av.Packet[av.stream.Stream] | None]:
        failures = 0
        while failures < RETRIES:
            try:
                for packet in self._container.demux():
                    failures = 0
                    yield packet
                return
            except av.InvalidDataError, IndexError:  # the latter, for a stream that turns up half way
                failures += 1
                yield None
            except av.FFmpegError:  # the connection or the disk
                return


def open_file(path: Path) -> Decoder:
    format, formats = ("mjpeg", "mjpeg") if picture_format(path) == "JPEG" else (None, FORMATS)
    options = {"format_whitelist": formats}
    try:  # With `file:`, `12:30.mp4` is not taken for a protocol.
        container = av.open(f"file:{path}", "r", format, container_options=options)
    except PermissionError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    except av.FFmpegError:
        if head_of(path, 8).endswith(b"ftyp"):
            raise UserError(f"{path} is a video that is cut short or damaged: check that it plays.") from None
        raise UserError(f"{path} is not a video or a photo, or is empty or cut short. {ACCEPTED}") from None
    return Decoder(container, str(path))


def is_video(path: Path) -> bool:
    if path.is_file():
        with suppress(UserError):
            open_file(path).close()
            return True
    return False


def _video_of(container: av.container.InputContainer, name: str) -> av.VideoStream:
    cover = av.stream.Disposition.attached_pic
    stream = next((stream for stream in container.streams.video if not stream.disposition & cover), None)
    if stream is None:
        raise UserError(f"{name} holds no video, and may be only sound. {ACCEPTED}")
    if stream.codec_context is None:
        raise UserError(f"{name} is in a codec that cannot be decoded. Save it again as H.264.")
    if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
        raise UserError(
            f"{name} has more than {MAX_PIXELS // 10**6} million pixels a frame. Make it smaller."
        )
    return stream
