"""Asking a site through its API."""

import time

from tests.web.bench import pngs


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
