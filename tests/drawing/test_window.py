from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest

from rtrecog.drawing import window
from rtrecog.drawing.window import Window, display_available
from rtrecog.errors import UserError


def test_without_a_display_the_remedy_is_named():
    with pytest.raises(UserError, match="--no-window"):
        Window()


@pytest.mark.rig
def test_a_display_counts_only_if_its_server_answers(display, monkeypatch, tmp_path):
    assert display_available()
    monkeypatch.setenv("DISPLAY", f"unix:{tmp_path}/gone")
    assert not display_available()


def test_a_headless_opencv_is_named_and_not_the_display(monkeypatch):
    monkeypatch.setattr(cv2, "currentUIFramework", lambda: "")
    with pytest.raises(UserError, match="opencv-python-headless"):
        Window()


@pytest.mark.parametrize(("framework", "closed"), [("COCOA", False), ("QT", True)])
def test_a_window_out_of_sight_is_only_minimised_on_macos(monkeypatch, framework, closed):
    answers = {"currentUIFramework.return_value": framework, "getWindowProperty.return_value": 0}
    monkeypatch.setattr(window, "cv2", MagicMock(**answers, **{"waitKeyEx.return_value": -1}))
    monkeypatch.setattr(window, "_x_server_answers", lambda: True)
    assert (Window().show(np.zeros((9, 9, 3), np.uint8)) == "escape") == closed
