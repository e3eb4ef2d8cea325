"""Fixtures for every test: the command line, a display, and the public data."""

import json
import os
import pickle
import shutil
import subprocess
from dataclasses import replace
from hashlib import sha1
from pathlib import Path
from typing import NamedTuple

import pytest

from rtrecog.cli.app import main
from rtrecog.demo.render import views_of
from rtrecog.features.describer import load_describer
from rtrecog.model.samples import describe_views
from rtrecog.model.training import fit_model
from rtrecog.settings import Settings

DAY = 24 * 60 * 60


def pytest_configure():
    # The hub's HTTP client overflows on a timeout of more than 24 days, which some set to mean "never".
    if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", "0")) > DAY:
        os.environ["HF_HUB_ETAG_TIMEOUT"] = str(DAY)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        """Standard output, read as JSON Lines."""
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """`cli("run", "--source", path)` runs the command in this process, in `tmp_path`, with no display.

    It must succeed, unless `fails=True`: then it must fail, and its last line must be the error.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user-data"))
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user-data" / "rtrecog")

    def run(*arguments, fails=False):
        capfd.readouterr()
        outcome = Outcome(main([str(argument) for argument in arguments]), *capfd.readouterr())
        assert bool(outcome.code) == fails, outcome.err
        assert not fails or outcome.err.splitlines()[-1].startswith("Error: "), outcome.err
        return outcome

    return run


@pytest.fixture(autouse=True)
def _no_display(monkeypatch):
    """No test opens a window on the developer's own screen."""
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """No test reads or writes the developer's cache of made-up strangers. The weights stay where they are."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)
        patch.setenv("XDG_CACHE_HOME", str(folder))
        patch.setattr("rtrecog.model.cache.user_cache_path", lambda name: folder / name)
        yield


@pytest.fixture(scope="session", autouse=True)
def _described_once():
    """Many tests enroll the same pictures, and the same pictures always give the same samples."""
    made = {}

    def remembered(name, views, describer, settings, scenes, known):
        if known:
            return describe_views(name, views, describer, settings, scenes, known)
        key = sha1(pickle.dumps((views, scenes, describer.kind, settings.any_angle))).digest()
        if key not in made:
            made[key] = describe_views(name, views, describer, settings, scenes)
        return replace(made[key], name=name)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rtrecog.model.cache.describe_views", remembered)
        yield


@pytest.fixture(scope="session")
def _xvfb():
    # -noreset, or the server drops new clients for a moment each time its last one leaves.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        name = f":{server.stdout.readline().strip()}"
        manager = ["openbox", "--startup", "echo ready"]
        environment = {**os.environ, "DISPLAY": name}
        try:
            with subprocess.Popen(manager, env=environment, stdout=subprocess.PIPE) as openbox:
                assert b"ready\n" in openbox.stdout
                yield name
                openbox.terminate()
        finally:
            server.terminate()


@pytest.fixture
def display(_xvfb, _no_display, monkeypatch):
    """Sets DISPLAY to an Xvfb screen with a window manager, and gives its name."""
    monkeypatch.setenv("DISPLAY", _xvfb)
    return _xvfb


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return folder


@pytest.fixture
def released(tmp_path):
    """A copy of the gallery, model and clips that the first release stored."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "released" / "52ab2b4"
    if not folder.is_dir():
        pytest.skip("needs the released samples in ../shared/released")
    copy = shutil.copytree(folder, tmp_path / "released", copy_function=shutil.copyfile)
    for inner in (copy, *filter(Path.is_dir, copy.rglob("*"))):
        inner.chmod(0o755)
    return copy


@pytest.fixture(scope="session")
def describer():
    return load_describer(Settings().features)


@pytest.fixture(scope="session")
def samples(describer):
    names = ("mug", "can", "carton", "cube")
    return [describe_views(name, views_of(name, 18), describer, Settings().training) for name in names]


@pytest.fixture(scope="session")
def model(samples, describer):
    return fit_model(samples, describer, Settings())
