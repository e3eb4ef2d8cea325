import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from rtrecog.demo.render import Bench, turntable, write_clip


@pytest.fixture(scope="session")
def mug_clip(tmp_path_factory):
    """Three seconds of the empty bench, then the mug going round."""
    frames = turntable(Bench(480, 360), "mug", frames_per_turn=60, turns=2, empty=45)
    return write_clip(tmp_path_factory.mktemp("clips") / "mug.mp4", frames, fps=15)


@pytest.fixture
def serve(tmp_path, mug_clip):
    """Starts the real command on a free loopback port, and gives the process and the link that it prints."""

    def start(*options):
        command = [sys.executable, "-m", "rtrecog", "serve", "--source", mug_clip, "--port", "0"]
        command += ["--gallery", tmp_path / "gallery", "--features", "classic", *options]
        process = held.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        held.callback(process.kill)
        said = ""
        for line in process.stderr:
            said += line
            if link := re.search(r"http://127\.0\.0\.1:\S+", line):
                return process, link[0]
        pytest.fail(said)

    with ExitStack() as held:
        yield start
