"""The one way from a gallery and a source to a station."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from rtrecog.features.describer import Describer
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.settings import Settings
from rtrecog.sinks.sink import Stop
from rtrecog.sources.opening import open_source
from rtrecog.sources.recorded import Playback
from rtrecog.sources.replay import Replay
from rtrecog.sources.source import Source
from rtrecog.station.loop import Station
from rtrecog.station.model_file import ModelFile
from rtrecog.storage.locations import Locations


@contextmanager
def open_station(
    spec: str,
    places: Locations,
    settings: Settings,
    stop: Stop,
    playback: Playback,
    looped: bool = False,
    describer: Describer | None = None,
) -> Iterator[Station]:
    """With the model loaded and the source open, and no sinks yet.

    `looped` plays a recording as a camera. With a `describer`, the gallery may be empty.
    """
    model_file = ModelFile(places.model, places.gallery)
    recognizer = Recognizer(model_file.load(describer).model, settings.recognition)
    reopen = partial(open_source, spec, settings.camera, playback.start, playback.end)
    source: Source = reopen()
    with Replay(source, reopen) if looped and not source.live else source as source:
        yield Station(source, recognizer, model_file=model_file, settings=settings, stop=stop)
