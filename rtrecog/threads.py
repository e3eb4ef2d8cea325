"""One budget for our threads and BLAS's, which otherwise fight over the same cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from operator import call
from threading import Lock, current_thread
from typing import Any

import cv2
from threadpoolctl import LibController, ThreadpoolController

MOST_WORKERS = 4  # beyond this, threads that run NumPy on small arrays only wait for the interpreter

WORKER = "parallel"


def cores() -> int:
    return min(cv2.getNumThreads(), MOST_WORKERS)


def in_parallel[T, R](job: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on a thread for each core, in order. An error or Ctrl-C cancels what has not begun.

    Within such a job the cores are taken, and it is a plain `map`.
    """
    items = list(items)
    with one_blas_thread():
        if (workers := min(cores(), len(items))) <= 1 or current_thread().name.startswith(WORKER):
            yield from map(job, items)
            return
        pool = ThreadPoolExecutor(workers, WORKER)
        try:
            yield from pool.map(job, items)
        finally:
            pool.shutdown(cancel_futures=True)


def side_by_side[T, R](first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
    jobs: list[Callable[[], Any]] = [first, second]
    one, other = in_parallel(call, jobs)
    return one, other


def in_background[R](job: Callable[[], R]) -> Future[R]:
    worker = ThreadPoolExecutor(1, "background")
    future = worker.submit(job)
    worker.shutdown(wait=False)
    return future


class _BlasLimit:
    """BLAS threads spin while they wait, so on small arrays they only take cores from other work.

    The limit is the whole process's: the first thread to enter sets it, and the last to leave lifts it.
    But threadpoolctl obeys only one thread. So a station holds the limit for its whole run, and a
    limit that could not be lifted is lifted the next time.
    """

    def __init__(self) -> None:
        self._lock, self._holders = Lock(), 0
        self._before: list[int] = []

    def __enter__(self) -> None:
        # The controller's own `limit` takes a tenth of a millisecond, which is too long for each frame.
        with self._lock:
            if not self._holders:
                self._before = self._before or _blas_threads()
                for library in _libraries():
                    library.set_num_threads(1)
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                for library, threads in zip(_libraries(), self._before, strict=True):
                    library.set_num_threads(threads)
                self._before = [] if _blas_threads() == self._before else self._before


def one_blas_thread() -> _BlasLimit:
    return _LIMIT


_LIMIT = _BlasLimit()


def _blas_threads() -> list[int]:
    return [library.num_threads for library in _libraries()]


@cache
def _libraries() -> list[LibController]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
