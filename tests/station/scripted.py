"""A source, a recogniser and a sink whose behaviour a test dictates."""

from itertools import count

import av
import numpy as np

from rtrecog.boxes import Box
from rtrecog.counting.counter import Counter
from rtrecog.results import Event, FrameResult, Match, Sighting
from rtrecog.settings import RecognitionSettings
from rtrecog.settings.counting import CountingSettings
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import Source
from rtrecog.status import Status

BOX = Box(40, 60, 100, 120)


def picture(level=0, size=(320, 240)):
    return np.full((size[1], size[0], 3), level, np.uint8)


def sighting(name="mug", state="known", **fields):
    matches = (Match(name, 0.9), Match("other", 0.2))
    return Sighting(
        **{"id": 1, "box": BOX, "score": 0.9, "matches": matches} | fields, state=state, best=name
    )


def moment(number=0, *events, name="mug", objects=(), time=None, size=(320, 240)):
    """The arguments of `Sink.write`."""
    time = number / 30 if time is None else time
    happened = tuple(Event(event, number, time, 1, name) for event in events)
    return Frame(picture(90, size), number, time), FrameResult(number, time, tuple(objects), happened)


def status(objects=(), available=True, ignored=(), counts=None, **places):
    """Each of `objects` is an id and a name, such as "1 mug"."""
    counter = Counter(CountingSettings(**places))
    ids = dict(reversed(pair.split(" ", 1)) for pair in objects)
    return Status(available, ids, counter.settings, ignored, counter.totals() | (counts or {}))


def write_video(path, frames):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "ultrafast", "g": "15", "threads": "1"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        for image in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    return path


class Script(Source):
    """A frame for each grey level; None is a moment without one."""

    name = "script"

    def __init__(self, levels, first=0, live=False, mirrored=False):
        self._levels, self._numbers, self.live, self.mirrored = levels, count(first), live, mirrored

    def poll(self, patience):
        for level in self._levels:
            yield None if level is None else Frame(picture(level), (n := next(self._numbers)), n / 30)

    def close(self):
        pass


class BrightIsMug:
    """Sees a mug in every bright frame."""

    settings = RecognitionSettings()

    def __init__(self):
        self.frames, self.visits, self.seen, self.relearnt = 0, 0, False, 0

    def update(self, image, time):
        seen, events = bool(image[0, 0, 0] > 100), ()
        if seen != self.seen:
            self.visits += seen
            events = (
                Event("appeared" if seen else "left", self.frames, time, self.visits, "mug", self.visits),
            )
        self.seen, self.time, self.frames = seen, time, self.frames + 1
        return FrameResult(
            self.frames - 1, time, (sighting(id=self.visits, track=self.visits),) if seen else (), events
        )

    def finish(self):
        return self.update(picture(), self.time).events if self.seen else ()

    def relearn_background(self):
        self.relearnt += 1


class Collector(Sink):
    def __init__(self):
        self.results, self.events, self.statuses, self.idled = [], [], [], 0

    def write(self, frame, result):
        self.results.append(result)
        self.finish(frame, result)

    def finish(self, frame, result):
        self.events += result.events

    def note(self, status):
        self.statuses.append(status)

    def idle(self):
        self.idled += 1
