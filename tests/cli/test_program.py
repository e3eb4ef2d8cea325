import subprocess
import sys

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
