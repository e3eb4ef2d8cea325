"""`rtrecog objects`: list, show, rename, remove and restore."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated

import cv2
from typer import Argument, Option, Typer

from rtrecog.arrays import Image
from rtrecog.cli.console import emit, say
from rtrecog.cli.library import Library, summary
from rtrecog.cli.options import (
    ConfigOption,
    GalleryOption,
    JsonOption,
    ModelOption,
    NoTrainOption,
    NoWindowOption,
    settings_from,
)
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.sheets import contact_sheet
from rtrecog.drawing.window import Window, display_available
from rtrecog.errors import UserError
from rtrecog.sinks.narration import counted
from rtrecog.storage.atomic import replacing
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.locations import locate

app = Typer(help="List, show, rename and remove enrolled objects.")

Name = Annotated[str, Argument(help="An enrolled object.")]


@app.command("list")
def list_objects(
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """List the enrolled objects."""
    root = locate(gallery, model).gallery
    everything = Gallery(root).captures()
    say(
        f"Gallery: {root}"
        if everything
        else f"Nothing is enrolled in {root}: start with `rtrecog enroll NAME`."
    )
    for name, group in groupby(everything, lambda capture: capture.name):
        captures = list(group)
        views = sum(len(capture.record.views) for capture in captures)
        if json:
            emit({"name": name, "views": views, "captures": [capture.id for capture in captures]})
        else:
            print(f"{counted(views, 'view'):>11}  {counted(len(captures), 'capture'):<11}  {name}")


@app.command()
def show(
    name: Name,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the sheet, as .png or .jpg.")] = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    no_window: NoWindowOption = False,
) -> None:
    """Show an object's captures, and a contact sheet of their views."""
    pen = Pen(settings_from(config).outputs.font)
    captures = Gallery(locate(gallery, model).gallery).find(name)
    for capture in captures:
        print(
            f"capture {capture.id}  {capture.record.created:%Y-%m-%d %H:%M}  {summary(capture)}"
            f"  {capture.folder}"
        )
    if save:
        save_sheet(sheet_of(captures, pen), save)
    elif not no_window and display_available():
        say("Any key closes the window.")
        with Window(f"rtrecog: {name}") as window:
            key = window.show(sheet_of(captures, pen))
            while key is None:
                key = window.key(0.1)


@app.command()
def rename(
    name: Name,
    new_name: Annotated[str, Argument(help="What to call it from now on.")],
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    no_train: NoTrainOption = False,
) -> None:
    """Give an object another name."""
    library = Library(gallery, model, settings_from(config), train=not no_train)
    library.gallery.rename(name, new_name)
    say(f'"{name}" is now "{new_name}".')
    library.retrain()


@app.command()
def remove(
    name: Name,
    capture: Annotated[int | None, Option(metavar="N", help="Only this one; `show` numbers them.")] = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    no_train: NoTrainOption = False,
) -> None:
    """Remove an object, or one capture of it. `restore` undoes this."""
    library = Library(gallery, model, settings_from(config), train=not no_train)
    library.gallery.remove(name, capture)
    what = f'"{name}"' if capture is None else f'capture {capture} of "{name}"'
    say(f"Removed {what}. `rtrecog objects restore` brings it back.")
    library.retrain()


@app.command()
def restore(
    name: Annotated[str | None, Argument(help="By default, whatever was removed last.")] = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    no_train: NoTrainOption = False,
) -> None:
    """Undo a removal."""
    library = Library(gallery, model, settings_from(config), train=not no_train)
    captures = library.gallery.restore(name)
    say(f'Restored {counted(len(captures), "capture")} of "{captures[0].name}".')
    library.retrain()


def sheet_of(captures: Sequence[StoredCapture], pen: Pen) -> Image:
    return contact_sheet([(f"{c.name}, capture {c.id}: {summary(c)}", c.views()) for c in captures], pen)


def save_sheet(sheet: Image, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise UserError(f"Cannot tell what kind of picture {path} should be. End its name with .png or .jpg.")
    with replacing(path) as file:
        file.write(cv2.imencode(path.suffix, sheet)[1].tobytes())
