"""The `rtrecog` command: picks the subcommand, and turns a user's mistake into one line."""

import errno
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NamedTuple

import typer

from rtrecog.cli.console import flush_error, say
from rtrecog.errors import UserError


class Command(NamedTuple):
    module: str
    attribute: str
    summary: str


COMMANDS = {
    "demo": Command("demo", "demo", "Try it with no camera and no data."),
    "enroll": Command("enroll", "enroll", "Teach a new object, or more views of a known one."),
    "run": Command("run", "run", "Name the objects that a camera or a recording shows."),
    "serve": Command("serve", "serve", "Enroll and watch from a browser."),
    "import": Command("importing", "import_tree", "Enroll many objects, from a folder each."),
    "classify": Command("classify", "classify", "Name the object in each photo, folder or clip."),
    "detect": Command("classify", "detect", "Find every enrolled object in each photo."),
    "not-this": Command("enroll", "not_this", "Show something that must never be named."),
    "objects": Command("objects", "app", "List, show, rename and remove enrolled objects."),
    "train": Command("train", "train", "Rebuild the model from the gallery."),
    "evaluate": Command("evaluate", "evaluate", "Measure how well objects are told apart."),
    "cameras": Command("cameras", "cameras", "List the cameras on this machine."),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    words = sys.argv[1:] if arguments is None else arguments
    wanted = next((word for word in words if not word.startswith("-")), "")
    if not words:
        return main(["--help"])
    try:
        command = typer.main.get_command(_app_for(wanted))
        return command.main(arguments, prog_name="rtrecog", standalone_mode=False) or 0
    except UserError as error:
        return _fail(str(error))
    except OSError as error:
        return report(error)
    except typer.Abort:
        return _fail("Stopped.")
    except typer.TyperException as error:
        topic = f"rtrecog {wanted}" if wanted in COMMANDS else "rtrecog"
        return _fail(f"{error.format_message()} (See `{topic} --help`.)", status=2)
    except KeyboardInterrupt:
        return 130


def _app_for(wanted: str) -> typer.Typer:
    """Only the wanted command is imported: some of the others take a second to load."""
    app = typer.Typer(add_completion=False, callback=_root)
    for name, command in COMMANDS.items():
        if name != wanted:
            app.command(name, help=command.summary)(lambda: None)  # Only ever listed, never run.
            continue
        import_module("rtrecog.sources")  # first: it sets OpenCV up, or explains why it cannot load
        target = getattr(import_module(f"rtrecog.cli.{command.module}"), command.attribute)
        if isinstance(target, typer.Typer):
            app.add_typer(target, name=name)
        else:
            app.command(name)(target)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"rtrecog {version('rtrecog')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Teach a camera your own objects. New here? Start with `rtrecog demo`."""


def report(error: OSError) -> int:
    """Say what the system refused. If the output's reader has only gone, as `head` does, say nothing."""
    if error.errno == errno.EPIPE or (error.errno == errno.EINVAL and flush_error()):  # the latter on Windows
        return 1
    place = f"{error.filename}: " if error.filename else ""
    return _fail(f"{place}{error.strerror or error}. Put that right and try again.")


def _fail(message: str, status: int = 1) -> int:
    say(f"Error: {' '.join(message.splitlines())}")
    return status
