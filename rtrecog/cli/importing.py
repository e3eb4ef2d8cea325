"""`rtrecog import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from rtrecog.cli.console import say
from rtrecog.cli.galleries import open_gallery, say_where, summary
from rtrecog.cli.options import (
    ConfigOption,
    FeaturesOption,
    GalleryOption,
    ModelOption,
    NoTrainOption,
    settings_from,
)
from rtrecog.enrollment.importing import Added
from rtrecog.sinks.narration import counted


def import_tree(
    tree: Annotated[Path, Argument(help="A folder or zip with a folder of photos or clips per object.")],
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    features: FeaturesOption = None,
    no_train: NoTrainOption = False,
) -> None:
    """Enroll many objects. Each folder's name is its object's; files imported before are passed over."""
    objects = open_gallery(gallery, model, settings_from(config, features), train=not no_train)
    with objects.changing():
        for name, added in objects.add_tree(tree).items():
            report(name, added)
    say_where(objects)


def report(name: str, added: Added) -> None:
    for problem in added.problems:
        say(f"Skipped: {problem}")
    for capture in added.captures:
        say(f"{capture.name}: {summary(capture)}")
    if added.known:
        say(f"{name}: {counted(added.known, 'file')} enrolled already")
