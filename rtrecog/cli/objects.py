"""`rtrecog objects`: list, show, rename, remove and restore."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from rtrecog.arrays import Image, spread
from rtrecog.cli.console import emit, say
from rtrecog.cli.galleries import open_gallery, say_where, summary
from rtrecog.cli.options import (
    ConfigOption,
    GalleryOption,
    JsonOption,
    ModelOption,
    NoTrainOption,
    NoWindowOption,
    OverwriteOption,
    settings_from,
)
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.saving import save_drawing
from rtrecog.drawing.sheets import COLUMNS, contact_sheet
from rtrecog.drawing.window import Window, display_available
from rtrecog.sinks.narration import counted
from rtrecog.storage.captures import StoredCapture
from rtrecog.storage.folder import GalleryFolder
from rtrecog.storage.locations import locate
from rtrecog.views import View

app = Typer(help="List, show, rename and remove enrolled objects.")

SHEET_VIEWS = 720  # shared between the captures; more would make a picture too large to look at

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
    everything = GalleryFolder(root).captures()
    say(
        f"Gallery: {root}"
        if everything
        else f"Nothing is enrolled in {root}: start with `rtrecog enroll NAME`."
    )
    for name, group in groupby(everything, lambda capture: capture.name):
        captures = list(group)
        views = sum(len(capture.numbers) for capture in captures)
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
    overwrite: OverwriteOption = False,
) -> None:
    """Show an object's captures, and a contact sheet of their views."""
    pen = Pen(settings_from(config).outputs.font)
    captures = GalleryFolder(locate(gallery, model).gallery).find(name)
    for capture in captures:
        print(
            f"capture {capture.id}  {capture.record.created:%Y-%m-%d %H:%M}  {summary(capture)}"
            f"  {capture.folder}"
        )
    if save:
        save_drawing(sheet_of(captures, pen), save, overwrite)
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
    objects = open_gallery(gallery, model, settings_from(config), train=not no_train)
    objects.rename(name, new_name)
    say(f'"{name}" is now "{new_name}".')
    say_where(objects)


@app.command()
def remove(
    name: Name,
    capture: Annotated[int | None, Option(metavar="N", help="Only this one; `show` numbers them.")] = None,
    view: Annotated[int | None, Option(metavar="N", help="Only this view; the sheet numbers them.")] = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    no_train: NoTrainOption = False,
) -> None:
    """Remove an object, or one capture or view of it. `restore` undoes this."""
    objects = open_gallery(gallery, model, settings_from(config), train=not no_train)
    objects.remove(name, capture, view)
    what = f'"{name}"' if capture is None else f'capture {capture} of "{name}"'
    what = what if view is None else f"view {view} of {what}"
    say(f"Removed {what}. `rtrecog objects restore` brings it back.")
    say_where(objects)


@app.command()
def restore(
    name: Annotated[str | None, Argument(help="By default, whatever was removed last.")] = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    no_train: NoTrainOption = False,
) -> None:
    """Undo a removal."""
    objects = open_gallery(gallery, model, settings_from(config), train=not no_train)
    captures = objects.restore(name)
    say(f'Restored what was removed from {counted(len(captures), "capture")} of "{captures[0].name}".')
    say_where(objects)


def sheet_of(captures: Sequence[StoredCapture], pen: Pen) -> Image:
    def part(capture: StoredCapture) -> tuple[str, dict[int, View]]:
        numbers = spread(capture.numbers, max(COLUMNS, SHEET_VIEWS // len(captures)))
        views = {number: view for number in numbers if (view := capture.view(number))}
        return f"{capture.name}, capture {capture.id}: {summary(capture)}", views

    return contact_sheet(map(part, captures), pen)
