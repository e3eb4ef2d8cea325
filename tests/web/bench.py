"""A camera that a test controls, and files to send."""

import time
from functools import cache
from itertools import count

import cv2
import numpy as np

from rtrecog.demo.render import Bench, Pose, views_of, write_clip
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import Source
from rtrecog.views import Capture
from tests.enrollment.filming import BENCH, in_room
from tests.rigs.processes import until


class Camera(Source):
    """Shows whatever the test puts on the bench, turning, faster than real time."""

    name, live = "bench", True

    def __init__(self, showing=None, width=320):
        self.showing, self.x, self.bench = showing, 0.5, Bench(width, 240)
        self.degrees_a_frame = 9
        self._number, self._plugged, self._idle = 0, True, False

    def picture(self):
        name, angle = self.showing, self.degrees_a_frame * self._number
        return self.bench.frame(Pose(name, angle, self.x)) if name else self.bench.frame()

    def poll(self, patience):
        for self._number in count():
            time.sleep(0.02)
            self._idle = not self._plugged
            yield None if self._idle else Frame(self.picture(), self._number, self._number / 10)

    def pass_seconds(self, seconds):
        """Of the frames' time."""
        end = self._number + 10 * seconds
        until(lambda: self._number > end)

    def unplug(self):
        self._plugged = False
        until(lambda: self._idle)

    def close(self):
        pass


def png(image):
    return cv2.imencode(".png", image)[1].tobytes()


@cache
def pngs(shape):
    """Their alpha is the mask."""
    return [png(np.dstack([view.image, view.mask])) for view in views_of(shape)]


def teach(site, *shapes):
    with site.gallery.changing():
        for shape in shapes:
            site.gallery.keep(shape, Capture(list(views_of(shape))))


def hidden_mug(folder):
    """A clip in which nothing moves, and the place of the mug among its clutter."""
    pose = Pose("mug", x=0.2, size=0.4)
    return write_clip(folder / "desk.mp4", [in_room(pose, seed=2)] * 8), BENCH.box(pose)
