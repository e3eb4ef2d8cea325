"""`rtrecog demo`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import cv2
from typer import Option

from rtrecog.cli.console import progress, say
from rtrecog.cli.galleries import open_gallery, say_where
from rtrecog.cli.importing import report
from rtrecog.cli.options import FeaturesOption, NoWindowOption, settings_from
from rtrecog.cli.run import run
from rtrecog.demo.render import write_clip
from rtrecog.demo.script import ENROLLED, FPS, STRANGER, Mark, enrollment_frames, marks, photo, replay_frames
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery

MARKER = ".rtrecog-demo"


def demo(
    no_window: NoWindowOption = False,
    folder: Annotated[Path, Option(metavar="DIR", help="Where its files go.")] = Path("rtrecog-demo"),
    features: FeaturesOption = None,
) -> None:
    """Try it with no camera and no data: film a few rendered objects, enroll them, and recognise them."""
    gallery = folder / "gallery"
    objects = open_gallery(gallery, None, settings_from(None, features))
    objects.check()  # Without the weights, fail before any work is done.
    _claim(folder)
    say(f"1. Filming rendered objects on a turntable, into {folder}")
    _film(folder)

    say(f"\n2. Enrolling {', '.join(ENROLLED)}, and training")
    _enroll(objects, folder)
    say_where(objects)

    say(f"\n3. Replaying them in other poses, and a {STRANGER}")
    frames, events = folder / "frames.jsonl", folder / "events.jsonl"
    run([str(folder / "replay.mp4")], gallery=gallery, no_window=no_window, jsonl=frames, events=events)
    records = map(json.loads, events.read_bytes().splitlines())
    _show_marks(marks(records, len(frames.read_bytes().splitlines()), objects.names))
    _suggest(folder)


def _claim(folder: Path) -> None:
    """The demo overwrites its own clips and results, so the folder must be its own."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / MARKER).exists():
        raise UserError(f"{folder} holds files that are not the demo's. Name a new folder with --folder.")
    (folder / MARKER).touch()


def _film(folder: Path) -> None:
    clips = {name: enrollment_frames(name) for name in (*ENROLLED, STRANGER)} | {"replay": replay_frames()}
    for name in progress(clips, "Filming"):
        write_clip(folder / f"{name}.mp4", clips[name], FPS)
    (folder / "photo.jpg").write_bytes(cv2.imencode(".jpg", photo())[1].tobytes())


def _enroll(gallery: Gallery, folder: Path) -> None:
    """What the gallery holds stays, since the user may have added to it since the last demo."""
    with gallery.changing():
        for name in ENROLLED:
            if name in gallery.names:
                say(f"{name}: enrolled already")
            else:
                report(name, gallery.add(name, folder / f"{name}.mp4"))


def _show_marks(results: list[Mark]) -> None:
    print(f"\n{'Shown':<21}It said")
    for mark in results:
        said = ", ".join(label or "unknown" for label in mark.said) or "nothing"
        shown = mark.shown if mark.enrolled else f"{mark.shown} (not enrolled)"
        print(f"{shown:<21}{said:<11} {'right' if mark.right else 'WRONG'}")
    print(f"{sum(mark.right for mark in results)} of {len(results)} right.", flush=True)


def _suggest(folder: Path) -> None:
    def path(name: str) -> str:
        return shlex.quote((folder / name).as_posix())

    say("\nTry next:")
    for command in (
        f"detect {path('photo.jpg')}",
        f"enroll {STRANGER} --source {path(f'{STRANGER}.mp4')}",
        f"run --source {path('replay.mp4')}",
    ):
        say(f"  rtrecog {command} --gallery {path('gallery')}")
    say("With a webcam: `rtrecog enroll NAME`, then `rtrecog run`.")
