"""`rtrecog enroll`."""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtrecog.cli.console import say
from rtrecog.cli.guided import guide
from rtrecog.cli.importing import report
from rtrecog.cli.keys import terminal_keys
from rtrecog.cli.library import Library, warn_of_lookalikes
from rtrecog.cli.objects import save_sheet, sheet_of
from rtrecog.cli.options import (
    ConfigOption,
    EndOption,
    FeaturesOption,
    GalleryOption,
    ModelOption,
    NoTrainOption,
    NoWindowOption,
    RoiOption,
    StartOption,
    settings_from,
)
from rtrecog.drawing.pen import Pen
from rtrecog.drawing.window import Window, display_available
from rtrecog.enrollment.clips import capture_clip
from rtrecog.enrollment.importing import Imported, import_files
from rtrecog.enrollment.motor import Turntable
from rtrecog.enrollment.reading import cropped, files_under
from rtrecog.enrollment.session import Session
from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.settings.enrollment import Firmware, Mode
from rtrecog.settings.loading import changed
from rtrecog.sources.opening import is_recording, open_source
from rtrecog.sources.source import Source
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.names import clean_name

SHEET = "contact-sheet.jpg"
SHEET_SECONDS = 8.0


def enroll(
    name: Annotated[str, Argument(help="What to call the object.")],
    source: Annotated[
        str,
        Option(metavar="SRC", help="A camera's index or device, an address, a clip, a photo or a folder."),
    ] = "0",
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
    library, pen = Library(gallery, model, settings, train=not no_train), Pen(settings.outputs.font)
    window = fault = None
    with ExitStack() as held:
        if not is_recording(source):
            with open_source(source, settings.camera, start, end) as camera:
                if camera.live and not no_window and display_available():
                    window = held.enter_context(Window(f"rtrecog: enrolling {name}"))
                result, fault = _from_camera(library.gallery, name, camera, settings, pen, window)
        elif turntable:
            raise UserError(
                f"--turntable needs a live camera, and {source} is not one. Leave one of them out."
            )
        else:
            result = _from_files(library.gallery, name, Path(source), settings, start, end)
        report(name, result)
        for capture in result.captures:
            save_sheet(sheet_of([capture], pen), capture.folder / SHEET)
            say(f"Contact sheet: {capture.folder / SHEET}")
        warn_of_lookalikes(library.retrain(), name)
        if fault:
            raise fault
        if window:
            window.show(sheet_of(result.captures, pen), SHEET_SECONDS)


def _with(settings: Settings, section: str, **options: object) -> Settings:
    given = {key: value for key, value in options.items() if value is not None}
    return changed(settings, {section: given}) if given else settings


def _from_files(
    gallery: Gallery, name: str, path: Path, settings: Settings, start: float | None, end: float | None
) -> Imported:
    result = import_files(gallery, name, files_under(path) if path.is_dir() else [path], settings, start, end)
    if result.captures or result.known:
        return result
    if not path.is_dir():
        raise UserError(result.problems[0])
    report(name, result)
    raise UserError(f"{path} holds no photo or clip that can be read. Name a folder that does.")


def _from_camera(
    gallery: Gallery, name: str, camera: Source, settings: Settings, pen: Pen, window: Window | None
) -> tuple[Imported, UserError | None]:
    """If the camera or the motor fails half way, the views so far are kept and the fault is returned."""
    if not camera.live:
        capture = capture_clip(cropped(camera, settings.recognition.roi), settings.enrollment)
        return Imported([gallery.add(name, capture)]), None
    with ExitStack() as held:
        motor = held.enter_context(Turntable(settings.turntable)) if settings.turntable.port else None
        session = Session(settings, motor.turn if motor else None)
        try:
            finished = guide(session, camera, name, pen, window, held.enter_context(terminal_keys()))
        except UserError as fault:
            with suppress(UserError):
                return Imported([gallery.add(name, session.finish())]), fault
            raise
    if not finished:
        raise UserError("Cancelled: nothing was enrolled. Enter finishes early and keeps the views.")
    return Imported([gallery.add(name, session.finish())]), None
