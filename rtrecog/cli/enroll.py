"""`rtrecog enroll` and `rtrecog not-this`."""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtrecog.cli.console import say
from rtrecog.cli.galleries import open_gallery, say_where
from rtrecog.cli.guided import guide
from rtrecog.cli.importing import report
from rtrecog.cli.keys import terminal_keys
from rtrecog.cli.objects import sheet_of
from rtrecog.cli.options import (
    BoxOption,
    ConfigOption,
    EndOption,
    FeaturesOption,
    GalleryOption,
    ModelOption,
    NoTrainOption,
    NoWindowOption,
    RoiOption,
    StartOption,
    box_from,
    settings_from,
)
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.saving import save_drawing
from rtrecog.drawing.window import Window, display_available
from rtrecog.enrollment.importing import Added, Part, read_clip
from rtrecog.enrollment.motor import Turntable
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.names import NOT_THIS, clean_name
from rtrecog.settings import Settings
from rtrecog.settings.enrollment import Firmware, Mode
from rtrecog.settings.loading import changed
from rtrecog.sources.opening import is_recording, open_source
from rtrecog.sources.sets import is_clip
from rtrecog.sources.source import Source
from rtrecog.station.lesson import Lesson
from rtrecog.storage.captures import SHEET

SHEET_SECONDS = 8.0


def enroll(
    name: Annotated[str, Argument(help="What to call the object.")],
    source: Annotated[
        str,
        Option(metavar="SRC", help="A camera's index or device, an address, a clip, a photo or a folder."),
    ] = "0",
    box: BoxOption = None,
    start: StartOption = None,
    end: EndOption = None,
    roi: RoiOption = None,
    mode: Annotated[
        Mode | None, Option(help="How the object is shown; by default, the pictures tell.")
    ] = None,
    views: Annotated[
        int | None, Option(min=1, max=360, help="The most views to keep, or steps to make.")
    ] = None,
    turntable: Annotated[
        str | None, Option(metavar="PORT", help="A motorised turntable's serial port.")
    ] = None,
    firmware: Annotated[Firmware | None, Option(help="What that turntable runs; by default, grbl.")] = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    features: FeaturesOption = None,
    no_window: NoWindowOption = False,
    no_train: NoTrainOption = False,
) -> None:
    """Teach a new object, or more views of a known one."""
    name, settings = clean_name(name), settings_from(config, features, roi)
    settings = _with(settings, "enrollment", mode=mode, views=views)
    settings = _with(settings, "turntable", port=turntable, firmware=firmware)
    # The region in the settings is the camera's, so it fits that camera's clips but nobody's photos.
    filmed = not is_recording(source) or is_clip(Path(source))
    part = Part(box_from(box), start, end, settings.recognition.roi if roi or filmed else None)
    if turntable and is_recording(source):
        raise UserError(f"--turntable needs a live camera, and {source} is not one. Leave one of them out.")
    objects, pen = open_gallery(gallery, model, settings, not no_train), Pen(settings.outputs.font)
    window = fault = None
    with ExitStack() as held:
        with objects.changing():
            if is_recording(source):
                added = objects.add(name, Path(source), **vars(part))
            else:
                with open_source(source, settings.camera, start, end) as camera:
                    if camera.live and not no_window and display_available():
                        window = held.enter_context(Window(f"rtrecog: enrolling {name}"))
                    added, fault = _from_camera(objects, name, camera, part, settings, pen, window)
            _show(name, added, pen)
        say_where(objects)
        if alike := ", ".join(f'"{other}"' for other in objects.lookalikes(name)):
            say(f'Warning: "{name}" is easily confused with {alike}. Enroll the sides on which they differ.')
        if fault:
            raise fault
        if window:
            window.show(sheet_of(added.captures, pen), SHEET_SECONDS)


def not_this(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Photos, a folder or a clip of one thing.")
    ],
    box: BoxOption = None,
    start: StartOption = None,
    end: EndOption = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    no_train: NoTrainOption = False,
) -> None:
    """Show something that must never be named. The gallery lists these under "(not this)"."""
    settings = settings_from(config)
    objects = open_gallery(gallery, model, settings, not no_train)
    with objects.changing():
        added = objects.add_not_this(paths, box=box_from(box), start=start, end=end)
        _show(NOT_THIS, added, Pen(settings.outputs.font))
    say_where(objects)


def _show(name: str, added: Added, pen: Pen) -> None:
    report(name, added)
    for capture in added.captures:
        save_drawing(sheet_of([capture], pen), capture.folder / SHEET)
        say(f"Contact sheet: {capture.folder / SHEET}")


def _with(settings: Settings, section: str, **options: object) -> Settings:
    given = {key: value for key, value in options.items() if value is not None}
    return changed(settings, {section: given}) if given else settings


def _from_camera(
    gallery: Gallery,
    name: str,
    camera: Source,
    part: Part,
    settings: Settings,
    pen: Pen,
    window: Window | None,
) -> tuple[Added, UserError | None]:
    """If the camera or the motor fails half way, the views so far are kept and the fault is returned."""
    if not camera.live:
        return gallery.keep(name, read_clip(camera, part, settings.enrollment, gallery.describer)), None
    with ExitStack() as held:
        motor = held.enter_context(Turntable(settings.turntable)) if settings.turntable.port else None
        lesson = Lesson(name, gallery, settings, motor.turn if motor else None)
        if part.box:
            lesson.session.point(part.box)
        try:
            guide(lesson, camera, pen, window, held.enter_context(terminal_keys()))
        except UserError as fault:
            with suppress(UserError):
                return lesson.keep(), fault
            raise
    if lesson.cancelled:
        raise UserError("Cancelled: nothing was enrolled. Enter finishes early and keeps the views.")
    return lesson.keep(), None
