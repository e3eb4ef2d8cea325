import pytest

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
