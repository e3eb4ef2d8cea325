from pathlib import Path

import cv2
import pytest

from rtrecog import Gallery
from rtrecog.demo.render import Bench, Pose, turntable, views_of, write_clip
from rtrecog.views import Capture


def save(folder, views):
    folder.mkdir(parents=True)
    for index, view in enumerate(views):
        cv2.imwrite(str(folder / f"{index}.png"), view.image)
    return folder


def test_each_photo_folder_or_clip_gets_one_verdict(cli, tmp_path):
    for name in ("mug", "carton"):
        save(tmp_path / "tree" / name, views_of(name))
    cli("import", "tree", "--gallery", "gallery", "--no-train")
    cli("train", "--gallery", "gallery")
    save(tmp_path / "mugs", views_of("mug", 3, start=14))
    save(tmp_path / "vases", views_of("vase", 3))
    write_clip(tmp_path / "clip.mp4", turntable(Bench(), "carton", frames_per_turn=22))
    paths = ["mugs", "vases/0.png", "clip.mp4"]

    verdicts = cli("classify", *paths, "--gallery", "gallery", "--json").records

    assert [(v["path"], v["state"], v["label"]) for v in verdicts] == [
        ("mugs", "known", "mug"),
        ("vases/0.png", "unknown", None),
        ("clip.mp4", "known", "carton"),
    ]
    assert cli("classify", "mugs", "--gallery", "gallery").out.startswith("mugs: mug (")
    partly = cli("classify", "missing.jpg", "mugs", "--gallery", "gallery", fails=True)
    assert "missing.jpg" in partly.err and partly.out.startswith("mugs: mug (")


def test_with_nothing_enrolled_the_remedy_is_named(cli):
    assert "rtrecog enroll" in cli("classify", "photo.jpg", fails=True).err
    assert "rtrecog enroll" in cli("train", fails=True).err


@pytest.mark.slow
def test_detect_classify_and_run_agree_on_a_photo(cli, tmp_path):
    with (gallery := Gallery("gallery")).changing():
        for name in ("mug", "cube"):
            gallery.keep(name, Capture(list(views_of(name))))
    for folder, poses in ("a", [Pose("mug", 31, 0.2, size=0.3), Pose("cube", 31, 0.8, size=0.3)]), ("b", []):
        (tmp_path / folder).mkdir()
        cv2.imwrite(f"{folder}/desk.jpg", Bench().frame(*poses))
    here = "--gallery", "gallery"

    both, bare = cli("detect", "a/desk.jpg", "b", "--json", "--save", "drawn", *here).records

    assert sorted(seen["label"] for seen in both["objects"]) == ["cube", "mug"]
    assert bare == {"path": str(Path("b/desk.jpg")), "objects": []}
    assert sorted(path.name for path in Path("drawn").iterdir()) == ["desk-2.jpg", "desk.jpg"]
    assert cli("run", "a/desk.jpg", "--jsonl", "-", *here).records[0]["objects"] == both["objects"]
    assert [e["event"] for e in cli("run", "a/desk.jpg", "--events", "-", *here).records] == 2 * [
        "appeared"
    ] + 2 * ["left"]
    (verdict,) = cli("classify", "a/desk.jpg", "--json", *here).records
    assert (verdict["label"], verdict["score"]) == (both["objects"][0]["label"], both["objects"][0]["score"])

    cli(
        "not-this",
        "a/desk.jpg",
        "--box",
        ",".join(map(str, Bench().box(Pose("cube", 31, 0.8, size=0.3)))),
        *here,
    )
    assert (
        "cube" not in cli("detect", "a/desk.jpg", *here).out
        and "(not this)" in cli("objects", "list", *here).out
    )
