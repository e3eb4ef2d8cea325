import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from threading import Thread

import pytest
from starlette.testclient import TestClient

from rtrecog.cli.options import settings_from
from rtrecog.demo.render import Bench, turntable, write_clip
from rtrecog.sinks.sink import Stop
from rtrecog.storage.locations import locate
from rtrecog.web.api import create_app
from rtrecog.web.server import link_to, listen, serving
from rtrecog.web.site import open_site
from tests.rigs.processes import until
from tests.web.bench import Camera

PATIENCE = 90_000  # ms


@pytest.fixture(scope="session")
def mug_clip(tmp_path_factory):
    """Three seconds of the empty bench, then the mug going round."""
    frames = turntable(Bench(480, 360), "mug", frames_per_turn=60, turns=2, empty=45)
    return write_clip(tmp_path_factory.mktemp("clips") / "mug.mp4", frames, fps=15)


@pytest.fixture
def serve(tmp_path, mug_clip):
    """Starts the real command on a free loopback port, and gives the process and the link that it prints."""

    def start(*options, source=mug_clip, features="classic", environment=None):
        command = [sys.executable, "-m", "rtrecog", "serve", "--source", source, "--port", "0"]
        command += ["--gallery", tmp_path / "gallery", "--features", features, *options]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)
        held.enter_context(process)
        held.callback(process.terminate)
        said = ""
        for line in process.stderr:
            said += line
            if link := re.search(r"http://127\.0\.0\.1:\S+", line):
                return process, link[0]
        pytest.fail(said)

    with ExitStack() as held:
        yield start


@pytest.fixture
def camera():
    return Camera()


@pytest.fixture
def start_site(tmp_path, monkeypatch):
    """Runs a station in this process, on a camera that the test controls."""

    @contextmanager
    def start(camera):
        monkeypatch.setattr("rtrecog.station.opening.open_source", lambda *_: camera)
        stop = Stop()
        with open_site("bench", locate(tmp_path / "gallery"), settings_from(None, "classic"), stop) as site:
            loop = Thread(target=site.run)
            loop.start()
            try:
                until(lambda: site.monitor.connected)
                yield site
            finally:
                stop.request()
                loop.join()

    return start


@pytest.fixture
def site(start_site, camera):
    with start_site(camera) as site:
        yield site


@pytest.fixture
def link(site):
    with listen("127.0.0.1", 0) as listener, serving(create_app(site, None), listener):
        yield link_to(listener, None)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_loopback])


@pytest.fixture(scope="session")
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE)
    return expect


@pytest.fixture
def new_page(browser):
    """Gives a tab in a browser of its own. An error in any script fails the test."""
    errors = []

    def new(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options)
        held.enter_context(context)
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: errors.append(error.error))
        return context.new_page()

    with ExitStack() as held:
        yield new
    assert not errors


@pytest.fixture
def page(link, new_page):
    (page := new_page()).goto(link)
    return page


@pytest.fixture
def phone(link, new_page):
    (page := new_page(viewport={"width": 390, "height": 720}, has_touch=True, is_mobile=True)).goto(link)
    return page


@pytest.fixture
def client(site):
    return TestClient(create_app(site, None), base_url="http://localhost/api/")
