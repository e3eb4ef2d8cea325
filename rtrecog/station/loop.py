"""The one loop behind `run`, `demo` and `serve`."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from rtrecog.counting.counter import Counter
from rtrecog.model.model import Model
from rtrecog.progress import Progress, silently
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.results import Event, FrameResult
from rtrecog.settings.recognition import RecognitionSettings
from rtrecog.sinks.sink import Sink, Stop
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import Source
from rtrecog.station.model_file import ModelFile

T = TypeVar("T")

PATIENCE = 0.1


class Station:
    """Recognises each frame of a source and hands it, with its result, to every sink.

    The caller opens and closes the source and the sinks. Without a `recognizer`, results are empty.
    With a `model_file`, each rebuilt model takes over between two frames; `settings` are for the
    recogniser that is made if there was none. Other threads may use `stop` and `call`.
    """

    def __init__(
        self,
        source: Source,
        recognizer: Recognizer | None,
        sinks: Iterable[Sink] = (),
        *,
        model_file: ModelFile | None = None,
        settings: RecognitionSettings | None = None,
        stop: Stop | None = None,
    ) -> None:
        self.source, self.recognizer, self.sinks = source, recognizer, list(sinks)
        self.settings = settings or RecognitionSettings()
        self.counter = Counter()
        self._model_file, self._stop = model_file, stop or Stop()
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._latest: Frame | None = None
        self._photo = FrameResult(0, 0.0)
        self._ended = False

    def run(self, progress: Progress = silently) -> None:
        """Until the source ends or a stop is requested. Every visit then gets its `left` event."""
        frames: Iterable[Frame | None] = self.source.poll(PATIENCE)
        if not self.source.live:
            frames = progress(frames, "Recognising", self.source.length)
        watching = self._model_file.watched(self._use_soon) if self._model_file else nullcontext()
        try:
            with watching:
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

    def call(self, job: Callable[[], T]) -> Future[T]:
        """Run `job` between two frames, where it may touch the recogniser and the sinks.

        Once the loop has ended, it runs at once on the caller's thread, so no future waits for ever.
        """
        future: Future[T] = Future()
        self._calls.put((job, future))
        if self._ended:
            self._answer_calls()
        return future

    def use(self, model: Model | None) -> None:
        """Change the model. From another thread, go through `call`."""
        if model is None:
            self._end_visits()
            self.recognizer = None
        elif self.recognizer is None:
            self.recognizer = Recognizer(model, self.settings)
        else:
            self.recognizer.use(model)

    def _use_soon(self, model: Model | None) -> None:
        self.call(lambda: self.use(model)).result()

    def _follow(self, frames: Iterable[Frame | None]) -> None:
        for frame in frames:
            if not self._calls.empty():
                self._answer_calls()
            if self._stop.requested:
                return
            if frame is None:
                for sink in self.sinks:
                    sink.idle()
            else:
                self._latest, result = frame, self.counter.update(self._recognise(frame))
                for sink in self.sinks:
                    sink.write(frame, result)

    def _recognise(self, frame: Frame) -> FrameResult:
        if self.recognizer is None:
            return FrameResult(frame.number, frame.time)
        if self.source.still:
            self._photo = self.recognizer.update_still(frame.image)
            return self._photo
        result = self.recognizer.update(frame.image, frame.time)
        if result.frame == frame.number:
            return result
        # The recogniser counts the frames that it saw; results count the source's.
        return replace(result, frame=frame.number, events=_at(frame, result.events))

    def _end_visits(self) -> None:
        frame, left = self._latest, tuple(replace(event, event="left") for event in self._photo.events)
        if self.recognizer and frame and (events := left or self.recognizer.finish()):
            result = self.counter.update(FrameResult(frame.number, frame.time, events=_at(frame, events)))
            for sink in self.sinks:
                sink.finish(frame, result)

    def _answer_calls(self) -> None:
        with suppress(Empty):
            while True:
                _fulfil(*self._calls.get_nowait())


def _fulfil(job: Callable[[], T], future: Future[T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)


def _at(frame: Frame, events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(replace(event, frame=frame.number) for event in events)
