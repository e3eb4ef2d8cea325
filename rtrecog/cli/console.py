"""Messages and progress go to standard error; standard output is for data."""

import json
import sys
from collections.abc import Iterable, Mapping


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def emit(record: Mapping[str, object]) -> None:
    print(json.dumps(record), flush=True)


def flush_error() -> OSError | None:
    """What stops standard output from being written, if anything does."""
    try:
        print(end="", flush=True)
    except OSError as error:
        return error
    return None


def progress[T](items: Iterable[T], description: str, total: float | None = None) -> Iterable[T]:
    """A bar on a terminal, which goes once the job is done; nothing in a log."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=description, total=total, leave=False, delay=0.3, dynamic_ncols=True)
