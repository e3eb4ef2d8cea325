import cv2
import pytest

from rtrecog.demo.render import NAMES, Bench, Pose
from rtrecog.results import Verdict
from tools import measure_accuracy


def test_rates_tell_nearest_named_misnamed_and_strangers_apart():
    said = [
        ("a", "known", "a"),
        ("a", "unknown", "a"),
        ("a", "unknown", "a"),
        ("b", "known", "a"),
        ("b", "known", "a"),
        ("c", "known", "a"),
        ("c", "unknown", "b"),
    ]
    verdicts = [(name, Verdict(state=state, best=best, score=0.5)) for name, state, best in said]
    assert measure_accuracy.rates(verdicts, ["a", "b"]) == ["60.0%", "20.0%", "40.0%", "50.0%"]
    assert measure_accuracy.rates(verdicts[:5], ["a", "b"])[-1] == "–"


@pytest.mark.parametrize(
    ("name", "objects", "enrolled"), [("coil-100", 100, 100), ("eth80", 80, 40), ("grocery", 31, 31)]
)
def test_no_photo_is_both_enrolled_and_asked(shared_data, name, objects, enrolled):
    splits = measure_accuracy.SETS[name][0](shared_data / name)
    assert (len(splits), sum(bool(split.enrolled) for split in splits)) == (objects, enrolled)
    assert all(split.asked and set(split.asked).isdisjoint(split.enrolled) for split in splits)


def test_measures_a_set_from_its_files(tmp_path, capsys):
    bench = Bench(160, 160)
    (tmp_path / "coil-100").mkdir()
    for number, name in enumerate(NAMES[:2], 1):
        for angle in (0, 10, 90, 180, 190, 270):
            photo = bench.frame(Pose(name, angle, size=0.8))
            cv2.imwrite(str(tmp_path / "coil-100" / f"obj{number}__{angle}.png"), photo)
    measure_accuracy.main([str(tmp_path), "coil-100", "--features", "classic"])
    row = capsys.readouterr().out.splitlines()[2]
    assert row.replace("|", "").split()[:5] == ["coil-100", "2", "1", "4", "100.0%"]
    with pytest.raises(SystemExit):
        measure_accuracy.main([str(tmp_path), "eth80"])
    assert "has no set eth80" in capsys.readouterr().err
