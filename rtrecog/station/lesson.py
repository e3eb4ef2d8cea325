"""One guided capture, from its first frame into the gallery. Every interface drives it through this."""

from typing import TYPE_CHECKING

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.window import Window
from rtrecog.enrollment.display import draw_guidance, place_in_frame
from rtrecog.enrollment.guidance import Guidance
from rtrecog.enrollment.session import CLICK, Session
from rtrecog.enrollment.stepping import Turn
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.model.ahead import Ahead
from rtrecog.names import clean_name
from rtrecog.outlining.masks import region
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame
from rtrecog.threads import in_background

if TYPE_CHECKING:
    from rtrecog.enrollment.importing import Added


class Lesson:
    """Any thread may read `guidance`; one feeds it and passes on what the user does."""

    def __init__(
        self, name: str | None, gallery: Gallery, settings: Settings, turn: Turn | None = None
    ) -> None:
        """Without a `name`, whoever keeps the views must give one."""
        self.name, self.gallery = "" if name is None else clean_name(name), gallery
        self._roi = settings.recognition.roi
        gallery.check()
        in_background(gallery.prepare)
        self.session = Session(settings, gallery.describer, turn)
        self.ahead = Ahead(gallery.describer, gallery.settings.training)
        self.guidance = Guidance("settling", "Starting.")
        self.ended = self.cancelled = False

    def feed(self, frame: Frame) -> None:
        self.guidance = self.session.feed(frame)
        self.ended |= self.guidance.done
        self.work_ahead()

    def work_ahead(self, threads: int = 1) -> None:
        """Call it with each frame. While the views are being looked over, it may have every core."""
        if self.gallery.trains:
            self.ahead.follow(self.session.sketches(), threads)

    def point(self, box: Box, whole: Box) -> None:
        """Start again, on the thing at that place in frames of that size."""
        area, middle = region(self._roi, whole), Box.around(box.centre, CLICK, CLICK)
        if min(middle.within(area)[2:]) < CLICK // 2:
            raise UserError("That is outside the part of the picture that is watched. Point within it.")
        self.session.point(box)
        self.guidance, self.ended = Guidance("settling", "Starting."), False

    def press(self, key: str | None) -> None:
        match key:
            case "enter":
                self.ended = True
            case " ":
                self.session.advance()
            case "r" | "R":
                self.session.restart()
            case "escape" | "q":
                self.ended = self.cancelled = True

    def drawn(self, image: Image, pen: Pen, window: Window, mirrored: bool) -> Image:
        """What the window should show. A click or a drag in it since the last time points at the object."""
        if (pointed := window.pointed()) and (box := place_in_frame(pointed, image, mirrored)):
            self.session.point(box)
        return draw_guidance(image, self.guidance, self.name, pen, mirrored, window.dragged)

    def keep(self) -> Added:
        return self.gallery.keep(self.name, self.session.finish(), self.ahead)
