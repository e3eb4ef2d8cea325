"""The network's published weights: where they come from, and proof that they are the right ones."""

import hashlib
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors.numpy import load

from rtrecog.arrays import Floats
from rtrecog.errors import UserError

REPOSITORY = "timm/mobilenetv3_small_100.lamb_in1k"
FILE = "model.safetensors"
SHA256 = "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697"


def load_weights(folder: Path | None) -> dict[str, Floats]:
    """From `folder` if there is one, else from the Hugging Face hub or its cache."""
    path = folder.expanduser() / FILE if folder else _downloaded()
    if not path.is_file():
        raise UserError(f"There is no {path}. Put {FILE} from huggingface.co/{REPOSITORY} in that folder.")
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise UserError(
            f"{path} is not the published {REPOSITORY}: its hash differs. Delete it and fetch it again."
        )
    return load(data)


def _downloaded() -> Path:
    if isinstance(cached := try_to_load_from_cache(REPOSITORY, FILE), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(REPOSITORY, FILE))
    except Exception as error:  # the hub's client passes on its own errors, its HTTP library's and the disk's
        raise UserError(
            f"The network's weights are not cached, and downloading {REPOSITORY} failed "
            f"({type(error).__name__}). Connect once, name a folder that holds {FILE} in the setting "
            "features.weights, or choose `--features classic` or `--features paper`, which need no download."
        ) from error
