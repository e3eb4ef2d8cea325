"""`rtrecog train`."""

from rtrecog.cli.console import progress, say
from rtrecog.cli.options import ConfigOption, FeaturesOption, GalleryOption, ModelOption, settings_from
from rtrecog.errors import UserError
from rtrecog.model.building import rebuild
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.locations import locate


def train(
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    features: FeaturesOption = None,
) -> None:
    """Rebuild the references from the gallery."""
    settings, places = settings_from(config, features), locate(gallery, model)
    objects = Gallery(places.gallery)
    if not objects.captures():
        raise UserError(
            f"The gallery {places.gallery} is empty: add to it with `rtrecog enroll` or `rtrecog import`."
        )
    say(f"Gallery: {places.gallery}")
    rebuild(objects, places.model, settings, progress)
    say(f"Model: {places.model}")
