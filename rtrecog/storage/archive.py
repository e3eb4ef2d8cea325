"""The model file: named arrays and a JSON manifest in one uncompressed .npz, with nothing pickled."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from rtrecog.errors import UserError
from rtrecog.storage.atomic import replacing
from rtrecog.storage.stamps import Stamp

STAMP = Stamp("model", 2)
MANIFEST = "manifest.json"
# What zipfile and NumPy raise between them, depending on which byte is wrong.
DAMAGE = (BadZipFile, EOFError, KeyError, MemoryError, OSError, RuntimeError, SyntaxError, TokenError,
          ValueError, zlib.error)  # fmt: skip


def write_archive(path: Path, manifest: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Replace the model at `path` in one step. Any other kind of file there is left alone, with an error."""
    if path.exists():
        read_manifest(path)
    with replacing(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, json.dumps({**STAMP.to_json(), "model": manifest}, indent=1))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def no_model(path: Path) -> UserError:
    return UserError(
        f"There is no model at {path}. Make one with `rtrecog enroll NAME`, or with `rtrecog train` "
        "if the objects are enrolled; or name one with --gallery or --model."
    )


def read_manifest(path: Path) -> tuple[int, dict[str, Any]]:
    """The format's version and the manifest."""
    with _opened(path) as archive:
        return _manifest(archive, path)


def read_archive(path: Path) -> tuple[int, dict[str, Any], dict[str, NDArray[Any]]]:
    """The same and the arrays, as they were written; the archive's checksums vouch for them."""
    with _opened(path) as archive:
        members = (name for name in archive.namelist() if name != MANIFEST)
        return *_manifest(archive, path), {
            name.removesuffix(".npy"): _array(archive, name) for name in members
        }


def _manifest(archive: ZipFile, path: Path) -> tuple[int, dict[str, Any]]:
    stamped = json.loads(archive.read(MANIFEST))
    return STAMP.check(stamped, path), stamped["model"]


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except FileNotFoundError:
        raise no_model(path) from None
    except (PermissionError, IsADirectoryError) as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Name a model file with --model.") from error
    except DAMAGE as error:
        raise UserError(
            f"{path} is damaged or is not an rtrecog model. "
            "Move it away and run `rtrecog train`, or name another with --model."
        ) from error


def _array(archive: ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1):  # the checksum is only compared at the member's end
            raise ValueError(f"{name} is longer than its header says")
        return array
