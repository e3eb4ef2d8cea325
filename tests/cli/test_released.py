"""What the first release stored opens, whole."""

import shutil

import pytest

from rtrecog.storage.archive import read_manifest

NAMES = ["can", "carton", "cube", "mug"]


def arrivals(cli, *words):
    return [
        event["label"]
        for event in cli("run", *words, "--events", "-").records
        if event["event"] == "appeared"
    ]


def test_a_model_that_stands_alone_still_names_its_objects_and_is_not_changed(cli, released):
    before = shutil.copy(released / "gallery" / "references.npz", released / "alone.npz").read_bytes()
    model = "--model", released / "alone.npz"
    assert arrivals(cli, released / "replay.mp4", *model) == ["can", "mug", None, "cube", "carton"]
    assert cli("classify", released / "photo.jpg", *model, "--json").records[0]["label"] == "mug"
    assert cli("detect", released / "photo.jpg", *model, "--json").records[0]["objects"][0]["label"] == "mug"
    assert (released / "alone.npz").read_bytes() == before


@pytest.mark.slow
def test_with_its_gallery_a_model_is_rebuilt_and_the_gallery_takes_changes(cli, released):
    here = "--gallery", released / "gallery"
    assert cli("classify", released / "photo.jpg", *here, "--json").records[0]["label"] == "mug"
    version, manifest = read_manifest(released / "gallery" / "references.npz")
    assert (version, manifest["names"]) == (2, NAMES)
    cli("objects", "remove", "mug", "--view", 3, *here, "--no-train")
    cli("objects", "rename", "mug", "cup", *here, "--no-train")
    cli("objects", "restore", *here)
    listed = {record["name"]: record["views"] for record in cli("objects", "list", "--json", *here).records}
    assert listed == dict.fromkeys(["can", "carton", "cube", "cup"], 36)
