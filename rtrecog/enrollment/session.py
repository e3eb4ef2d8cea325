"""A guided capture. It is fed frame by frame and owns neither camera nor window.

Feed a `Session` until its guidance is `done`, or the user has had enough, and then call `finish`.
`display.draw_guidance` draws what it says.
"""

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.enrollment.guidance import Guidance, curves
from rtrecog.enrollment.stages import Watcher
from rtrecog.enrollment.stepping import Turn
from rtrecog.errors import UserError
from rtrecog.outlining.masks import fitted, region
from rtrecog.outlining.scene import LONGEST_SIDE, Scene
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame
from rtrecog.views import Capture

STEADY_LIGHT, LONGEST_SETTLING, LEARNING = 0.6, 4.0, 2.0  # seconds
LEARNING_FRAMES = 12

SETTLING = Guidance("settling", "Keep the object out of view while the exposure settles.")
LEARNING_BENCH = Guidance("learning", "Learning the empty scene: keep out of view.")
LEARNING_ANY = Guidance(
    "learning", "Learning the scene. If you will hold the object up, wave your empty hand now."
)


class Session:
    def __init__(self, settings: Settings, turn: Turn | None = None) -> None:
        """`turn` drives a motorised turntable. Without one, `settings.enrollment.mode` picks the way."""
        self._settings, self._turn = settings, turn
        self._mode = "steps" if turn else settings.enrollment.mode
        self._size: tuple[int, ...] | None = None
        self.restart()

    def restart(self) -> None:
        """Drop the views, and learn the scene again."""
        self._light: list[tuple[float, float]] = []
        self._before: list[tuple[float, Image]] = []
        self._watcher: Watcher | None = None
        self._last = SETTLING

    @property
    def seconds_per_turn(self) -> float | None:
        """Known once a free-running turntable has been seen to go all the way round."""
        return self._watcher.seconds_per_turn if self._watcher else None

    def advance(self) -> None:
        """The space bar: a step has been made by hand, or the object is being held up now."""
        if self._watcher:
            self._watcher.advance()

    def feed(self, frame: Frame) -> Guidance:
        if self._last.done:
            return self._last
        area = region(self._settings.recognition.roi, Box.of(frame.image))
        image = self._own_copy(frame.image[area.slices])
        if self._watcher:
            self._watch(self._watcher, image, frame.time, area)
        elif self._before or self._has_settled(image, frame.time):
            self._learn(image, frame.time)
        return self._last

    def finish(self) -> Capture:
        """The views so far, whether or not the capture is done."""
        capture = self._watcher.finish() if self._watcher else Capture([])
        if not capture.views:
            raise UserError("No object was seen. Keep it out of view at first, and show it when asked.")
        return capture

    def _own_copy(self, image: Image) -> Image:
        """At the first frame's size, which a camera may not keep when it reconnects."""
        image = fitted(image, LONGEST_SIDE)
        self._size = self._size or image.shape[1::-1]
        return cv2.resize(image, self._size)

    def _has_settled(self, image: Image, time: float) -> bool:
        self._light.append((time, float(image[::8, ::8].mean())))
        lately = [level for when, level in self._light if when >= time - STEADY_LIGHT]
        steady = np.ptp(lately) < 0.02 * lately[-1] + 0.5
        return time - self._light[0][0] >= (STEADY_LIGHT if steady else LONGEST_SETTLING)

    def _learn(self, image: Image, time: float) -> None:
        if not self._before or time - self._before[-1][0] >= LEARNING / LEARNING_FRAMES:
            self._before.append((time, image))
        self._last = LEARNING_ANY if self._mode in ("auto", "hand") else LEARNING_BENCH
        if time - self._before[0][0] >= LEARNING:
            scene = Scene([image for _, image in self._before])
            self._watcher = Watcher(scene, self._settings, self._mode, self._turn, time)

    def _watch(self, watcher: Watcher, image: Image, time: float, area: Box) -> None:
        status = watcher.see(image, time)
        if status is None:
            self.restart()
            return
        scale = area.width / status.mask.shape[1]
        guide = watcher.guide and watcher.guide.scaled(scale).shifted(area.x, area.y)
        outline, coverage = curves(status.mask, area), min(status.coverage, 1.0)
        self._last = Guidance(
            status.stage, status.text, status.warning, outline, guide, coverage, status.kept
        )
