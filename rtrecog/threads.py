"""One budget for our threads and BLAS's, which otherwise fight over the same cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import current_thread
from typing import TypeVar

import cv2
from threadpoolctl import LibController, ThreadpoolController

MOST_WORKERS = 4  # beyond this, threads that run NumPy on small arrays only wait for the interpreter

WORKER = "parallel"

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """How many this thread's work may spread over: one, if it already has its share of `in_parallel`."""
    return 1 if current_thread().name.startswith(WORKER) else min(cv2.getNumThreads(), MOST_WORKERS)


def in_parallel(job: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on a thread for each core, in order. An error or Ctrl-C cancels what has not begun."""
    pool = ThreadPoolExecutor(cores(), WORKER)
    with one_blas_thread():
        try:
            yield from pool.map(job, items)
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads spin while they wait, so on small arrays they only take cores from other work."""
    # The controller's own `limit` takes a tenth of a millisecond, which is too long for each frame.
    before = [(library, library.num_threads) for library in _libraries()]
    for library, _ in before:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, threads in before:
            library.set_num_threads(threads)


@cache
def _libraries() -> list[LibController]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
