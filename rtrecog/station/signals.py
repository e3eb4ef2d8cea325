"""Ending a run cleanly on Ctrl-C, SIGTERM or a closed terminal."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread

from rtrecog.sinks.sink import Stop

SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def stopping_on_signals(stop: Stop) -> Iterator[list[int]]:
    """Meanwhile a signal only requests the stop, so no write is cut in half. Gives the signals received."""
    received: list[int] = []

    def handle(number: int, _frame: object) -> None:
        received.append(number)
        stop.request()

    # `nohup` asks for SIGHUP to be ignored, and that stands.
    wanted = [n for n in SIGNALS if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
    before = {n: signal.signal(n, handle) for n in wanted} if current_thread() is main_thread() else {}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
