"""The guided capture that the page drives, and the look at its views before they are kept."""

import zlib
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass, field

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.drawing.sheets import masked_tile
from rtrecog.enrollment.checking import CannotTell
from rtrecog.errors import UserError
from rtrecog.results import FrameResult
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.sources.replay import Replay
from rtrecog.sources.source import Source
from rtrecog.station.lesson import Lesson
from rtrecog.threads import cores, in_background
from rtrecog.views import Capture, View
from rtrecog.web.failures import Json
from rtrecog.web.monitor import NO_PICTURE
from rtrecog.web.pictures import THUMBNAIL_SIDE


@dataclass(frozen=True)
class Review:
    """The views as they would be stored, and what is wrong with them. Without views, a note says why."""

    notes: list[str]
    views: dict[str, View] = field(default_factory=dict)
    scenes: list[Image] = field(default_factory=list)

    @classmethod
    def of(cls, lesson: Lesson) -> Review:
        try:
            capture = lesson.session.finish()
        except CannotTell as error:
            return cls([str(CannotTell(error.cause, "Point at the object in the picture."))])
        views = {_key_of(view.image): view for view in capture.views}
        return cls(lesson.session.findings, views, capture.scenes)

    def capture(self, without: Collection[str]) -> Capture:
        if views := [view for key, view in self.views.items() if key not in without]:
            return Capture(views, self.scenes)
        raise UserError("Every view is left out. Keep one, or discard." if self.views else self.notes[0])


@dataclass
class Draft:
    """A capture that has been neither kept nor discarded."""

    lesson: Lesson
    review: Future[Review] | None = None
    """From when the capture ends."""

    def reviewed(self) -> Review:
        """Also of a capture that has not ended, so long as nothing feeds it meanwhile."""
        return self.review.result() if self.review else Review.of(self.lesson)

    def picture(self, key: str) -> Image | None:
        if (review := self._ready) and key in review.views:
            return masked_tile(review.views[key], THUMBNAIL_SIDE)
        return self._thumbnails.get(key)

    def to_json(self) -> Json:
        said, review = self.lesson.guidance, self._ready
        if review:
            stage, text = "done", said.text if said.done else "Done."
        else:
            stage, text = ("capturing", "Outlining the views.") if self.review else (said.stage, said.text)
        return {
            "name": self.lesson.name,
            "stage": stage,
            "guidance": text,
            "warning": (review and " ".join(review.notes)) or None if self.review else said.warning,
            "coverage": round(float(said.coverage), 3),
            "views": list(review.views if review else self._thumbnails),
        }

    @property
    def _ready(self) -> Review | None:
        return review.result() if (review := self.review) and review.done() else None

    @property
    def _thumbnails(self) -> dict[str, Image]:
        return {_key_of(image): image for image in self.lesson.guidance.thumbnails}


class Teaching(Sink):
    """Any thread may read `draft`; the methods run on the station's."""

    def __init__(self, source: Source) -> None:
        self.draft: Draft | None = None
        self._source = source
        self._whole: Box | None = None
        self._stale_frame = False

    def start(self, lesson: Lesson, box: Box | None) -> None:
        if self.draft:
            name = self.draft.lesson.name
            what = f'"{name}"' if name else "Something"
            raise UserError(f"{what} is being captured. Keep or discard that first.")
        if box:
            self._point(lesson, box)
        elif isinstance(self._source, Replay):  # A capture begins with the empty scene, as a clip does.
            self._source.rewind()
            self._stale_frame = True
        self.draft = Draft(lesson)

    def point(self, box: Box) -> None:
        """Drop the views so far, and follow what is there."""
        self._point(lesson := self._current().lesson, box)
        self.draft = Draft(lesson)

    def write(self, frame: Frame, result: FrameResult) -> None:
        self._whole = Box.of(frame.image)
        if self.draft and not self.draft.review and not self._stale_frame:
            self.draft.lesson.feed(frame)
            if self.draft.lesson.guidance.done:
                self.review()
        elif self.draft:
            self.draft.lesson.work_ahead(cores())
        self._stale_frame = False

    def review(self) -> None:
        """Take no more views. Outlining them is slow, so the picture goes on meanwhile."""
        if not (draft := self._current()).review:
            draft.review = in_background(lambda: Review.of(draft.lesson))

    def end(self) -> Draft:
        """Stop feeding the capture, and hand it over."""
        draft, self.draft = self._current(), None
        return draft

    def resume(self, draft: Draft) -> None:
        self.draft = self.draft or draft

    def _current(self) -> Draft:
        if self.draft is None:
            raise UserError("No capture is under way. Start one first.")
        return self.draft

    def _point(self, lesson: Lesson, box: Box) -> None:
        if self._whole is None:
            raise UserError(NO_PICTURE)
        lesson.point(box, self._whole)


def _key_of(image: Image) -> str:
    """By content, because a sharper view can take another's place."""
    return f"{zlib.crc32(image.tobytes()):08x}"
