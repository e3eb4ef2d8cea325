"""`rtrecog train`."""

from typing import Annotated

from typer import Option

from rtrecog.cli.galleries import open_gallery, say_where
from rtrecog.cli.options import ConfigOption, FeaturesOption, GalleryOption, ModelOption, settings_from
from rtrecog.errors import UserError


def train(
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    features: FeaturesOption = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace a model even if it has objects that the gallery never had.")
    ] = False,
) -> None:
    """Rebuild the references from the gallery."""
    objects = open_gallery(gallery, model, settings_from(config, features))
    if not objects.names and not objects.folder.removals():
        raise UserError(
            f"The gallery {objects.folder.root} is empty: "
            "add to it with `rtrecog enroll` or `rtrecog import`."
        )
    objects.train(replace)
    say_where(objects)
