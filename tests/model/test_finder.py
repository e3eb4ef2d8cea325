import cv2
import numpy as np
import pytest

from rtrecog.demo.render import Bench, Pose
from rtrecog.model import finder
from rtrecog.model.variations import clutter
from rtrecog.recognition.searching import CLOSE_SIDE

BENCH = Bench()
POSES = Pose("cube", 31, 0.8, 0.3, size=0.13), Pose("mug", 200, 0.3, size=0.4)


@pytest.fixture
def cells(describer):
    photo = cv2.resize(clutter(480, np.random.default_rng(5), 40), (640, 480))
    for pose in POSES:
        cv2.copyTo(BENCH.frame(pose), BENCH.mask(pose), photo)
    return describer.cells(photo, CLOSE_SIDE)


def test_the_first_glance_rules_out_most_cells_and_no_lead(model, cells, monkeypatch):
    def leads():
        found = model.finder.leads(cells, model.calibration.least_lead / 2)
        return [(lead.owner, lead.strength, lead.mask.tobytes()) for lead in found]

    def counted(cells, wanted, banks):
        shares.append(wanted.mean())
        return likeness(cells, wanted, banks)

    shares, likeness = [], finder._likeness
    monkeypatch.setattr(finder, "_likeness", counted)
    quick = leads()
    assert shares[-1] < shares[0] / 2
    monkeypatch.setattr(finder, "HOPELESS", -np.inf)
    assert quick == leads()
    assert {model.names[owner] for owner, _, _ in quick} >= {"cube", "mug"}
