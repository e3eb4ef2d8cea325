"""Single key presses from the terminal, without waiting for them."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

NAMES = {"\n": "enter", "\r": "enter", "\x1b": "escape"}


@contextmanager
def terminal_keys() -> Iterator[Callable[[], str | None]]:
    """Gives a function that returns the key pressed since it was last called, named as a window names it."""
    if sys.stdin is None or not sys.stdin.isatty():
        yield lambda: None
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: _named(msvcrt.getwch()) if msvcrt.kbhit() else None
    else:
        import select
        import termios
        import tty

        terminal = sys.stdin.fileno()

        def pressed() -> str | None:
            ready = select.select([terminal], [], [], 0)[0]
            return _named(os.read(terminal, 32).decode(errors="ignore")) if ready else None

        before = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal)
            yield pressed
        finally:
            termios.tcsetattr(terminal, termios.TCSADRAIN, before)


def _named(key: str) -> str:
    return NAMES.get(key, key)
