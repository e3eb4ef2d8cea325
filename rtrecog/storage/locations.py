"""Where the gallery and the model are kept."""

from pathlib import Path
from typing import NamedTuple

MODEL_NAME = "references.npz"


class Locations(NamedTuple):
    gallery: Path
    model: Path


def locate(gallery: Path | None = None, model: Path | None = None) -> Locations:
    """Fill in the paths that the user left out."""
    if gallery is None:
        home = _home()
        return Locations(home / "gallery", model or home / MODEL_NAME)
    return Locations(gallery, model or _own_model(gallery))


def _home() -> Path:
    return Path("models") if Path("models").is_dir() else _user_home()


def _user_home() -> Path:
    from platformdirs import user_data_path  # only now, to keep it out of start-up

    return user_data_path("rtrecog", appauthor=False)


def _own_model(gallery: Path) -> Path:
    """Inside the gallery, where no other gallery's model can be; a default gallery keeps its usual one."""
    whole = gallery.resolve()
    is_default = whole.parts[-2:] == ("models", "gallery") or whole == (_user_home() / "gallery").resolve()
    return (whole.parent if is_default else gallery) / MODEL_NAME
