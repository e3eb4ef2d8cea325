"""A window on the desktop. Use it from the main thread only."""

import ctypes
import os
import sys
from contextlib import suppress
from typing import Self

import cv2

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.errors import UserError

NAMED_KEYS = {8: "backspace", 127: "backspace", 10: "enter", 13: "enter", 27: "escape"}


def display_available() -> bool:
    return why_no_window() is None


def why_no_window() -> str | None:
    """Ask before any window call: without a display, OpenCV aborts the process."""
    if not cv2.currentUIFramework():
        return (
            "This OpenCV is a headless build, so no window: uninstall opencv-python-headless and "
            "reinstall opencv-python for one, or add --no-window."
        )
    if sys.platform == "linux" and not _x_server_answers():
        return "There is no display, so no window: set DISPLAY for one, or add --no-window."
    return None


def _x_server_answers() -> bool:
    # OpenCV's Qt speaks only X11, also on Wayland; and DISPLAY may be left over from a closed session.
    if not os.environ.get("DISPLAY"):
        return False
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:
        return False
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


class Window:
    """Shows pictures and gives back keys: a character, or "enter", "escape" or "backspace".

    Once the user has closed the window, `closed` is true and every key is "escape".
    """

    def __init__(self, title: str = "rtrecog") -> None:
        if reason := why_no_window():
            raise UserError(reason)
        self.closed = False
        self._title = title.encode(errors="replace").decode()
        self._size: tuple[int, ...] | None = None
        self.dragged: Box | None = None
        """The box that the mouse is drawing on the picture."""
        self._pressed = Box(0, 0, 1, 1)
        self._pointed: Box | None = None

    def pointed(self) -> Box | None:
        """The box that has been dragged, or the pixel that was clicked, since this was last asked."""
        pointed, self._pointed = self._pointed, None
        return pointed

    def show(self, picture: Image, wait: float = 0.0) -> str | None:
        """Show the picture, and wait up to `wait` seconds for a key."""
        if not self._gone():
            if self._size is None:
                self._open()
            if self._size != picture.shape:
                self._size = picture.shape
                cv2.resizeWindow(self._title, picture.shape[1], picture.shape[0])
            cv2.imshow(self._title, picture)
        return self.key(wait)

    def key(self, wait: float = 0.0) -> str | None:
        code = -1 if self.closed else cv2.waitKeyEx(max(1, round(wait * 1000)))
        return "escape" if self._gone() else _key_name(code)

    def _open(self) -> None:
        # The wheel points Qt at a font folder that it does not ship, and Qt complains of it five times.
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
        cv2.namedWindow(self._title, cv2.WINDOW_NORMAL | cv2.WINDOW_KEEPRATIO | cv2.WINDOW_GUI_NORMAL)
        cv2.setMouseCallback(self._title, self._on_mouse)

    def _on_mouse(self, event: int, x: int, y: int, *_: object) -> None:
        if event == cv2.EVENT_LBUTTONDOWN:
            self.dragged = self._pressed = Box(x, y, 1, 1)
        elif self.dragged:
            self.dragged = self._pressed.joined(Box(x, y, 1, 1))
            if event == cv2.EVENT_LBUTTONUP:
                self._pointed, self.dragged = self.dragged, None

    def _gone(self) -> bool:
        """Checked before each picture, because `imshow` would bring a closed window back."""
        # On macOS it has no close button, and "not visible" means only that it is minimised.
        if self._size is not None and not self.closed and cv2.currentUIFramework() != "COCOA":
            try:
                self.closed = cv2.getWindowProperty(self._title, cv2.WND_PROP_VISIBLE) == 0
            except cv2.error:
                self.closed = True
        return self.closed

    def close(self) -> None:
        if self._size is not None and not self.closed:
            with suppress(cv2.error):
                cv2.destroyWindow(self._title)
                cv2.waitKey(1)
        self.closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _key_name(code: int) -> str | None:
    # X11 numbers its control keys from 0xFF00, with their ASCII codes in the low byte.
    if code in NAMED_KEYS or code - 0xFF00 in NAMED_KEYS:
        return NAMED_KEYS[code & 0xFF]
    return chr(code) if 32 <= code < 256 and chr(code).isprintable() else None
