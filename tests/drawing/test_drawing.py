import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from rtrecog.boxes import Box
from rtrecog.drawing.dashboard import dashboard, preview_scale
from rtrecog.drawing.overlay import annotate
from rtrecog.drawing.pen import AMBER, GREEN, VIOLET, Pen, blank
from rtrecog.errors import UserError
from rtrecog.results import FrameResult
from tests.station.scripted import BOX, picture, sighting, status


def seeing(*objects, searching=False):
    return FrameResult(0, 0.0, objects, searching=searching)


def written(pen, text):
    pen.write(canvas := blank(200, 40), text, (5, 30), 20)
    return canvas


def test_the_box_is_drawn_in_its_states_colour_on_a_copy():
    image = picture(90)
    for state, colour in ("known", GREEN), ("unknown", AMBER):
        assert tuple(annotate(image, seeing(sighting(state=state)), Pen())[120, BOX.x]) == colour
    assert (image == 90).all()


def test_a_mirror_moves_the_box_with_its_object():
    image = picture(90)
    image[BOX.slices] = 200
    mirrored = annotate(image, seeing(sighting()), Pen(), mirrored=True)
    assert tuple(mirrored[120, 320 - 1 - BOX.x]) == GREEN
    assert mirrored[120, 320 - 90, 0] == 200 and mirrored[120, BOX.x, 0] == 90


def test_only_a_fruitless_search_gets_a_banner():
    assert (annotate(picture(90), seeing(), Pen()) == 90).all()
    assert (annotate(picture(90), seeing(searching=True), Pen())[200:] != 90).any()
    assert (annotate(picture(90), seeing(sighting(), searching=True), Pen())[200:] == 90).all()


def test_a_font_brings_its_scripts():
    greek = Pen(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf")
    assert not np.array_equal(written(greek, "κούπα"), written(Pen(), "κούπα"))
    assert not np.array_equal(written(greek, "κούπα"), written(greek, "ποτός"))


def test_a_file_that_is_no_font_is_refused():
    with pytest.raises(UserError, match="as a font"):
        Pen(Path(__file__))


def test_long_text_is_cut_to_its_room():
    short = Pen().shortened("a very long name " * 20 + os.fsdecode(b"\xff"), 15, 100)
    assert short.startswith("a very") and short.endswith("…") and 70 < Pen().width(short, 15) <= 100


@pytest.mark.parametrize("size", [(3840, 2160), (640, 480), (720, 1280), (15, 15), (4000, 2)])
@pytest.mark.parametrize("objects", [0, 1, 3, 40])
def test_the_window_fits_a_laptop_whatever_it_shows(size, objects):
    image, views = picture(90, size), (picture(250, (64, 64)),) * 25
    result = seeing(
        *(sighting("W" * 99, id=n, views=views, box=Box(-5, -5, n, 9000)) for n in range(objects))
    )
    preview = annotate(image, result, Pen(), preview_scale(image))
    canvas = dashboard(preview, result, Pen(), "30 fps", {"Q": "quit"})
    assert 520 <= canvas.shape[0] <= 700 and 900 <= canvas.shape[1] <= 1366
    assert (canvas[:, -300:] == 250).all(axis=2).any() == (objects in (1, 3))


def test_one_thread_at_a_time_uses_the_font(monkeypatch):
    """The crash that this prevents takes thousands of frames to show, so the overlap itself is watched."""
    busy, overlaps = [], []

    def slow(*_):
        busy.append(None)
        time.sleep(0.002)
        overlaps.append(len(busy) - 1)
        busy.pop()
        return 0, 0, 10, 10

    monkeypatch.setattr("cv2.putText", slow)
    monkeypatch.setattr("cv2.getTextSize", slow)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda pen: pen.banner(blank(99, 99), "mug"), [Pen() for _ in range(8)]))
    assert set(overlaps) == {0}


@pytest.mark.parametrize("mirrored", [False, True])
def test_places_are_drawn_where_they_are_and_the_arrow_points_forward(mirrored):
    places = status(
        ignored=((10, 10, 30, 30),), zones={"z": (50, 20, 60, 200)}, lines={"l": (200, 0, 200, 900)}
    )
    drawn = annotate(picture(90), seeing(), Pen(), mirrored=mirrored, status=places)
    drawn = drawn[:, ::-1] if mirrored else drawn
    assert tuple(drawn[100, 50]) == tuple(drawn[100, 200]) == VIOLET and drawn[14, 25, 0] < 50
    assert (drawn[170:200, 205:230] != 90).any() and (drawn[170:200, 170:195] == 90).all()


def test_totals_are_drawn_and_places_outside_the_picture_are_not():
    outside = {"ignored": ((900, 0, 9, 9),), "zones": {"z": (0, 900, 9, 9)}, "lines": {"l": (900, 0, 900, 9)}}
    assert (annotate(picture(90), seeing(), Pen(), status=status(**outside)) == 90).all()
    many = status(counts={"visits": {f"object {n}": n for n in range(1000)}})
    assert annotate(picture(90), seeing(), Pen(), status=many)[:20].max() > 200
