import re
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Thread

import cv2
import numpy as np
import pytest
from starlette.testclient import TestClient

from rtrecog.cli.options import settings_from
from rtrecog.demo.render import Bench, Pose, views_of
from rtrecog.sinks.sink import Stop
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import Source
from rtrecog.storage.locations import locate
from rtrecog.web.api import api, create_app
from rtrecog.web.site import open_site


class Camera(Source):
    """Shows whatever the test puts on the bench, turning, faster than real time."""

    name, live = "bench", True

    def __init__(self, showing=None, width=320):
        self.showing, self.bench = showing, Bench(width, 240)

    def poll(self, patience):
        for number in count():
            time.sleep(0.01)
            poses = [Pose(self.showing, 9 * number)] if self.showing else []
            yield Frame(self.bench.frame(*poses), number, number / 10)

    def close(self):
        pass


@pytest.fixture
def station(tmp_path, monkeypatch):
    @contextmanager
    def start(camera):
        monkeypatch.setattr("rtrecog.station.opening.open_source", lambda *_: camera)
        stop = Stop()
        with open_site("bench", locate(tmp_path / "gallery"), settings_from(None, "classic"), stop) as site:
            client = TestClient(create_app(site, None), base_url="http://localhost/api/")
            assert client.get("health").status_code == 503
            loop = Thread(target=site.run)
            loop.start()
            try:
                until(client, lambda state: state["connected"])
                yield client
            finally:
                stop.request()
                loop.join()

    return start


@pytest.fixture
def camera():
    return Camera()


@pytest.fixture
def client(station, camera):
    with station(camera) as client:
        yield client


def until(client, condition):
    deadline = time.monotonic() + 60
    while not condition(state := client.get("state").json()):
        assert time.monotonic() < deadline, state
        time.sleep(0.03)
    return state


def sees(*expected):
    return lambda state: [seen["label"] or seen["state"] for seen in state["objects"]] == list(expected)


def photos(shape):
    """PNGs whose alpha is the mask."""
    pictures = (cv2.imencode(".png", np.dstack([view.image, view.mask]))[1] for view in views_of(shape))
    return [("files", ("../photo.PNG", picture.tobytes())) for picture in pictures]


def upload(client, name, files):
    return client.post("objects/upload", data={"name": name}, files=files)


def gallery(client):
    return {entry["name"]: entry["views"] for entry in client.get("objects").json()}


def test_a_guided_capture_is_recognised_with_no_restart(client, camera):
    assert client.get("health").json() == {"status": "ok"}
    client.post("enrollment", json={"name": " mug "}).raise_for_status()
    assert "being captured" in client.post("enrollment", json={"name": "can"}).json()["error"]
    until(client, lambda state: state["enrollment"]["stage"] == "waiting")
    assert "no object was seen" in client.post("enrollment/keep").json()["error"]

    camera.showing = "mug"
    lesson = until(client, lambda state: state["enrollment"]["stage"] == "done")["enrollment"]
    assert lesson["coverage"] == 1
    assert client.get(f"enrollment/views/{lesson['views'][0]}.jpg").headers["content-type"] == "image/jpeg"
    kept = client.post("enrollment/keep").json()
    assert gallery(client) == {"mug": kept["views"]}
    assert until(client, sees("mug"))["enrollment"] is None


def test_a_webcam_is_shown_as_in_a_mirror_also_during_a_capture(client, camera):
    def lit_side():
        picture = cv2.imdecode(np.frombuffer(client.get("picture.jpg").content, np.uint8), 0)
        return "left" if picture[:, :20].mean() > picture[:, -20:].mean() else "right"

    assert lit_side() == "left"
    camera.mirrored = True
    assert lit_side() == "right"
    client.post("enrollment", json={"name": "mug"}).raise_for_status()
    assert lit_side() == "right"


def test_undo_and_a_sightings_buttons_follow_a_rename(client, camera):
    first = upload(client, "mug", photos("mug")[:6]).json()
    upload(client, "mug", photos("mug")[6:])
    camera.showing = "mug"
    (sighting,) = until(client, lambda state: state["sightings"] and sees("mug")(state))["sightings"]
    removal = client.post("objects/remove", json={"name": "mug", "capture": 2}).json()
    client.post("objects/rename", json={"name": "mug", "new_name": "cup"}).raise_for_status()
    assert client.post("objects/restore", json=removal).json() == {"name": "cup"}
    taught = client.post(
        f"sightings/{sighting['key']}/teach", json={"name": "mug", "id": sighting["nearest_ids"][0]}
    ).json()
    assert (taught["id"], taught["name"], list(gallery(client))) == (first["id"], "cup", ["cup"])
    assert client.get("state").json()["sightings"][-1]["taught"] == "cup"
    client.post("objects/remove", json={"name": "mug", "id": first["id"], "capture": 3}).raise_for_status()
    assert client.get("state").json()["sightings"][-1]["taught"] is None
    assert client.post(f"sightings/{sighting['key']}/not-this").json()["name"] == "(not this)"


def test_a_discarded_capture_leaves_nothing(client):
    client.post("enrollment", json={"name": "mug"}).raise_for_status()
    client.delete("enrollment").raise_for_status()
    assert client.post("enrollment/keep").status_code == 400
    assert gallery(client) == {}


def test_rename_remove_and_undo_reach_the_recogniser(client, camera):
    name = "../<b>Tasse</b> 50% ü"
    answer = upload(client, "mug", photos("mug")).json()
    assert answer == {
        "id": client.get("objects").json()[0]["id"],
        "name": "mug",
        "views": 12,
        "captures": [1],
        "notes": [],
    }
    camera.showing = "mug"
    until(client, sees("mug"))
    client.post("objects/rename", json={"name": "mug", "new_name": name}).raise_for_status()
    until(client, sees(name))
    view = {"name": name, "capture": 1}
    assert client.get("objects/view.jpg", params=view | {"view": 11}).status_code == 200
    assert client.get("objects/view.jpg", params=view | {"view": 12}).status_code == 400
    client.post("objects/remove", json={"name": name}).raise_for_status()
    until(client, sees())
    assert gallery(client) == {}
    assert client.post("objects/restore", json={}).json() == {"name": name}
    until(client, sees(name))


def test_a_stranger_that_has_left_can_still_be_taught(client, camera):
    upload(client, "mug", photos("mug")).raise_for_status()
    camera.showing = "cube"
    until(client, lambda state: state["sightings"])
    camera.showing = None
    visit = until(client, lambda state: not state["sightings"][0]["present"])["sightings"][0]
    assert (visit["label"], visit["nearest"]) == (None, ["mug"])
    assert client.get(f"sightings/{visit['key']}/picture.jpg").status_code == 200

    teach = f"sightings/{visit['key']}/teach"
    client.post(teach, json={"name": "cube"}).raise_for_status()
    assert "already" in client.post(teach, json={"name": "cube"}).json()["error"]
    camera.showing = "cube"
    until(client, sees("cube"))


def test_region_strictness_and_background_last_over_a_restart(station):
    settings = {"strictness": 0.6, "roi": [40, 20, 240, 210]}
    with station(Camera()) as client:
        upload(client, "mug", photos("mug")).raise_for_status()
        client.patch("settings", json={"roi": settings["roi"]}).raise_for_status()
        assert client.patch("settings", json={"strictness": 0.6}).json() == settings
        client.post("background").raise_for_status()
    # Only the saved empty scene can tell that this stranger is not part of the bench.
    with station(Camera("cube")) as client:
        assert until(client, sees("unknown"))["settings"] == settings
    with station(Camera(width=64)) as client:
        until(client, lambda state: state["settings"] == {"strictness": 0.6, "roi": None})


def test_a_region_hides_what_is_outside_and_keeps_what_is_inside(client, camera):
    upload(client, "mug", photos("mug")).raise_for_status()
    camera.showing = "cube"
    for roi, seen in (([0, 0, 60, 240], []), ([60, 20, 220, 210], ["unknown"])):
        client.patch("settings", json={"roi": roi}).raise_for_status()
        until(client, sees(*seen))


def test_files_that_cannot_be_used_are_named(client, mug_clip):
    notes = ("files", ("notes.txt", b"not a picture"))
    assert upload(client, "mug", [notes]).json()["error"].startswith("notes.txt ")
    answer = upload(client, "mug", [notes, ("files", ("turn.mp4", mug_clip.read_bytes()))]).json()
    assert answer["views"] > 12
    assert [note.split()[0] for note in answer["notes"]] == ["notes.txt"]
    assert (
        "already" in upload(client, "mug", [("files", ("again.mp4", mug_clip.read_bytes()))]).json()["error"]
    )


def test_an_uploaded_playlist_opens_no_file_of_the_servers(client, mug_clip, monkeypatch):
    monkeypatch.chdir(mug_clip.parent)
    playlist = f"ffconcat version 1.0\nfile {mug_clip.name}\n".encode()
    assert upload(client, "mug", [("files", ("list.mp4", playlist))]).status_code == 400


def test_bad_requests_get_a_reason_and_change_nothing(client):
    for method, path, body, reason in [
        ("PATCH", "settings", {"strictness": 2}, "strictness"),
        ("PATCH", "settings", {"strictness": None}, "strictness"),
        ("PATCH", "settings", {"roi": [5000, 0, 50, 50]}, "region"),
        ("PATCH", "settings", {"roi": [0, 0, 1]}, "roi"),
        ("PATCH", "settings", {"window": 3}, "window"),
        ("POST", "enrollment", {"name": " "}, "empty"),
        ("POST", "enrollment", {}, "name"),
        ("POST", "objects/remove", {"name": "nothing"}, "nothing"),
        ("POST", "objects/restore", {}, "nothing to restore"),
        ("POST", "sightings/0/teach", {"name": "mug"}, "Show the object again"),
    ]:
        response = client.request(method, path, json=body)
        assert (response.status_code, reason in response.json()["error"]) == (400, True), body
    state = client.get("state").json()
    assert (state["settings"], state["enrollment"]) == ({"strictness": 0.5, "roi": None}, None)
    assert cv2.imdecode(np.frombuffer(client.get("picture.jpg").content, np.uint8), 1).shape == (240, 320, 3)


def test_the_manual_lists_exactly_the_routes():
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text(encoding="utf-8")
    routes = {
        (method, route.path.replace("{key}", "KEY")) for route in api.routes for method in route.methods
    }
    assert set(re.findall(r"^\| `([A-Z]+) (/api/[\w/.-]+)", manual, re.MULTILINE)) == routes
