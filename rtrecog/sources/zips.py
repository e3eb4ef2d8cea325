"""A zip, standing in for the folder that it holds."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from rtrecog.errors import UserError
from rtrecog.names import is_wanted
from rtrecog.sources.signatures import head_of

MOST_BYTES, MOST_FILES = 10 * 10**9, 100_000
UTF8_FLAG = 0x800
CLASS_MARK = "-!-"
"""A Teachable Machine project has no folders: it names its pictures `mug-!-0.jpg`."""


def is_zip(path: Path) -> bool:
    """By its start, because a phone's motion photo or a clip can end like one."""
    return head_of(path, 4) in (b"PK\x03\x04", b"PK\x05\x06")


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A zip's contents, in a folder that lasts for the block. Anything else is given back as it is."""
    if not is_zip(path):
        yield path
        return
    with TemporaryDirectory(prefix="rtrecog-") as scratch:
        folder = Path(scratch, path.name)
        _unpack(path, folder)
        try:
            yield folder
        except UserError as error:
            raise UserError(as_packed(str(error), folder, path)) from None


def as_packed(message: str, folder: Path, path: Path) -> str:
    """The message, naming what the user gave and not where it was unpacked."""
    return message.replace(str(folder), str(path))


def _unpack(path: Path, folder: Path) -> None:
    remedy = "Unpack it yourself, and give the folder."
    try:
        with ZipFile(path) as packed:
            entries = [entry for entry in packed.infolist() if not entry.filename.endswith("/")]
            # No entry is read beyond the size that it declares.
            if len(entries) > MOST_FILES or sum(entry.file_size for entry in entries) > MOST_BYTES:
                limit = f"{MOST_BYTES // 10**9} GB or {MOST_FILES:,} files"
                raise UserError(f"{path} unpacks to more than {limit}. {remedy}")
            if any(entry.flag_bits & 1 for entry in entries):
                raise UserError(f"{path} has a password. {remedy}")
            # Python expands the other methods in memory, with no regard to the declared size.
            if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
                raise UserError(f"{path} is packed by an unusual method. {remedy}")
            folder.mkdir()
            for entry in entries:
                if place := _place_of(entry, folder):
                    place.parent.mkdir(parents=True, exist_ok=True)
                    with packed.open(entry) as contents, place.open("wb") as file:
                        shutil.copyfileobj(contents, file)
    except (BadZipFile, EOFError, ValueError, zlib.error) as error:
        raise UserError(f"{path} is a damaged zip, or is cut short. Copy it again.") from error
    except (NotImplementedError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot unpack {path}: {cause}. {remedy}") from error


def _place_of(entry: ZipInfo, folder: Path) -> Path | None:
    """None for clutter, and for a name that leads out of the folder, since `..` counts as hidden."""
    name = entry.filename
    if not entry.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    name = name.replace("\\", "/").replace(CLASS_MARK, "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    place = folder.joinpath(*parts)
    return place if parts and all(map(is_wanted, parts)) and place.is_relative_to(folder) else None
