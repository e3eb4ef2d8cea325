"""The command line as a whole process."""

import os
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from rtrecog.cli.app import main

READERS = {"camera", "connecting", "decoder"}
"""The names of the threads that sources read on."""


def program() -> NoReturn:
    status = main()
    if any(thread.name in READERS for thread in threading.enumerate()):
        # A slow camera still holds that thread inside OpenCV, and if it came back while Python shuts down,
        # the process would abort. Every file is closed by now.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
