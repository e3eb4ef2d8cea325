import io
import re
import socket
import time
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
from starlette.testclient import TestClient

from rtrecog.demo.render import Pose
from rtrecog.settings.loading import load_settings
from rtrecog.station.lesson import Lesson
from rtrecog.web.api import ROUTERS, create_app
from rtrecog.web.server import listen
from tests.enrollment.filming import BENCH
from tests.web.bench import Camera, hidden_mug, png, pngs

DEFAULTS = {"strictness": 0.5, "roi": None, "ignore": [], "zones": {}, "lines": {}}


@pytest.fixture
def station(start_site):
    @contextmanager
    def start(camera):
        with start_site(camera) as site:
            yield TestClient(create_app(site, None), base_url="http://localhost/api/")

    return start


@pytest.fixture
def client(site):
    return TestClient(create_app(site, None), base_url="http://localhost/api/")


def until(client, condition):
    deadline = time.monotonic() + 60
    while not condition(state := client.get("state").json()):
        assert time.monotonic() < deadline, state
        time.sleep(0.03)
    return state


def sees(*expected):
    return lambda state: [seen["label"] or seen["state"] for seen in state["objects"]] == list(expected)


def photos(shape):
    return [("files", ("../photo.PNG", picture)) for picture in pngs(shape)]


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


def test_a_frame_is_not_shown_before_its_outline_is_known(client, site, monkeypatch):
    shown_early = []
    monkeypatch.setattr(Lesson, "feed", lambda _, frame: shown_early.append(site.monitor.latest[0] is frame))
    client.post("enrollment", json={"name": "mug"}).raise_for_status()
    until(client, lambda _: shown_early)
    assert not any(shown_early)


def test_a_webcam_is_shown_as_in_a_mirror_also_during_a_capture(client, camera):
    def lit_side():
        picture = cv2.imdecode(np.frombuffer(client.get("picture.jpg").content, np.uint8), 0)
        return "left" if picture[:, :20].mean() > picture[:, -20:].mean() else "right"

    assert lit_side() == "left"
    camera.mirrored = True
    assert lit_side() == "right"
    client.post("enrollment", json={"name": "mug"}).raise_for_status()
    assert lit_side() == "right"


def test_undo_and_a_sightings_buttons_follow_a_rename(client, site, camera):
    first = upload(client, "mug", photos("mug")[:6]).json()
    upload(client, "mug", photos("mug")[6:])
    until(client, lambda _: site.station.recognizer.model.names)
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


def test_an_id_follows_a_rename_also_in_a_gallery_of_the_first_format(client, site):
    upload(client, "mug", photos("mug")[:3]).raise_for_status()
    (site.gallery.folder.home_of("mug").folder / "object.json").unlink()
    as_shown = {"name": "mug", "id": client.get("objects").json()[0]["id"]}
    client.post("objects/rename", json=as_shown | {"new_name": "cup"}).raise_for_status()
    client.post("objects/remove", json=as_shown).raise_for_status()
    assert gallery(client) == {}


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
        "keys": [client.get("objects").json()[0]["captures"][0]["key"]],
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
    until(client, lambda state: not sees(name)(state))
    assert gallery(client) == {}
    assert client.post("objects/restore", json={}).json() == {"name": name}
    until(client, sees(name))


def test_a_stranger_that_has_left_can_still_be_taught(client, site, camera):
    upload(client, "mug", photos("mug")).raise_for_status()
    until(client, lambda _: site.station.recognizer.model.names)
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


def test_files_that_cannot_be_used_are_named(client, mug_clip):
    notes = ("files", ("notes.txt", b"not a picture"))
    assert upload(client, "mug", [notes]).json()["error"].startswith("notes.txt ")
    answer = upload(client, "mug", [notes, ("files", ("turn.mp4", mug_clip.read_bytes()))]).json()
    assert answer["views"] > 12
    assert [note.split()[0] for note in answer["notes"]] == ["notes.txt"]
    assert (
        "already" in upload(client, "mug", [("files", ("again.mp4", mug_clip.read_bytes()))]).json()["error"]
    )


def test_jobs_wait_their_turn_and_keep_their_answers(client, site):
    def start(name):
        headers = {"Prefer": "respond-async"}
        return client.post("objects/upload", data={"name": name}, files=photos(name), headers=headers)

    with site.gallery.changing():
        started = start("mug"), start("can")
        state = until(client, lambda state: state["jobs"][0]["step"] != "Waiting")
        assert [response.status_code for response in started] == [202, 202]
        assert state["training"] and (state["jobs"][1]["name"], state["jobs"][1]["step"]) == (
            "can",
            "Waiting",
        )
        assert client.get(f"jobs/{started[0].json()['key']}").json()["answer"] is None
    until(client, lambda state: not state["jobs"])
    assert [client.get(f"jobs/{job.json()['key']}").json()["answer"]["views"] for job in started] == [12, 12]


def test_what_a_job_logs_is_in_its_notes(client, site):
    upload(client, "mug", photos("mug"))
    (site.gallery.folder.captures("mug")[0].folder / "holiday.jpg").touch()
    (note,) = upload(client, "can", photos("can")).json()["notes"]
    assert "not learnt" in note and "holiday.jpg" in note


def test_an_undo_never_takes_a_capture_that_has_since_got_its_number(client):
    first = upload(client, "mug", photos("mug")[:5]).json()
    client.post("objects/remove", json={"name": "mug"}).raise_for_status()
    upload(client, "mug", photos("mug")[5:])
    client.post("objects/restore", json={}).raise_for_status()
    undo = {"name": "mug", "id": first["id"], "capture": first["captures"][0], "key": first["keys"][0]}
    assert "moved" in client.post("objects/remove", json=undo).json()["error"]
    assert gallery(client) == {"mug": 12}


def zipped(files):
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, contents in files:
            archive.writestr(path, contents)
    return packed.getvalue()


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_tree_teaches_an_object_a_folder_and_no_path_leads_out(client, as_zip, tmp_path):
    files = [
        (f"set/{name}/{n}.png", data) for name in ("mug", "can") for n, data in enumerate(pngs(name)[:4])
    ]
    files += [("set/can/notes.txt", b"words"), (f"set/{'../' * 12}{tmp_path}/out.png", pngs("cube")[0])]
    sent = [("files", ("set.zip", zipped(files)))] if as_zip else [("files", file) for file in files]
    answer = client.post("objects/import", data={"name": "left over"}, files=sent).json()
    assert gallery(client) == {"can": 4, "mug": 4} == {o["name"]: o["views"] for o in answer["objects"]}
    assert [note.split()[0] for note in answer["notes"]] == ["set/can/notes.txt"]
    assert not (tmp_path / "out.png").exists()


def test_a_folder_without_folders_is_one_object(client):
    def send(shape, **name):
        files = [("files", (f"{shape}s/{n}.png", data)) for n, data in enumerate(pngs(shape)[:3])]
        client.post("objects/import", data=name, files=files).raise_for_status()

    send("mug")
    send("can", name="cola")
    assert gallery(client) == {"mugs": 3, "cola": 3}
    refused = client.post("objects/import", files={"files": ("set.zip", b"words")}).json()
    assert refused["error"].startswith("set.zip is not a zip")


def test_files_that_need_pointing_at_are_held_and_the_rest_are_learnt(client, tmp_path):
    clip, box = hidden_mug(tmp_path)
    answer = upload(client, "mug", [*photos("mug")[:3], ("files", ("desk.mp4", clip.read_bytes()))]).json()
    ((note,), (question,)) = answer["notes"], answer["unclear"]
    assert answer["views"] == 3 and "desk.mp4" in note and "--box" not in note
    assert client.get(path := f"unclear/{question['key']}").json()["width"] == 320
    assert "outside" in client.post(path, json={"box": [900, 0, 9, 9]}).json()["error"]
    client.post("objects/rename", json={"name": "mug", "new_name": "cup"})
    assert client.post(path, json={"box": [*map(round, box.centre), 0, 0]}).json()["name"] == "cup"
    assert list(gallery(client)) == ["cup"] and gallery(client)["cup"] > 3


def test_of_photos_that_need_pointing_at_the_first_that_can_be_read_is_shown(client):
    photo = png(BENCH.frame(Pose("mug", x=0.2, size=0.3), Pose("mug", x=0.8, size=0.3)))
    sent = [("files", ("cut.png", photo[:99])), ("files", ("two.png", photo))]
    refused = upload(client, "mug", sent)
    (question,) = refused.json()["unclear"]
    assert (refused.status_code, question["file"], gallery(client)) == (400, "two.png", {})
    assert client.get(f"unclear/{question['key']}").json()["preview"].startswith("data:image/jpeg")


def test_a_photo_is_tried_and_not_learnt(client, camera):
    upload(client, "mug", photos("mug"))
    camera.showing = "mug"
    until(client, sees("mug"))
    answer = client.post("detect", files={"file": ("desk.png", png(camera.picture()))}).json()
    assert [seen["label"] for seen in answer["objects"]] == ["mug"] and gallery(client) == {"mug": 12}
    assert "notes.txt" in client.post("detect", files={"file": ("notes.txt", b"words")}).json()["error"]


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
