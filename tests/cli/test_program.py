import os
import subprocess
import sys

import pytest

LATE_READER = """
import threading, cv2, numpy as np
from rtrecog.cli.program import program

def read(picture=np.zeros((99, 99), np.uint8)):
    while True:
        cv2.medianBlur(picture, 9)

threading.Thread(target=read, name="camera", daemon=True).start()
program()
"""


def test_a_reader_that_is_still_inside_opencv_does_not_abort_the_exit():
    done = subprocess.run([sys.executable, "-c", LATE_READER, "--version"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith("rtrecog")


SPEAKER = """
import errno, io, sys
from rtrecog.cli import cameras
from rtrecog.cli.program import program

class ClosedWindowsPipe(io.RawIOBase):
    def writable(self):
        return True

    def write(self, data):
        raise OSError(errno.EINVAL, "Invalid argument")

def speak():
    for stream in sys.stdout, sys.stderr:
        print("\\u043a\\u0440\\udce9", file=stream, flush="flush" in sys.argv)

if "closed" in sys.argv:
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(ClosedWindowsPipe()))
cameras.cameras = speak
program(["cameras"])
"""


def speak(*words):
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    return subprocess.run([sys.executable, "-c", SPEAKER, *words], capture_output=True, env=environment)


def test_redirected_output_is_utf8_whatever_the_code_page():
    done = speak()
    assert done.stdout.decode() == done.stderr.decode() == "\u043a\u0440\\udce9\n"


@pytest.mark.parametrize("when", ["flush", "at exit"])
def test_a_pipe_that_windows_has_closed_ends_it_quietly(when):
    done = speak("closed", when)
    assert done.returncode == 1 and b"Invalid argument" not in done.stderr
