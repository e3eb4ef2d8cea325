"""Driving a capture from a live camera, in a window or in the terminal alone."""

from collections.abc import Callable

from rtrecog.cli.console import say
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.window import Window
from rtrecog.enrollment.guidance import Guidance
from rtrecog.sources.source import Source
from rtrecog.station.lesson import Lesson

REPEAT_AFTER = 10.0  # seconds before the terminal says the same thing again


def guide(
    lesson: Lesson, source: Source, pen: Pen, window: Window | None, typed: Callable[[], str | None]
) -> None:
    """Feed the lesson until it or the source ends."""
    narrator = Narrator()
    say("Enter finishes early, space goes on, R starts again, Esc cancels.")
    for frame in source.poll(0.1):
        if frame is None:
            key = window.key() if window else None
        else:
            lesson.feed(frame)
            narrator.tell(lesson.guidance, frame.time)
            key = window.show(lesson.drawn(frame.image, pen, window, source.mirrored)) if window else None
        lesson.press(key or typed())
        if lesson.ended:
            return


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
