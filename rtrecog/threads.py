"""One budget for the thread pools of OpenCV and BLAS, which otherwise fight over the same cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import TypeVar

import cv2
from threadpoolctl import ThreadpoolController

MOST_WORKERS = 4  # beyond this, threads that run NumPy on small arrays only wait for the interpreter

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(job: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on a thread for each core, in order. An error or Ctrl-C cancels what has not begun."""
    pool = ThreadPoolExecutor(min(cv2.getNumberOfCPUs(), MOST_WORKERS))
    with one_thread_each():
        try:
            yield from pool.map(job, items)
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def one_thread_each() -> Iterator[None]:
    """For work that has its own threads, on arrays too small to be worth sharing out."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with one_blas_thread():
            yield
    finally:
        cv2.setNumThreads(before)


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS threads spin while they wait, so on a frame's small arrays they only take the decoder's core."""
    limited: AbstractContextManager[object] = _pools().limit(limits=1, user_api="blas")
    return limited


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()
