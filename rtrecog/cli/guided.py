"""Driving a capture from a live camera, in a window or in the terminal alone."""

from collections.abc import Callable

from rtrecog.cli.console import say
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.window import Window
from rtrecog.enrollment.display import draw_guidance
from rtrecog.enrollment.guidance import Guidance
from rtrecog.enrollment.session import Session
from rtrecog.sources.source import Source

REPEAT_AFTER = 10.0  # seconds before the terminal says the same thing again


def guide(
    session: Session,
    source: Source,
    name: str,
    pen: Pen,
    window: Window | None,
    typed: Callable[[], str | None],
) -> bool:
    """Feed the session until it is done or the user ends it. False if they cancelled."""
    narrator = Narrator()
    say("Enter finishes early, space goes on, R starts again, Esc cancels.")
    for frame in source.poll(0.1):
        key = None
        if frame is not None:
            guidance = session.feed(frame)
            narrator.tell(guidance, frame.time)
            if guidance.done:
                return True
            if window:
                key = window.show(draw_guidance(frame.image, guidance, name, pen, source.mirrored))
        elif window:
            key = window.key()
        match key or typed():
            case "enter":
                return True
            case " ":
                session.advance()
            case "r" | "R":
                session.restart()
            case "escape" | "q":
                return False
    return True


class Narrator:
    """Says the guidance in the terminal when it changes, without chatter when it wavers."""

    def __init__(self) -> None:
        self._said: dict[str, float] = {}
        self._last: set[str] = set()
        self._quarter = 0

    def tell(self, guidance: Guidance, time: float) -> None:
        lines = [line for line in (guidance.text, guidance.warning) if line]
        quarter = int(4 * guidance.coverage)
        if self._quarter < quarter < 4:
            say(f"  about {25 * quarter}% covered, {len(guidance.thumbnails)} views kept")
        for line in lines:
            if line not in self._last and time - self._said.get(line, -REPEAT_AFTER) >= REPEAT_AFTER:
                say(line)
                self._said[line] = time
        self._last, self._quarter = set(lines), quarter
