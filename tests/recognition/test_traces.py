from itertools import product

import numpy as np
import pytest

from rtrecog.boxes import Box
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.traces import Trace

SPECKLES = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)


@pytest.mark.parametrize("corner", [(0, 0), (80, 60), (155, 115)])
def test_a_sliver_of_any_size_can_be_followed(corner):
    """That may be all that is left of a thing between two others."""
    first, later = Picture(SPECKLES, 0), Picture(SPECKLES, 0.1)
    for width, height in product(range(1, 6), repeat=2):
        trace = Trace.of(first, Box(*corner, width, height), np.full((height, width), 255, np.uint8))
        assert trace.holds_in(later) and trace.step_to(later) == (0, 0)
        assert trace.likeness_in(later) == pytest.approx(1)
        assert trace.moved_in(later)[0].outline.box == trace.outline.box
