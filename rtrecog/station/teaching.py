"""Enrolling in the station's own window, since the station holds the camera."""

import logging
from threading import Thread
from time import monotonic

from rtrecog.arrays import Image
from rtrecog.drawing.pen import AMBER, GREEN, TEXT, Colour, Pen
from rtrecog.enrollment.display import draw_guidance
from rtrecog.enrollment.guidance import Guidance
from rtrecog.enrollment.session import Session
from rtrecog.errors import UserError
from rtrecog.model.building import rebuild
from rtrecog.model.model import Model
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.locations import Locations
from rtrecog.storage.names import clean_name

log = logging.getLogger(__name__)

NOTICE_SECONDS = 6.0
NAMING_KEYS = {"Enter": "start", "Esc": "cancel"}


class Teacher:
    """Takes a name, then a guided capture, then trains on another thread. The station finds the new model."""

    def __init__(self, places: Locations, settings: Settings) -> None:
        self._places, self._settings = places, settings
        self.naming = False
        self._name = ""
        self._known: list[str] = []
        self._session: Session | None = None
        self._guidance: Guidance | None = None
        self._training: Thread | None = None
        self._notice: tuple[str, Colour, float] = "", TEXT, 0.0

    @property
    def takes_keys(self) -> bool:
        return self.naming or self._session is not None

    def begin(self, model: Model | None) -> None:
        if self._training and self._training.is_alive():
            return
        try:
            self._known = Gallery(self._places.gallery).names()
        except UserError as error:
            self._complain(str(error))
            return
        if missing := set(model.names if model else ()) - set(self._known):  # Training would drop them.
            self._complain(f'Not enrolling: give --gallery, as "{min(missing)}" is not in this one.')
            return
        self.naming, self._name = True, ""

    def press(self, key: str) -> None:
        if key == "escape":
            self.naming, self._session = False, None
        elif self._session is None:
            self._type(key)
        elif key == "enter":
            self._keep(self._session)
        elif key == " ":
            self._session.advance()
        elif key.lower() == "r":
            self._session.restart()

    def feed(self, frame: Frame) -> None:
        if self._session:
            self._guidance = self._session.feed(frame)
            if self._guidance.done:
                self._keep(self._session)

    def capture_view(self, image: Image, pen: Pen, mirrored: bool) -> Image | None:
        """What the whole window shows during a capture."""
        if self._session and self._guidance:
            return draw_guidance(image, self._guidance, self._name, pen, mirrored)
        return None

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

    def _type(self, key: str) -> None:
        if key == "backspace":
            self._name = self._name[:-1]
        elif key != "enter":
            self._name += key
        elif self._name.strip():
            self.naming, self._guidance = False, None
            try:
                typed = clean_name(self._name)
            except UserError as error:
                self._complain(str(error))
                return
            # On Linux the window reports no capitals, and "mug" should add views to "Mug".
            alike = (name for name in self._known if name.lower() == typed)
            self._name = typed if typed in self._known else next(alike, typed)
            self._session = Session(self._settings)

    def _keep(self, session: Session) -> None:
        self._session, self._notice = None, (f'Learning "{self._name}"...', TEXT, float("inf"))
        self._training = Thread(target=self._train, args=(self._name, session), name="training")
        self._training.start()

    def _train(self, name: str, session: Session) -> None:
        try:
            gallery = Gallery(self._places.gallery)
            gallery.add(name, session.finish())
            model = rebuild(gallery, self._places.model, self._settings)
        except UserError as error:
            self._complain(str(error))
            return
        if model and (alike := model.lookalikes(name)):
            self._complain(f'Learnt "{name}", but it is easily confused with "{alike[0]}".')
            return
        self._notice = f'Learnt "{name}".', GREEN, monotonic() + NOTICE_SECONDS

    def _complain(self, text: str) -> None:
        log.warning(text)  # In full: the window has room for only a short line.
        self._notice = text, AMBER, monotonic() + NOTICE_SECONDS
