import shlex

import pytest

from rtrecog.demo.script import GAP, STAY, marks


@pytest.mark.slow
def test_the_demo_gets_every_visit_right_and_its_next_commands_work(cli, tmp_path):
    first = cli("demo", "--no-window", "--features", "classic")
    assert "vase (not enrolled)  unknown" in first.out
    assert first.out.endswith("5 of 5 right.\n")
    assert [path.name for path in tmp_path.iterdir()] == ["rtrecog-demo"]

    detect, enroll, run = (shlex.split(line)[1:] for line in first.err.splitlines() if "  rtrecog " in line)
    assert cli(*detect, "--json").records[0]["objects"][0]["label"] == "mug"
    cli(*enroll)
    assert "appeared  vase" in cli(*run).out

    def objects():
        return cli("objects", "list", "--json", "--gallery", "rtrecog-demo/gallery").records

    before = objects()
    assert cli("demo", "--no-window").out.endswith("5 of 5 right.\n")
    assert objects() == before


def test_a_folder_of_other_files_is_left_alone(cli, tmp_path):
    (tmp_path / "photo.jpg").write_text("mine")
    assert "--folder" in cli("demo", "--folder", ".", "--features", "classic", fails=True).err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_wrong_missed_or_repeated_name_is_marked_wrong():
    said = [(0, "can"), (1, "cube"), (2, "mug"), (4, "carton"), (4, "carton")]
    period = GAP + STAY
    events = [{"event": "appeared", "frame": visit * period + GAP + 5, "label": name} for visit, name in said]
    enrolled = {"can", "mug", "cube", "carton"}
    assert [mark.right for mark in marks(events, 5 * period, enrolled)] == [True, False, False, False, False]
    assert len(marks(events, 2 * period + GAP, enrolled)) == 2
