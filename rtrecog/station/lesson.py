"""One guided capture, from its first frame into the gallery. Every interface drives it through this."""

from typing import TYPE_CHECKING

from rtrecog.arrays import Image
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.window import Window
from rtrecog.enrollment.display import draw_guidance, place_in_frame
from rtrecog.enrollment.guidance import Guidance
from rtrecog.enrollment.session import Session
from rtrecog.enrollment.stepping import Turn
from rtrecog.gallery import Gallery
from rtrecog.names import clean_name
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame

if TYPE_CHECKING:
    from rtrecog.enrollment.importing import Added


class Lesson:
    """Any thread may read `guidance`; one feeds it and passes on what the user does."""

    def __init__(self, name: str, gallery: Gallery, settings: Settings, turn: Turn | None = None) -> None:
        self.name, self._gallery = clean_name(name), gallery
        gallery.check()
        self.session = Session(settings, gallery.describer, turn)
        self.guidance = Guidance("settling", "Starting.")
        self.ended = self.cancelled = False

    def feed(self, frame: Frame) -> None:
        self.guidance = self.session.feed(frame)
        self.ended |= self.guidance.done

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

    def keep(self) -> "Added":
        return self._gallery.keep(self.name, self.session.finish())
