"""The guided capture that the page drives."""

import zlib
from typing import Any

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.results import FrameResult
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.sources.replay import Replay
from rtrecog.sources.source import Source
from rtrecog.station.lesson import Lesson


def thumbnails_of(lesson: Lesson) -> dict[str, Image]:
    """Keyed by content, because a sharper view can take another's place."""
    return {f"{zlib.crc32(image.tobytes()):08x}": image for image in lesson.guidance.thumbnails}


def lesson_json(lesson: Lesson) -> dict[str, Any]:
    guidance = lesson.guidance
    return {
        "name": lesson.name,
        "stage": guidance.stage,
        "guidance": guidance.text,
        "warning": guidance.warning,
        "coverage": round(guidance.coverage, 3),
        "views": list(thumbnails_of(lesson)),
    }


class Teaching(Sink):
    """Any thread may read `lesson`; the methods run on the station's."""

    def __init__(self, source: Source) -> None:
        self.lesson: Lesson | None = None
        self._source = source
        self._stale_frame = False

    def start(self, lesson: Lesson) -> None:
        if self.lesson:
            raise UserError(f'"{self.lesson.name}" is being captured. Keep or discard that first.')
        self.lesson = lesson
        if isinstance(self._source, Replay):  # A capture begins with the empty scene, as a clip does.
            self._source.rewind()
            self._stale_frame = True

    def write(self, frame: Frame, result: FrameResult) -> None:
        if self.lesson and not self._stale_frame:
            self.lesson.feed(frame)
        self._stale_frame = False

    def end(self) -> Lesson:
        """Stop feeding the capture, and hand it over."""
        lesson, self.lesson = self.lesson, None
        if lesson is None:
            raise UserError("No capture is under way. Start one first.")
        return lesson

    def resume(self, lesson: Lesson) -> None:
        self.lesson = self.lesson or lesson
