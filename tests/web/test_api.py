"""The station's state and settings, and the API as a whole."""

import re
import socket
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest
from starlette.testclient import TestClient

from rtrecog.settings.loading import load_settings
from rtrecog.web.api import ROUTERS, create_app
from rtrecog.web.server import listen
from tests.web.asking import photos, sees, until, upload
from tests.web.bench import Camera

DEFAULTS = {"strictness": 0.5, "roi": None, "ignore": [], "zones": {}, "lines": {}}


@pytest.fixture
def station(start_site):
    @contextmanager
    def start(camera):
        with start_site(camera) as site:
            yield TestClient(create_app(site, None), base_url="http://localhost/api/")

    return start


def test_areas_strictness_and_background_last_over_a_restart(station, tmp_path):
    areas = {
        "ignore": [[0, 0, 50, 40]],
        "zones": {"🏺 no: 1": [1, 2, 30, 40]},
        "lines": {"null": [9, 0, 9, 99]},
    }
    settings = {"strictness": 0.6, "roi": [40, 20, 240, 210], **areas}
    with station(Camera()) as client:
        upload(client, "mug", photos("mug")).raise_for_status()
        client.patch("settings", json={"roi": settings["roi"], **areas}).raise_for_status()
        assert client.patch("settings", json={"strictness": 0.6}).json() == settings
        client.post("background").raise_for_status()
    # Only the saved empty scene can tell that this stranger is not part of the bench.
    with station(Camera("cube")) as client:
        assert until(client, sees("unknown"))["settings"] == settings
    with station(Camera(width=64)) as client:
        until(client, lambda state: state["settings"] == settings | {"roi": None})
    assert load_settings(tmp_path / "gallery" / ".serve.yaml").counting.zones == {"🏺 no: 1": (1, 2, 30, 40)}


def test_a_region_hides_what_is_outside_and_keeps_what_is_inside(client, camera):
    upload(client, "mug", photos("mug")).raise_for_status()
    camera.showing = "cube"
    for roi, seen in (([0, 0, 60, 240], []), ([60, 20, 220, 210], ["unknown"])):
        client.patch("settings", json={"roi": roi}).raise_for_status()
        until(client, sees(*seen))


def test_a_camera_that_has_just_died_gives_no_empty_scene(client, camera, tmp_path):
    camera.unplug()
    assert "No picture" in client.post("background").json()["error"]
    assert not list(tmp_path.glob("gallery/.serve*"))
    assert client.get("health").status_code == 503


def test_the_visits_that_a_dead_camera_ends_are_no_sign_of_life(client, camera):
    camera.showing = "cube"
    until(client, lambda state: state["sightings"])
    camera.unplug()
    state = until(client, lambda state: not state["sightings"][0]["present"])
    assert (state["connected"], client.get("health").status_code) == (False, 503)


def test_a_camera_is_shown_as_dead_as_soon_as_the_station_says_so(client, camera, monkeypatch):
    monkeypatch.setattr("rtrecog.web.monitor.LOST_AFTER", 600)
    camera.unplug()
    until(client, lambda state: not state["connected"])


def test_totals_are_by_name_and_a_visit_outlasts_its_zones_and_lines(client, site, camera):
    upload(client, "mug", photos("mug")).raise_for_status()
    until(client, lambda _: site.station.recognizer.model.names)
    areas = {"zones": {"middle": [140, 0, 40, 240]}, "lines": {"gate": [160, 0, 160, 240]}}
    client.patch("settings", json=areas).raise_for_status()
    camera.showing, camera.x = "mug", 0.25
    until(client, sees("mug"))
    for step in range(21):
        camera.x = 0.25 + step / 40
        camera.pass_seconds(0.2)
    camera.pass_seconds(2)
    assert client.get("totals").json() == {
        "visits": {"mug": 1},
        "zones": {"middle": {"mug": 1}},
        "lines": {"gate": {"forward": {"mug": 1}, "backward": {}}},
    }
    assert client.get("state").json()["sightings"][0]["present"]


def test_bad_requests_get_a_reason_and_change_nothing(client):
    for method, path, body, reason in [
        ("PATCH", "settings", {"strictness": 2}, "strictness"),
        ("PATCH", "settings", {"strictness": None}, "strictness"),
        ("PATCH", "settings", {"roi": [5000, 0, 50, 50]}, "region"),
        ("PATCH", "settings", {"roi": [0, 0, 1]}, "roi"),
        ("PATCH", "settings", {"window": 3}, "window"),
        ("POST", "enrollment", {"name": " "}, "empty"),
        ("PATCH", "settings", {"lines": {"gate": [5, 5, 5, 5]}}, "two different ends"),
        ("PATCH", "settings", {"ignore": [[0, 0, 0, 0]]}, "ignore"),
        ("POST", "enrollment", {}, "name"),
        ("POST", "enrollment", {"box": [900, 0, 50, 50]}, "outside"),
        ("POST", "enrollment/point", {"box": [9, 9, 50, 50]}, "Start one first"),
        ("POST", "unclear/0", {"box": [9, 9, 50, 50]}, "Send them again"),
        ("GET", "jobs/0", None, "try again"),
        ("POST", "objects/remove", {"name": "nothing"}, "nothing"),
        ("POST", "objects/restore", {}, "nothing to restore"),
        ("POST", "sightings/0/teach", {"name": "mug"}, "Show the object again"),
    ]:
        response = client.request(method, path, json=body)
        assert (response.status_code, reason in response.json()["error"]) == (400, True), body
    state = client.get("state").json()
    assert (state["settings"], state["enrollment"]) == (DEFAULTS, None)
    assert cv2.imdecode(np.frombuffer(client.get("picture.jpg").content, np.uint8), 1).shape == (240, 320, 3)


def test_answers_do_not_wait_for_the_clients_acknowledgement():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_manual_lists_exactly_the_routes():
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text(encoding="utf-8")
    routes = {
        (method, "/api" + route.path.replace("{key}", "KEY"))
        for router in ROUTERS
        for route in router.routes
        for method in route.methods
    }
    assert set(re.findall(r"`([A-Z]+) (/api/[\w/.-]+)", manual)) == routes
