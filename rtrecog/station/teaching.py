"""Enrolling in the station's own window, since the station holds the camera."""

import logging
from collections.abc import Callable
from threading import Thread
from time import monotonic

from rtrecog.drawing.pen import AMBER, GREEN, TEXT, Colour
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.names import clean_name
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame
from rtrecog.station.lesson import Lesson

log = logging.getLogger(__name__)

NOTICE_SECONDS = 6.0
NAMING_KEYS = {"Enter": "start", "Esc": "cancel"}


class Teacher:
    """Takes a name, then a guided capture, then trains on another thread. The station finds the new model."""

    def __init__(self, open_gallery: Callable[[], Gallery], settings: Settings) -> None:
        """A station may run from a model alone, so the gallery is opened only when it is wanted."""
        self._open_gallery, self._settings = open_gallery, settings
        self.lesson: Lesson | None = None
        self._naming: Gallery | None = None
        self._name = ""
        self._training: Thread | None = None
        self._notice: tuple[str, Colour, float] = "", TEXT, 0.0

    @property
    def naming(self) -> bool:
        return self._naming is not None

    @property
    def takes_keys(self) -> bool:
        return self.naming or self.lesson is not None

    def begin(self) -> None:
        if self._training and self._training.is_alive():
            return
        try:
            (gallery := self._open_gallery()).check()
        except UserError as error:
            self._complain(str(error))
        else:
            self._naming, self._name = gallery, ""

    def press(self, key: str) -> None:
        if self.lesson:
            self.lesson.press(key)
            self._keep_if_ended(self.lesson)
        elif key == "escape":
            self._naming = None
        elif self._naming:
            self._type(key, self._naming)

    def feed(self, frame: Frame) -> None:
        if self.lesson:
            self.lesson.feed(frame)
            self._keep_if_ended(self.lesson)

    def banner(self) -> tuple[str, Colour] | None:
        text, colour, until = self._notice
        if self.naming:
            return f"Name the object: {self._name[-30:]}_", TEXT
        return (text, colour) if monotonic() < until else None

    def close(self) -> None:
        """A finished capture is never given up."""
        if self._training and self._training.is_alive():
            log.warning('Waiting until "%s" has been learnt...', self._name)
            self._training.join()

    def _type(self, key: str, gallery: Gallery) -> None:
        if key == "backspace":
            self._name = self._name[:-1]
        elif key != "enter":
            self._name += key
        elif self._name.strip():
            self._naming = None
            try:
                # On Linux the window reports no capitals, and "mug" should add views to "Mug".
                typed, known = clean_name(self._name), gallery.names
                self._name = (
                    typed if typed in known else next((n for n in known if n.lower() == typed), typed)
                )
                self.lesson = Lesson(self._name, gallery, self._settings)
            except UserError as error:
                self._complain(str(error))

    def _keep_if_ended(self, lesson: Lesson) -> None:
        if lesson.ended:
            self.lesson = None
        if lesson.ended and not lesson.cancelled:
            self._notice = f'Learning "{lesson.name}"...', TEXT, float("inf")
            self._training = Thread(target=self._train, args=(lesson,), name="training")
            self._training.start()

    def _train(self, lesson: Lesson) -> None:
        try:
            alike = lesson.keep().lookalikes
        except UserError as error:
            self._complain(str(error))
            return
        if alike:
            self._complain(f'Learnt "{lesson.name}", but it is easily confused with "{alike[0]}".')
        else:
            self._notice = f'Learnt "{lesson.name}".', GREEN, monotonic() + NOTICE_SECONDS

    def _complain(self, text: str) -> None:
        log.warning(text)  # In full: the window has room for only a short line.
        self._notice = text, AMBER, monotonic() + NOTICE_SECONDS
