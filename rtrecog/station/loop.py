"""The one loop behind `run`, `demo` and `serve`."""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from rtrecog.counting.counter import Counter
from rtrecog.progress import Progress, silently
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.results import Event, FrameResult
from rtrecog.settings import Settings
from rtrecog.sinks.sink import Sink, Stop
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import Source
from rtrecog.station.model_file import Loaded, ModelFile
from rtrecog.status import Status
from rtrecog.threads import one_blas_thread

log = logging.getLogger(__name__)


PATIENCE = 0.1


class Station:
    """Recognises each frame of a source and hands it, with its result, to every sink.

    The caller opens and closes the source and the sinks. With the `model_file` that the recogniser's model
    was loaded from, each rebuilt model takes over between two frames. Of the `settings`, the zones, the
    lines and the camera's timeout are used. Other threads may use `stop`, `call` and `available`.
    """

    def __init__(
        self,
        source: Source,
        recognizer: Recognizer,
        sinks: Iterable[Sink] = (),
        *,
        model_file: ModelFile | None = None,
        settings: Settings | None = None,
        stop: Stop | None = None,
    ) -> None:
        self.source, self.recognizer, self.sinks = source, recognizer, list(sinks)
        settings = settings or Settings()
        self.counter = Counter(settings.counting)
        self.available = True
        """False while a camera is dead."""
        self._timeout = settings.camera.timeout if source.live else float("inf")
        self._model_file, self._stop = model_file, stop or Stop()
        self._ids = model_file.loaded.ids if model_file else {}
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._latest: Frame | None = None
        self._status: Status | None = None
        self._photo = FrameResult(0, 0.0)
        self._ended = False

    def run(self, progress: Progress = silently) -> None:
        """Until the source ends or a stop is requested. Every visit then gets its `left` event."""
        frames: Iterable[Frame | None] = self.source.poll(PATIENCE)
        if not self.source.live:
            frames = progress(frames, "Recognising", self.source.length)
        watching = self._model_file.watched(self._use_soon) if self._model_file else nullcontext()
        try:
            with watching, one_blas_thread():
                self._follow(frames)
        finally:
            self._ended = True
            self._answer_calls()
            self._end_visits()

    def stop(self) -> None:
        self._stop.request()

    @property
    def stopping(self) -> bool:
        return self._stop.requested

    def call[T](self, job: Callable[[], T]) -> Future[T]:
        """Run `job` between two frames, where it may touch the recogniser and the sinks.

        Once the loop has ended, it runs at once on the caller's thread, so no future waits for ever.
        """
        future: Future[T] = Future()
        self._calls.put((job, future))
        if self._ended:
            self._answer_calls()
        return future

    def _use_soon(self, loaded: Loaded) -> None:
        self.call(lambda: self._use(loaded)).result()

    def _use(self, loaded: Loaded) -> None:
        self.recognizer.use(loaded.model)
        names = {id: name for name, id in loaded.ids.items()}
        self.counter.rename({old: names[id] for old, id in self._ids.items() if id in names})
        self._ids = loaded.ids

    def _follow(self, frames: Iterable[Frame | None]) -> None:
        self._share_status()
        heard = monotonic()
        for frame in frames:
            if not self._calls.empty():
                self._answer_calls()
            if self._stop.requested:
                return
            if frame is None:
                self._wait(monotonic() - heard)
            else:
                self._take(frame)
                heard = monotonic()

    def _take(self, frame: Frame) -> None:
        self._latest, self.available = frame, True
        result = self.counter.update(self._recognise(frame))
        self._share_status()
        for sink in self.sinks:
            sink.write(frame, result)

    def _wait(self, silence: float) -> None:
        if self.available and silence > self._timeout:
            log.warning(
                "No picture from %s for %g s: its visits have ended.", self.source.name, self._timeout
            )
            self._end_visits()
            self.available = False
        self._share_status()
        for sink in self.sinks:
            sink.idle()

    def _share_status(self) -> None:
        counter, ignored = self.counter, self.recognizer.settings.ignore
        status = Status(self.available, self._ids, counter.settings, ignored, counter.totals())
        if status != self._status:
            for sink in self.sinks:
                sink.note(status)
        self._status = status

    def _recognise(self, frame: Frame) -> FrameResult:
        if self.source.still:
            self._photo = self.recognizer.update_still(frame.image)
            return self._photo
        result = self.recognizer.update(frame.image, frame.time)
        if result.frame == frame.number:
            return result
        # The recogniser counts the frames that it saw; results count the source's.
        return replace(result, frame=frame.number, events=_at(frame, result.events))

    def _end_visits(self) -> None:
        frame = self._latest
        left = tuple(replace(event, event="left", duration=0.0) for event in self._photo.events)
        if frame and (events := left or self.recognizer.finish()):
            result = self.counter.update(FrameResult(frame.number, frame.time, events=_at(frame, events)))
            for sink in self.sinks:
                sink.finish(frame, result)

    def _answer_calls(self) -> None:
        with suppress(Empty):
            while True:
                _fulfil(*self._calls.get_nowait())


def _fulfil[T](job: Callable[[], T], future: Future[T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)


def _at(frame: Frame, events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(replace(event, frame=frame.number) for event in events)
