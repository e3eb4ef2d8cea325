"""The command line as a whole process."""

import gc
import os
import sys
import threading
from collections.abc import Sequence
from io import TextIOWrapper
from typing import NoReturn

from rtrecog.cli.app import main, report
from rtrecog.cli.console import flush_error

READERS = {"camera", "connecting", "decoder"}
"""The names of the threads that sources read on."""


def program(arguments: Sequence[str] | None = None) -> NoReturn:
    for stream in sys.stdout, sys.stderr:
        # Windows would write a file or a pipe in a code page that lacks most letters.
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    status = main(arguments)
    if (error := flush_error()) and not status:
        status = report(error)
    if error or any(thread.name in READERS for thread in threading.enumerate()):
        # Python's own shutdown would complain of the lost output, or abort if a slow camera's thread came
        # back from native code meanwhile. Every file is closed by now.
        os._exit(status)
    gc.freeze()  # collecting at shutdown would take a tenth of a short command's time
    sys.exit(status)
