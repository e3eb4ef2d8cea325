"""Changes to the gallery, made one at a time in the order that they came, where every viewer can see them."""

import logging
import secrets
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Lock, Thread, get_ident

from rtrecog.errors import UserError
from rtrecog.web.failures import Json, Outcome, failure, printable

log = logging.getLogger(__name__)

KEPT_OUTCOMES = 100
STEPS = {"Importing": "Reading", "Describing": "Learning the views"}


@dataclass
class Job:
    kind: str
    name: str | None
    work: Callable[[], Json] | None
    reword: Callable[[str], str]
    """Makes a message fit for whoever asked."""
    step: str = "Waiting"
    progress: float | None = None
    """Of the step, from 0 to 1, where it is known."""
    key: str = field(default_factory=lambda: secrets.token_hex(6))
    outcome: Future[Outcome] = field(default_factory=Future)

    def to_json(self) -> Json:
        return {name: getattr(self, name) for name in ("key", "kind", "name", "step", "progress")}


class Jobs:
    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._lock = Lock()
        self._queue: SimpleQueue[Job | None] = SimpleQueue()
        self._current: Job | None = None

    @contextmanager
    def working(self) -> Iterator[None]:
        Thread(target=self._work, name="jobs", daemon=True).start()
        try:
            yield
        finally:
            self._queue.put(None)

    def add(
        self, kind: str, name: str | None, work: Callable[[], Json], reword: Callable[[str], str] = str
    ) -> Job:
        job = Job(kind, name, work, reword)
        with self._lock:
            ended = [old for old in self._jobs if old.outcome.done()]
            self._jobs = [old for old in self._jobs if old not in ended[:-KEPT_OUTCOMES]] + [job]
            self._queue.put(job)
        return job

    def unfinished(self) -> list[Job]:
        return [job for job in self._jobs if not job.outcome.done()]

    def find(self, key: str) -> Job:
        for job in self._jobs:
            if job.key == key:
                return job
        raise UserError("There is no such job, as after a restart. Check the objects, and try again.")

    def progress[T](self, items: Iterable[T], description: str, total: float | None = None) -> Iterator[T]:
        """A `Progress` that reports to the job at work."""
        job, total = self._current, len(items) if isinstance(items, Sized) else total
        for done, item in enumerate(items):
            if job:
                job.step = STEPS.get(description, description)
                job.progress = round(done / total, 3) if done and total else None
            yield item
        if job:
            job.step, job.progress = "Training", None

    def _work(self) -> None:
        while job := self._queue.get():
            self._current, job.step = job, "Working"
            with _warnings_heard() as warnings:
                status, answer = _attempt(job)
            if notes := dict.fromkeys([*answer.get("notes", ()), *warnings]):
                answer["notes"] = [printable(job.reword(note)) for note in notes]
            if "error" in answer:
                answer["error"] = job.reword(answer["error"])
            self._current, job.work = None, None  # It may hold a capture's pictures.
            job.outcome.set_result(Outcome(status, answer))


def _attempt(job: Job) -> Outcome:
    try:
        return Outcome(200, job.work() if job.work else {})
    except Exception as error:
        if not isinstance(error, UserError | OSError):
            log.exception("A change to the gallery failed.")
        return failure(error)


class _Listener(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.heard: list[str] = []
        self._thread = get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.heard.append(record.getMessage().removeprefix("Warning: "))
        if logging.lastResort and not logging.root.handlers:  # Any handler silences it, and so the terminal.
            logging.lastResort.handle(record)


@contextmanager
def _warnings_heard() -> Iterator[list[str]]:
    """Gathers what this thread logs meanwhile."""
    logger, listener = logging.getLogger("rtrecog"), _Listener()
    logger.addHandler(listener)
    try:
        yield listener.heard
    finally:
        logger.removeHandler(listener)
