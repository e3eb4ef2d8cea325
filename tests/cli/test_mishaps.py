"""The gallery and the model outlive killed processes, a full disk and two writers."""

import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from rtrecog.model.file import load_model
from rtrecog.storage.folder import GalleryFolder
from tests.cli.test_import import CLASSIC, HERE, photos, trained
from tests.rigs.processes import RTRECOG, Watched

pytestmark = pytest.mark.rig

COMMANDS = {
    "enroll": ["enroll", "cube", "--source", "new/cube", *HERE],
    "import": ["import", "new", *HERE],
    "train": ["train", *HERE],
}


@pytest.fixture
def enrolled(cli):
    """Two trained objects, and a third whose features are still to be computed."""
    for tree, name in ("old", "mug"), ("old", "can"), ("new", "cube"), ("new", "vase"):
        photos(Path(tree, name), name, 8)
    cli("import", "old", *CLASSIC)
    cli("enroll", "carton", "--source", photos(Path("carton"), "carton", 8), *HERE, "--no-train")
    return shutil.copytree("gallery", "pristine")


def assert_whole():
    views = {stored.name: len(stored.views()) for stored in GalleryFolder(Path("gallery")).captures()}
    assert set(views) >= {"mug", "can", "carton"} and set(views.values()) == {8}
    assert set(load_model(Path("gallery/references.npz")).names) >= {"mug", "can"}


def stamps():
    return [folder.stat().st_mtime_ns for folder in (Path("gallery"), *Path("gallery").glob("carton*/*"))]


def writing(command):
    """The command, once it has begun to write: a kill during start-up would prove nothing."""
    before, process = stamps(), subprocess.Popen([*RTRECOG, *command], stderr=subprocess.DEVNULL)
    while stamps() == before and process.poll() is None:
        time.sleep(0.0005)
    return process


def afresh(pristine):
    shutil.rmtree("gallery")
    shutil.copytree(pristine, "gallery")


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_killed_at_random_moments(cli, enrolled, command):
    """Seventeen kills for each of the three commands, each followed by the same command again."""
    process, began = writing(command), time.monotonic()
    assert process.wait() == 0
    span, rng, kills = time.monotonic() - began, random.Random(0), 0
    while kills < 17:
        afresh(enrolled)
        process = writing(command)
        time.sleep(span * rng.random() ** 3)  # most of the writing is early
        process.kill()
        kills += process.wait() == -signal.SIGKILL
        assert_whole()
        cli(*command)
        assert trained() == GalleryFolder(Path("gallery")).names()
        assert_whole()


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
@pytest.mark.parametrize("room", [0, 3000, 40_000])
def test_a_disk_that_takes_no_more(cli, enrolled, command, room):
    """A limit on file size fails a write part way, as a full disk does, and needs no privileges."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with Watched(*RTRECOG, *command, preexec_fn=limit) as process:
        assert process.ended() == 1
    assert process.err[-1].startswith("Error: Cannot write") and not process.said("Traceback")
    assert_whole()
    cli(*command)
    assert_whole()


def test_two_enrollments_at_once_both_land(enrolled):
    with (
        Watched(*RTRECOG, *COMMANDS["enroll"]) as first,
        Watched(*RTRECOG, "enroll", "vase", "--source", "new/vase", *HERE) as second,
    ):
        assert (first.ended(), second.ended()) == (0, 0)
    assert trained() == ["can", "carton", "cube", "mug", "vase"]
