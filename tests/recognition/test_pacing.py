import numpy as np
import pytest

from rtrecog.recognition.pacing import Pace
from rtrecog.recognition.picture import Picture


def looks(rate, settled, changed_rows):
    """The frames of one second that get a look. Each differs from all the others in that many rows."""
    pace, looked = Pace(), []
    for number in range(rate):
        image = np.zeros((120, 160, 3), np.uint8)
        image[: changed_rows(number)] = 20 + 37 * number % 200
        if pace.is_due(picture := Picture(image, number / rate), settled):
            pace.note_look(picture)
            looked.append(number)
    return looked


@pytest.mark.parametrize("rate", [10, 30, 60])
def test_there_are_about_ten_looks_a_second_at_any_rate(rate):
    assert len(looks(rate, False, lambda _: 10)) == 10


def test_every_other_look_is_left_out_until_more_changes_than_before():
    assert looks(10, True, lambda number: 10 if number < 6 else 40) == [0, 1, 3, 5, 6, 8]


def test_a_still_picture_has_every_other_look_left_out_too():
    assert looks(10, True, lambda _: 0) == [0, 2, 4, 6, 8]


def test_a_slow_camera_has_every_frame_looked_at():
    assert looks(5, True, lambda _: 10) == [0, 1, 2, 3, 4]
