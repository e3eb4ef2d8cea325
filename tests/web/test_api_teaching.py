"""Teaching from the camera, and changing the gallery."""

import cv2
import numpy as np
import pytest

from rtrecog.station.lesson import Lesson
from tests.web.asking import gallery, photos, sees, until, upload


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


@pytest.mark.slow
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
