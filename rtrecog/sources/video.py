"""Video files: every frame with its true time, the right way up, and on past any damage."""

import re
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import cv2

from rtrecog.errors import UserError
from rtrecog.sources.recorded import Cue, Playback, RecordedSource

RETRIES = 600
"""A failed read may be damage or the end. This many at a true end cost about 10 ms."""
NOTABLE_GAP = 0.2
MAX_PIXELS = 178_000_000
"""The limit that Pillow puts on pictures."""
USUAL_START = re.compile(rb"\0...ftyp|\x1aE\xdf\xa3|RIFF....AVI ", re.DOTALL)  # MP4, Matroska, AVI
FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,nut,rm,ivf,gif,yuv4mpegpipe,"
    "h264,hevc,m4v,mpegvideo,mjpeg,mpjpeg,jpeg_pipe"
)


def open_video(path: Path, playback: Playback) -> RecordedSource:
    with ExitStack() as held:
        try:
            file = held.enter_context(path.open("rb", buffering=0))
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
        # Given the user's name, OpenCV takes `12:30.mp4` for a protocol and `notes.txt` for a video, and
        # crashes on bytes that are not UTF-8. Given the file object, it leaks memory with every read.
        neutral = str(path.absolute()) if sys.platform == "win32" else f"/dev/fd/{file.fileno()}"
        capture = cv2.VideoCapture()
        held.callback(capture.release)
        if not (_holds_its_own_frames(file, neutral) and capture.open(neutral, cv2.CAP_FFMPEG)):
            raise UserError(f"{path} is not a video, or is empty or cut short: check that it plays.")
        refuse_if_huge(capture, str(path))
        return replay(capture, str(path), playback, held.pop_all())


def _holds_its_own_frames(file: BinaryIO, name: str) -> bool:
    """FFmpeg also plays playlists under any name, with which one file could have it open others."""
    start = file.read(12)
    file.seek(0)  # On macOS, every opening of /dev/fd shares this position.
    if USUAL_START.match(start):
        return True
    import av  # only now, to keep it out of start-up

    try:
        av.open(name, container_options={"format_whitelist": FORMATS}, metadata_errors="ignore").close()
    except av.FFmpegError:
        return False
    file.seek(0)
    return True


def refuse_if_huge(capture: cv2.VideoCapture, name: str) -> None:
    if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
        raise UserError(
            f"{name} has more than {MAX_PIXELS // 10**6} million pixels a frame. Make it smaller."
        )


def replay(capture: cv2.VideoCapture, name: str, playback: Playback, held: ExitStack) -> RecordedSource:
    """Read an open capture to its end. The reading thread then closes `held`."""
    claimed, rate = capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)
    rate = rate if 0 < rate < 1000 else 30.0

    def cues() -> Generator[Cue, None, None]:
        with held:
            for time in _times(capture, claimed, rate, name, playback):
                yield time, lambda: capture.retrieve()[1]

    return RecordedSource(name, cues(), playback.length(claimed, rate), playback)


def _times(
    capture: cv2.VideoCapture, claimed: float, rate: float, name: str, playback: Playback
) -> Iterator[float]:
    """Grab each frame in turn and give its time. Seeking is not used: it can land seconds off."""
    timeline, damaged = Timeline(1 / rate), False
    while (failures := _grab(capture)) is not None:
        previous, now = timeline.now, timeline.advance(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
        if failures:
            damaged = True
            playback.warn(f"{name} is damaged between {previous:.2f} and {now:.2f} s; reading on.")
        yield now
    # Matroska skips damage, and a cut file ends, without a failed read: only the clock shows it.
    since, until = max(timeline.longest_gap, (timeline.now, claimed / rate), key=lambda gap: gap[1] - gap[0])
    if 0 < timeline.frames < claimed - 1 and until - since > NOTABLE_GAP and not damaged:
        playback.warn(
            f"{name} may be damaged or cut short: it holds {timeline.frames} of the {claimed:.0f} frames "
            f"that it claims, and none between {since:.2f} and {until:.2f} s."
        )


def _grab(capture: cv2.VideoCapture) -> int | None:
    """The number of failures before the next frame, or None at the end."""
    for failures in range(RETRIES):
        if capture.grab():
            return failures
    return None


class Timeline:
    """Turns a file's time stamps, which can restart or be absent, into a time that never goes back."""

    def __init__(self, period: float) -> None:
        self.now, self.frames, self.longest_gap = 0.0, 0, (0.0, 0.0)
        self._period, self._stamp = period, 0.0

    def advance(self, stamp: float) -> float:
        step = stamp - self._stamp
        if self.frames == 0:
            step = 0.0
        elif step < 0 or stamp == 0:
            step = self._period
        if step > self.longest_gap[1] - self.longest_gap[0]:
            self.longest_gap = self.now, self.now + step
        self.now, self._stamp, self.frames = self.now + step, stamp, self.frames + 1
        return round(self.now, 6)
