"""Recorded video: every frame with its true time, and on past any damage."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from rtrecog.sources.recorded import COPY_AGAIN, Cue, Playback, RecordedSource

if TYPE_CHECKING:
    from rtrecog.sources.decoding import Decoder

NOTABLE_GAP = 0.2


def play(decoder: Decoder, playback: Playback, if_empty: str = COPY_AGAIN) -> RecordedSource:
    """Read a video to its end. The reading thread then closes the decoder."""
    length = playback.length(decoder.claimed, decoder.rate)
    return RecordedSource(decoder.name, _cues(decoder, playback), length, playback, if_empty)


def _cues(decoder: Decoder, playback: Playback) -> Generator[Cue]:
    """Each frame in turn. Seeking is not used: it can land seconds off."""
    name, claimed, timeline = decoder.name, decoder.claimed, Timeline(1 / decoder.rate)
    lost = reported = False
    with closing(decoder):
        for frame in decoder.frames():
            if frame is None:
                lost = timeline.frames > 0  # a recording of a stream begins between two key frames
                continue
            previous, now = timeline.now, timeline.advance(decoder.stamp(frame))
            if lost:
                lost, reported = False, True
                playback.warn(f"{name} is damaged between {previous:.2f} and {now:.2f} s; reading on.")
            yield now, partial(decoder.picture, frame)
    # Matroska skips damage, and a cut file ends, without a failed read: only the clock shows it.
    missing_end = timeline.now, claimed / decoder.rate
    since, until = max(timeline.longest_gap, missing_end, key=lambda gap: gap[1] - gap[0])
    if 0 < timeline.frames < claimed - 1 and until - since > NOTABLE_GAP and not reported:
        playback.warn(
            f"{name} may be damaged or cut short: it holds {timeline.frames} of the {claimed} frames "
            f"that it claims, and none between {since:.2f} and {until:.2f} s."
        )


class Timeline:
    """Turns a file's time stamps, which can restart or be absent, into a time that never goes back."""

    def __init__(self, period: float) -> None:
        self.now, self.frames, self.longest_gap = 0.0, 0, (0.0, 0.0)
        self._period, self._stamp = period, 0.0

    def advance(self, stamp: float | None) -> float:
        stamp = self._stamp + self._period if stamp is None else stamp
        step = stamp - self._stamp
        if self.frames == 0:
            step = 0.0
        elif step < 0 or stamp == 0:
            step = self._period
        if step > self.longest_gap[1] - self.longest_gap[0]:
            self.longest_gap = self.now, self.now + step
        self.now, self._stamp, self.frames = self.now + step, stamp, self.frames + 1
        return round(self.now, 6)
