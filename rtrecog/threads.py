"""One budget for our threads and BLAS's, which otherwise fight over the same cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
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
    with one_blas_thread():
        try:
            yield from pool.map(job, items)
        finally:
            pool.shutdown(cancel_futures=True)


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS threads spin while they wait, so on small arrays they only take cores from other work."""
    limited: AbstractContextManager[object] = _pools().limit(limits=1, user_api="blas")
    return limited


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()
