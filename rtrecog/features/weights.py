"""The networks' published weights: where they come from, and proof that they are the right ones."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors.numpy import load

from rtrecog.arrays import Floats
from rtrecog.errors import UserError
from rtrecog.settings.recognition import FeatureKind

FILE = "model.safetensors"


class Published(NamedTuple):
    repository: str
    revision: str
    sha256: str

    @property
    def address(self) -> str:
        return f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{FILE}"

    def is_in(self, path: Path) -> bool:
        return hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


PUBLISHED: dict[FeatureKind, Published] = {
    "network": Published(
        "timm/mobilenetv3_large_100.ra_in1k",
        "96f46a1c52932f27492dff66c72378eb99b443a7",
        "f425af34cc1cead2b5d6211f789a1f30b94835dc32f9c0fcc5a916e4fd2dde85",
    ),
    "light": Published(
        "timm/mobilenetv3_small_100.lamb_in1k",
        "76b303ec28c466e9df37f4745dfb7aef20ab87ae",
        "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697",
    ),
}


def load_weights(kind: FeatureKind, folder: Path | None) -> dict[str, Floats]:
    """From `folder` if there is one, else from the Hugging Face hub or its cache."""
    published = PUBLISHED[kind]
    path = folder.expanduser() / FILE if folder else _cached(published) or _downloaded(published)
    if not path.is_file():
        raise UserError(f"There is no {path}. Download it from {published.address} into that folder.")
    if not published.is_in(path):
        raise UserError(
            f"{path} is not the published {published.repository}: its hash differs. "
            f"Download {published.address}, and name its folder in the setting features.weights."
        )
    return load(path.read_bytes())


def _cached(published: Published) -> Path | None:
    found = try_to_load_from_cache(published.repository, FILE, revision=published.revision)
    return Path(found) if isinstance(found, str) and published.is_in(Path(found)) else None


def _downloaded(published: Published) -> Path:
    repository = published.repository
    try:  # Forced, or the hub would link a damaged copy that it still holds.
        return Path(hf_hub_download(repository, FILE, revision=published.revision, force_download=True))
    except Exception as error:  # the hub's client passes on its own errors, its HTTP library's and the disk's
        raise UserError(
            f"The network's weights are not cached or are damaged, and downloading {repository} failed "
            f"({type(error).__name__}). Connect once, name a folder that holds {FILE} in the setting "
            "features.weights, or choose `--features classic` or `--features paper`, which need no download."
        ) from error
