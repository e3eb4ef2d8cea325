import os
import threading
import time
from pathlib import Path

from rtrecog.settings import Settings
from rtrecog.sinks.sink import Stop
from rtrecog.station import batch
from rtrecog.station.workers import local_workers


class Crash:
    """Ends the process that unpickles it, as a crashing decoder would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_crashed_worker_fails_only_its_own_recording(tmp_path):
    paths = {"crash": Crash(), "next": tmp_path / "missing.mp4"}
    jobs = [batch.Job(name, path, Path(), Settings(), 0, 9) for name, path in paths.items()]
    with local_workers(1) as (executor, count):
        crashed, following = batch.reports(jobs, executor, count, Stop())
    assert "worker failed on crash" in crashed.error
    assert "no file or folder" in following.error


def test_leaving_ends_a_busy_worker_and_every_thread():
    before = set(threading.enumerate())
    with local_workers(2) as (executor, _):
        executor.submit(time.sleep, 3600)
        executor.submit(os.getpid).result()
    assert set(threading.enumerate()) <= before
