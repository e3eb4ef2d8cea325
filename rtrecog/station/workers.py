"""The two places where a batch can run. Each is an executor, with the number of jobs it takes at once."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import Any

import cv2

from rtrecog.errors import UserError
from rtrecog.sources.addresses import without_secrets

CONNECT_SECONDS = 10


@contextmanager
def local_workers(count: int) -> Iterator[tuple[Executor, int]]:
    others = set(multiprocessing.active_children())
    executor = _Processes(count)
    try:
        yield executor, count
    finally:
        # Workers write nothing, and one may be an hour from the end of its recording, or only just starting.
        executor.shutdown(wait=False, cancel_futures=True)
        closing = Thread(target=executor.close)
        closing.start()
        while closing.is_alive():
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            closing.join(0.05)


class _Processes(ThreadPoolExecutor):
    """A pool of one process for each worker: in a shared pool, one crash fails every job."""

    def __init__(self, count: int) -> None:
        super().__init__(count, initializer=_shield_children)
        self._idle: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
        for _ in range(count):
            self._idle.put(_new_pool())

    def submit[T](self, job: Callable[..., T], /, *arguments: Any, **options: Any) -> Future[T]:
        return super().submit(self._run, job, *arguments, **options)

    def close(self) -> None:
        """Wait for every pool: one that is still winding up when Python exits can print a traceback."""
        self.shutdown()
        while not self._idle.empty():
            self._idle.get().shutdown()

    def _run[T](self, job: Callable[..., T], *arguments: Any, **options: Any) -> T:
        pool = self._idle.get()
        try:
            return pool.submit(job, *arguments, **options).result()
        except BrokenProcessPool:
            pool.shutdown()
            pool = _new_pool()
            raise
        finally:
            self._idle.put(pool)


def _shield_children() -> None:
    """Ctrl-C reaches every process, but is the parent's to answer. A child inherits this from its start."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare_worker)


def _prepare_worker() -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # For Windows, which has no signal mask.
    cv2.setNumThreads(1)
    threadpool_limits(1)
    Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def dask_workers(scheduler: str) -> Iterator[tuple[Executor, int]]:
    try:
        distributed: Any = import_module("distributed")
    except ImportError:
        raise UserError("--dask needs Dask: install rtrecog's `dask` extra.") from None
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        where = without_secrets(scheduler)
        raise UserError(f"No Dask scheduler answers at {where}: give one as tcp://HOST:PORT.") from None
    with client:
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
