"""Drives the pretend webcam of webcam.c."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np


class Webcam:
    """A process that is started with `environment` finds it at /dev/video0."""

    def __init__(self, folder):
        folder.mkdir()
        self._folder, library = folder, folder / "webcam.so"
        code = Path(__file__).with_suffix(".c")
        subprocess.run(["gcc", "-shared", "-fPIC", "-o", library, code, "-ldl"], check=True)
        self.environment = {**os.environ, "LD_PRELOAD": str(library), "FAKE_WEBCAM": str(folder)}

    def film(self, frames):
        """From now on, play these frames in a loop."""
        frames = list(frames)
        header = np.array([frames[0].shape[1], frames[0].shape[0], len(frames)], np.uint32)
        parts = [header, *(cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_YUYV) for frame in frames)]
        (self._folder / "next").write_bytes(b"".join(part.tobytes() for part in parts))
        (self._folder / "next").replace(self._folder / "film")

    @contextmanager
    def fault(self, name):
        (self._folder / name).touch()
        yield
        (self._folder / name).unlink()
