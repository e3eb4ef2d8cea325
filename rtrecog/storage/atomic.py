"""Writing files so that a crash or a full disk leaves the old contents or the new, never a mixture."""

import glob
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rtrecog.errors import UserError

ABANDONED_AFTER = 3600  # seconds


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Report what the disk refuses as something that the user can put right."""
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror or error}. Free some space, or choose another place."
        ) from error


@contextmanager
def replacing(path: Path, make_folder: bool = True) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once the block has ended without an error."""
    target = path.resolve()  # a symbolic link stays one
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.draft")
    with writing_to(path):
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        _sweep_drafts(target)
        try:
            with durable(draft) as file:
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def durable(path: Path) -> Iterator[BinaryIO]:
    """Open a new file whose contents are on the disk when the block ends, and so are safe to rename."""
    with path.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _sweep_drafts(target: Path) -> None:
    """Delete what killed processes left behind."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.*.draft"):
        with suppress(FileNotFoundError):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER:
                draft.unlink()
