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
    sha256: str


PUBLISHED: dict[FeatureKind, Published] = {
    "network": Published(
        "timm/mobilenetv3_large_100.ra_in1k",
        "f425af34cc1cead2b5d6211f789a1f30b94835dc32f9c0fcc5a916e4fd2dde85",
    ),
    "light": Published(
        "timm/mobilenetv3_small_100.lamb_in1k",
        "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697",
    ),
}


def load_weights(kind: FeatureKind, folder: Path | None) -> dict[str, Floats]:
    """From `folder` if there is one, else from the Hugging Face hub or its cache."""
    repository, sha256 = PUBLISHED[kind]
    path = folder.expanduser() / FILE if folder else _downloaded(repository)
    if not path.is_file():
        raise UserError(f"There is no {path}. Put {FILE} from huggingface.co/{repository} in that folder.")
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != sha256:
        raise UserError(
            f"{path} is not the published {repository}: its hash differs. "
            f"Replace it with {FILE} from huggingface.co/{repository}."
        )
    return load(data)


def _downloaded(repository: str) -> Path:
    if isinstance(cached := try_to_load_from_cache(repository, FILE), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, FILE))
    except Exception as error:  # the hub's client passes on its own errors, its HTTP library's and the disk's
        raise UserError(
            f"The network's weights are not cached, and downloading {repository} failed "
            f"({type(error).__name__}). Connect once, name a folder that holds {FILE} in the setting "
            "features.weights, or choose `--features classic` or `--features paper`, which need no download."
        ) from error
