"""Uploads, and the jobs that learn them."""

import io
from zipfile import ZipFile

import pytest

from rtrecog.demo.render import Pose
from tests.enrollment.filming import BENCH
from tests.web.asking import gallery, photos, sees, until, upload
from tests.web.bench import hidden_mug, png, pngs


def test_files_that_cannot_be_used_are_named(client, mug_clip):
    notes = ("files", ("notes.txt", b"not a picture"))
    assert upload(client, "mug", [notes]).json()["error"].startswith("notes.txt ")
    answer = upload(client, "mug", [notes, ("files", ("turn.mp4", mug_clip.read_bytes()))]).json()
    assert answer["views"] > 12
    assert [note.split()[0] for note in answer["notes"]] == ["notes.txt"]
    assert (
        "already" in upload(client, "mug", [("files", ("again.mp4", mug_clip.read_bytes()))]).json()["error"]
    )


@pytest.mark.slow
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


def test_an_uploaded_playlist_opens_no_file_of_the_servers(client, mug_clip, monkeypatch):
    monkeypatch.chdir(mug_clip.parent)
    playlist = f"ffconcat version 1.0\nfile {mug_clip.name}\n".encode()
    assert upload(client, "mug", [("files", ("list.mp4", playlist))]).status_code == 400
