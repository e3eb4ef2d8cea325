import cv2

from rtrecog.demo.render import Bench, turntable, views_of, write_clip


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
