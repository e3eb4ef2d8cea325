"""The guided capture that the page drives."""

import zlib
from typing import Any, NamedTuple

from rtrecog.arrays import Image
from rtrecog.enrollment.guidance import Guidance
from rtrecog.enrollment.session import Session
from rtrecog.errors import UserError
from rtrecog.results import FrameResult
from rtrecog.settings import Settings
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import Source
from rtrecog.storage.names import clean_name
from rtrecog.web.replay import Replay


class Lesson(NamedTuple):
    name: str
    session: Session
    guidance: Guidance

    def thumbnails(self) -> dict[str, Image]:
        """Keyed by content, because a sharper view can take another's place."""
        return {f"{zlib.crc32(image.tobytes()):08x}": image for image in self.guidance.thumbnails}

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "stage": self.guidance.stage,
            "guidance": self.guidance.text,
            "warning": self.guidance.warning,
            "coverage": round(self.guidance.coverage, 3),
            "views": list(self.thumbnails()),
        }


class Teaching(Sink):
    """Any thread may read `lesson`; the methods run on the station's."""

    def __init__(self, source: Source) -> None:
        self.lesson: Lesson | None = None
        self._source = source
        self._stale_frame = False

    def start(self, name: str, settings: Settings) -> None:
        if self.lesson:
            raise UserError(f'"{self.lesson.name}" is being captured. Keep or discard that first.')
        self.lesson = Lesson(clean_name(name), Session(settings), Guidance("settling", "Starting."))
        if isinstance(self._source, Replay):  # A capture begins with the empty scene, as a clip does.
            self._source.rewind()
            self._stale_frame = True

    def write(self, frame: Frame, result: FrameResult) -> None:
        if self.lesson and not self._stale_frame:
            self.lesson = self.lesson._replace(guidance=self.lesson.session.feed(frame))
        self._stale_frame = False

    def end(self) -> Lesson:
        """Stop feeding the capture, and hand it over."""
        lesson, self.lesson = self.lesson, None
        if lesson is None:
            raise UserError("No capture is under way. Start one first.")
        return lesson

    def resume(self, lesson: Lesson) -> None:
        self.lesson = self.lesson or lesson
