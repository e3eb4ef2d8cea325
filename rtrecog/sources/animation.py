"""An animated GIF, PNG, WebP or AVIF as a recording."""

from collections.abc import Generator
from pathlib import Path

from PIL import ImageSequence

from rtrecog.errors import UserError
from rtrecog.sources.photo_files import opened
from rtrecog.sources.pictures import as_view
from rtrecog.sources.recorded import Cue, Playback, RecordedSource

UNTIMED = 100  # milliseconds that browsers show a frame that gives no time


def open_animation(path: Path, playback: Playback) -> RecordedSource:
    return RecordedSource(str(path), _cues(path, playback), None, playback)


def _cues(path: Path, playback: Playback) -> Generator[Cue]:
    elapsed = 0.0
    try:
        with opened(path) as animation:
            for frame in ImageSequence.Iterator(animation):
                image = as_view(frame).image
                yield elapsed / 1000, image.copy
                elapsed += frame.info.get("duration") or UNTIMED
    except UserError:
        if not elapsed:
            raise
        playback.warn(f"{path} is damaged or cut short after {elapsed / 1000:.2f} s.")
