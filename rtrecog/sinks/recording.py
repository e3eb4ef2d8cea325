"""The annotated picture as an H.264 video, and as a snapshot of each event."""

import logging
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from pathlib import Path
from queue import Full, Queue
from threading import Thread

import cv2

from rtrecog.arrays import Image
from rtrecog.drawing.overlay import annotate
from rtrecog.drawing.pen import Pen, blank
from rtrecog.errors import UserError
from rtrecog.results import FrameResult
from rtrecog.sinks.sink import EventSink, Sink
from rtrecog.sources.frame import Frame
from rtrecog.status import Status

log = logging.getLogger(__name__)

FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
REPLAY_MARK = "A replay, annotated by rtrecog"
TICK = Fraction(1, 90_000)
LARGEST_SIDE = 3840
ENCODING = {"preset": "veryfast", "tune": "zerolatency", "crf": "22", "g": "60"}
FRAGMENTS = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}
"""A fragmented file closes at once however long it is, and plays up to a power cut."""


type Moment = tuple[Frame, FrameResult, Status | None]


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise UserError(f"Cannot record H.264 to {path}: give a name that ends in .mp4, .mov or .mkv.")


def is_from_replay(path: Path) -> bool:
    """Whether it is a replay's video, or empty. The mark stands in the header of every format."""
    with path.open("rb") as file:
        start = file.read(4096)
    return not start or REPLAY_MARK.encode() in start


def unused(path: Path) -> Path:
    """`path`, or the first of `name-2.ext`, `name-3.ext`... that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(other for other in numbered if not other.exists()) if path.exists() else path


class Recording(Sink):
    """Draws and encodes on its own thread. Each frame keeps its time, whatever the source's rate."""

    def __init__(self, path: Path, pen: Pen, live: bool) -> None:
        check_format(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        # What a camera saw cannot be made again, and a service restarts with the same command.
        self.path, self._pen, self._live = unused(path) if live else path, pen, live
        if self.path != path:
            log.warning("%s exists; recording to %s.", path, self.path)
        self._file = self.path.open("wb")
        self._queue: Queue[Moment | None] = Queue(4)
        self._status: Status | None = None
        self._dropped, self._error = 0, ""
        self._encoder = Thread(target=self._work, name="encoder", daemon=True)
        self._encoder.start()

    def write(self, frame: Frame, result: FrameResult) -> None:
        self._raise_any_error()
        try:
            self._queue.put((frame, result, self._status), block=not self._live)
        except Full:
            self._dropped += 1

    def note(self, status: Status) -> None:
        self._status = status

    def close(self) -> None:
        self._queue.put(None)
        self._encoder.join()
        if self._dropped:
            log.warning("The encoder could not keep up: %s lacks %d frames.", self.path, self._dropped)
        self._raise_any_error()

    def _raise_any_error(self) -> None:
        if self._error:
            raise OSError(self._error)

    def _work(self) -> None:
        items = iter(self._queue.get, None)
        try:
            with self._file:
                self._encode(items)
        except Exception as error:
            self._error = getattr(error, "strerror", None) or repr(error)
            for _ in items:  # The station may be waiting for room in the queue.
                pass

    def _encode(self, items: Iterator[Moment]) -> None:
        import av  # Slow to import, and OpenCV's windows hang unless cv2 comes first.

        format = FORMATS[self.path.suffix.lower()]
        options = {"flush_packets": "1"} | ({} if format == "matroska" else FRAGMENTS)
        with av.open(self._file, "w", format, options) as container:
            container.metadata.update({} if self._live else {"comment": REPLAY_MARK})
            stream = container.add_stream("libx264", 30, ENCODING)
            assert isinstance(stream, av.VideoStream)
            codec = stream.codec_context
            codec.pix_fmt, codec.time_base, stream.time_base = "yuv420p", TICK, TICK
            start, stamp = None, 0
            for frame, result, status in items:
                if start is None:
                    start, stamp = frame.time, -90
                    codec.width, codec.height = _even_size(frame.image)
                picture = self._fitted(frame.image, result, status, codec.width, codec.height)
                planes: Image = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
                encoded = av.VideoFrame.from_ndarray(planes, "yuv420p")
                stamp = max(stamp + 90, round((frame.time - start) / TICK))  # Times may repeat; stamps not.
                encoded.pts, encoded.time_base = stamp, TICK
                container.mux(stream.encode(encoded))
            if start is not None:
                container.mux(stream.encode())

    def _fitted(
        self, image: Image, result: FrameResult, status: Status | None, width: int, height: int
    ) -> Image:
        """A camera can come back with another size, and a video has only one."""
        scale = min(1.0, width / image.shape[1], height / image.shape[0])
        picture = annotate(image, result, self._pen, scale, status=status)
        if picture.shape[:2] == (height, width):
            return picture
        canvas = blank(width, height, (0, 0, 0))
        canvas[: picture.shape[0], : picture.shape[1]] = picture
        return canvas


def _even_size(image: Image) -> tuple[int, int]:
    scale = min(1.0, LARGEST_SIDE / max(image.shape))
    height, width = (max(2, round(side * scale)) for side in image.shape[:2])
    return width + width % 2, height + height % 2


class Snapshots(EventSink):
    """A JPEG for each event. None is ever overwritten."""

    def __init__(self, folder: Path, pen: Pen) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._pen = folder, pen
        self._status: Status | None = None

    def note(self, status: Status) -> None:
        self._status = status

    def write(self, frame: Frame, result: FrameResult) -> None:
        for event in result.events:
            name = re.sub(r"[^\w-]+", "_", event.label or "unknown")[:40]
            path = unused(self._folder / f"{event.frame:08}-{event.id}-{event.event}-{name}.jpg")
            picture = annotate(frame.image, result, self._pen, status=self._status)
            try:
                path.write_bytes(cv2.imencode(".jpg", picture)[1].tobytes())
            except OSError:
                path.unlink(missing_ok=True)
                raise
