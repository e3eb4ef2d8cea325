import time
from itertools import count

import numpy as np
import pytest

from rtrecog.enrollment.motor import Turntable
from rtrecog.enrollment.session import Session
from rtrecog.errors import UserError
from rtrecog.settings import Settings, TurntableSettings
from rtrecog.sources.frame import Frame
from tests.enrollment.filming import FPS, empty, network, standing

pytest.importorskip("termios", reason="needs a pseudo-terminal")
from tests.enrollment.board import BANNERS, Board


def connected(board, firmware, **settings):
    return Turntable(TurntableSettings(port=board.port, firmware=firmware, speed=900, **settings))


@pytest.mark.parametrize("firmware", BANNERS)
def test_each_turn_returns_only_when_the_platter_has_stopped(firmware):
    with Board(firmware) as board, connected(board, firmware, units_per_degree=0.5) as table:
        for position in 5, 10, 15:
            table.turn(10)
            assert board.position == position
    assert "G1 X5.0000 F27000.00" in board.received
    assert ("M211 S0" in board.received) == (firmware == "marlin")


def test_marlin_without_software_endstops_turns():
    with Board("marlin", endstops=False) as board, connected(board, "marlin") as table:
        table.turn(10)
        assert board.position == 10


def test_a_board_with_no_banner_that_stays_busy_past_the_timeout():
    with Board("marlin", banner=False, busy=18) as board, connected(board, "marlin", timeout=1.5) as table:
        table.turn(10)
        assert board.position == 10


@pytest.mark.parametrize(
    ("firmware", "reply", "complaint"),
    [
        ("grbl", "error:9\r\n", "answered 'error:9'"),
        ("grbl", "ALARM:1\r\n", "answered 'ALARM:1'"),
        ("grbl", BANNERS["grbl"], "reset in mid-turn"),
        ("grbl", "", "did not answer"),
        ("grbl", None, "disconnected"),
        ("marlin", "Error:Printer halted. kill() called!\n", "Printer halted"),
        ("marlin", BANNERS["marlin"], "reset in mid-turn"),
        ("marlin", "", "did not answer"),
    ],
)
def test_a_fault_in_mid_turn_is_named(firmware, reply, complaint):
    patience = 1.5 if reply == "" else 10
    with Board(firmware, {2: reply}) as board, connected(board, firmware, timeout=patience) as table:
        table.turn(10)
        with pytest.raises(UserError, match=complaint):
            table.turn(10)


def test_a_missing_port_is_named(tmp_path):
    with pytest.raises(UserError, match=r"Cannot open .*nothing"):
        Turntable(TurntableSettings(port=str(tmp_path / "nothing")))


def film(session, board):
    """A camera that lags two frames behind the platter."""
    positions = [0, 0]
    for number in count():
        positions.append(round(board.position))
        image = empty()[0] if number < 32 else standing("cube", positions[-3])
        if session.feed(Frame(image, number, number / FPS)).done:
            return
        time.sleep(0.002)


def test_each_view_is_taken_at_rest_at_its_angle():
    with Board("grbl") as board, connected(board, "grbl") as table:
        session = Session(Settings(enrollment={"views": 6}), network(), table.turn)
        film(session, board)
    views = session.finish().views
    assert [view.angle for view in views] == [0, 60, 120, 180, 240, 300]
    for view in views:
        row = view.image[len(view.image) // 2].tobytes()
        assert row in np.ascontiguousarray(standing("cube", round(view.angle))).tobytes()


def test_an_alarm_stops_the_capture_and_leaves_the_views_so_far():
    with Board("grbl", {3: "ALARM:1\r\n"}) as board, connected(board, "grbl") as table:
        session = Session(Settings(enrollment={"views": 6}), network(), table.turn)
        with pytest.raises(UserError, match="ALARM"):
            film(session, board)
    assert [view.angle for view in session.finish().views] == [0, 60, 120]
