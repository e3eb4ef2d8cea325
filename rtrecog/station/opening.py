"""The one way from a gallery and a source to a station."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from rtrecog.settings import Settings
from rtrecog.sinks.sink import Stop
from rtrecog.sources.opening import open_source
from rtrecog.sources.recorded import Playback
from rtrecog.sources.replay import Replay
from rtrecog.sources.source import Source
from rtrecog.station.loop import Station
from rtrecog.station.model_file import ModelFile


@contextmanager
def open_station(
    spec: str, model_file: ModelFile, settings: Settings, stop: Stop, playback: Playback, looped: bool = False
) -> Iterator[Station]:
    """With the model loaded and the source open, and no sinks yet. `looped` plays a recording as a camera."""
    model = model_file.load()
    reopen = partial(open_source, spec, settings.camera, playback.start, playback.end)
    source: Source = reopen()
    with Replay(source, reopen) if looped and not source.live else source as source:
        station = Station(source, None, model_file=model_file, settings=settings.recognition, stop=stop)
        station.counter.configure(settings.counting)
        station.use(model)
        yield station
