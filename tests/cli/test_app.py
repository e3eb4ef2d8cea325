import errno
import subprocess
import sys

import pytest

from rtrecog.cli.app import COMMANDS
from rtrecog.errors import UserError


def test_alone_it_lists_every_command(cli):
    listing = cli().out
    assert all(f" {name} " in listing for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, name):
    assert f"rtrecog {name}" in cli(name, "--help").out


def test_a_misspelt_command_or_option_is_one_line(cli):
    assert cli("rnu", fails=True).err.splitlines() == [
        "Error: No such command 'rnu'. Did you mean 'run'? (See `rtrecog --help`.)"
    ]
    outcome = cli("demo", "--features", "clasic", fails=True)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "classic" in outcome.err


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (UserError("No [bold]camera.\nPlug one in."), "Error: No [bold]camera. Plug one in.\n"),
        (
            OSError(errno.ENOSPC, "No space left on device", "out.mp4"),
            "Error: out.mp4: No space left on device.",
        ),
    ],
)
def test_a_mistake_or_a_full_disk_is_one_line(cli, monkeypatch, error, line):
    def demo():
        raise error

    monkeypatch.setattr("rtrecog.cli.demo.demo", demo)
    outcome = cli("demo", fails=True)
    assert outcome.err.startswith(line)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)


def test_only_the_command_asked_for_is_imported():
    script = "import sys; from rtrecog.cli.app import main; main(['run', '--help']); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert {name for name, command in COMMANDS.items() if f"rtrecog.cli.{command.module}" in loaded} == {
        "run"
    }
    assert not loaded & {"sklearn", "scipy", "av", "onnx", "huggingface_hub", "fastapi", "yaml"}


def test_it_runs_as_a_module():
    assert subprocess.check_output([sys.executable, "-m", "rtrecog", "--version"]).startswith(b"rtrecog 0.")
