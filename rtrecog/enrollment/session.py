"""A guided capture. It is fed frame by frame and owns neither camera nor window.

Feed a `Session` until its guidance is `done`, or the user has had enough, and then call `finish`.
`display.draw_guidance` draws what it says.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.enrollment.checking import CannotTell
from rtrecog.enrollment.guidance import ALIKE, FINDINGS, TIME_UP, Guidance, curves
from rtrecog.enrollment.stages import Following, Standing, Status, Watcher
from rtrecog.enrollment.stepping import SteppedTake, Turn
from rtrecog.features.describer import Describer
from rtrecog.outlining.following import clicked_on, pointed_at
from rtrecog.outlining.masks import box_within, fitted, region
from rtrecog.outlining.scene import LONGEST_SIDE, Scene
from rtrecog.settings import Settings
from rtrecog.settings.loading import changed
from rtrecog.sources.frame import Frame
from rtrecog.views import Capture

STEADY_LIGHT, LONGEST_SETTLING, LEARNING = 0.6, 4.0, 2.0  # seconds
LEARNING_FRAMES = 12
CLICK = 8  # pixels; a smaller box is a click
LASTING = 0.3  # of the capture's frames

SETTLING = Guidance("settling", "Keep the object out of view while the exposure settles, or point at it.")
LEARNING_BENCH = Guidance("learning", "Learning the empty scene: keep out of view.")
LEARNING_ANY = Guidance("learning", "Learning the scene. If you will hold the object up, stay in view.")
POINT = (
    "Keep it out of view at first and show it when asked, or point at it: with the mouse, or --box X,Y,W,H."
)


class Session:
    def __init__(self, settings: Settings, describer: Describer, turn: Turn | None = None) -> None:
        """`turn` drives a motorised turntable. Without one, `settings.enrollment.mode` picks the way."""
        self._settings = changed(settings, {"enrollment": {"mode": "steps"}}) if turn else settings
        self._describer, self._turn = describer, turn
        self._size: tuple[int, ...] | None = None
        self.restart()

    def restart(self) -> None:
        """Drop the views, and learn the scene again."""
        self._light: list[tuple[float, float]] = []
        self._before: list[tuple[float, Image]] = []
        self._watcher: Watcher | None = None
        self._pointed: Following | None = None
        self._pointing: Box | None = None
        self._timed: tuple[object, float] | None = None  # what is being captured, and since when
        self._last = SETTLING
        self._warnings = Counter[str | None]()

    @property
    def findings(self) -> list[str]:
        """What was wrong with the capture as a whole."""
        least = LASTING * self._warnings.total()
        lasting = [finding for warning, finding in FINDINGS.items() if self._warnings[warning] > least]
        return lasting + ([self._last.warning] if self._last.done and self._last.warning else [])

    @property
    def seconds_per_turn(self) -> float | None:
        """Known once a free-running turntable has been seen to go all the way round."""
        take = self._subject.take if self._subject else None
        return None if take is None or isinstance(take, SteppedTake) else take.meter.period

    def point(self, box: Box) -> None:
        """Start again, on the thing at this place in the next frame. A tiny box stands for a click."""
        self.restart()
        self._pointing = box

    def advance(self) -> None:
        """The space bar: a step has been made by hand, or the object is being held up now."""
        if self._subject and isinstance(self._subject.take, SteppedTake):
            self._subject.take.advance()
        elif self._watcher:
            self._watcher.told = True

    def feed(self, frame: Frame) -> Guidance:
        if self._last.done:
            return self._last
        area = region(self._settings.recognition.roi, Box.of(frame.image))
        image = self._own_copy(frame.image[area.slices])
        if self._pointing:
            self._follow(image, self._pointing, area)
        if watching := self._pointed or self._watcher:
            if status := watching.see(image, frame.time):
                self._last = _guidance(self._ended(status, frame.time), area)
            else:
                self.restart()
        elif self._before or self._has_settled(image, frame.time):
            self._learn(image, frame.time)
        return self._last

    def sketches(self) -> dict[float, Callable[[], Capture]]:
        """For each frame that is kept so far, by its time, a way for any thread to outline it on its own."""
        subject = self._subject
        return {shot.time: partial(subject.sketch, shot) for shot in subject.take.shots()} if subject else {}

    def finish(self) -> Capture:
        """The views so far, whether or not the capture is done."""
        try:
            capture = self._subject.finish() if self._subject else Capture([])
        except CannotTell as error:
            raise CannotTell(error.cause, POINT) from None
        if not capture.views:
            raise CannotTell("no object was seen", POINT)
        return capture

    @property
    def _subject(self) -> Standing | Following | None:
        return self._pointed or (self._watcher.subject if self._watcher else None)

    def _own_copy(self, image: Image) -> Image:
        """At the first frame's size, which a camera may not keep when it reconnects."""
        image = fitted(image, LONGEST_SIDE)
        self._size = self._size or image.shape[1::-1]
        return cv2.resize(image, self._size)

    def _follow(self, image: Image, box: Box, area: Box) -> None:
        self._pointing, click = None, min(box[2:]) < CLICK
        box = box_within(Box.around(box.centre, CLICK, CLICK) if click else box, area)
        box = box.shifted(-area.x, -area.y).scaled(image.shape[1] / area.width)
        seed = pointed_at(
            image, clicked_on(image, box.centre, self._describer) if click else box, self._describer
        )
        self._pointed = Following(seed, self._describer, self._settings, self._turn, [])

    def _has_settled(self, image: Image, time: float) -> bool:
        self._light.append((time, float(image[::8, ::8].mean())))
        lately = [level for when, level in self._light if when >= time - STEADY_LIGHT]
        steady = np.ptp(lately) < 0.02 * lately[-1] + 0.5
        return time - self._light[0][0] >= (STEADY_LIGHT if steady else LONGEST_SETTLING)

    def _learn(self, image: Image, time: float) -> None:
        if not self._before or time - self._before[-1][0] >= LEARNING / LEARNING_FRAMES:
            self._before.append((time, image))
        self._last = LEARNING_ANY if self._settings.enrollment.mode in ("auto", "hand") else LEARNING_BENCH
        if time - self._before[0][0] >= LEARNING:
            scene = Scene([image for _, image in self._before], self._describer)
            self._watcher = Watcher(scene, self._settings, self._turn, time)

    def _ended(self, status: Status, time: float) -> Status:
        if self._timed is None or self._timed[0] is not self._subject:
            self._timed, self._warnings = (self._subject, time), Counter()
        self._warnings[status.warning] += 1
        guessing = self._watcher and self._watcher.is_guessing
        stepping = self._settings.enrollment.mode == "steps" and self._subject and status.mask.any()
        if status.coverage >= 1:
            return status._replace(stage="done", text="Done.", warning=None)
        if not guessing and status.sameness >= 1:
            return status._replace(stage="done", text="Done.", warning=ALIKE, coverage=1.0)
        if time - self._timed[1] > self._settings.enrollment.time_limit and not stepping:
            if guessing:  # it was never turned, so it was not being shown
                self._watcher = None
            return status._replace(
                stage="done", text="The time is up.", warning=TIME_UP if self._subject else None
            )
        return status if guessing else status._replace(coverage=max(status.coverage, status.sameness))


def _guidance(status: Status, area: Box) -> Guidance:
    guide = status.guide and status.guide.scaled(area.width / status.mask.shape[1]).shifted(area.x, area.y)
    outline, coverage = curves(status.mask, area), min(status.coverage, 1.0)
    return Guidance(status.stage, status.text, status.warning, outline, guide, coverage, status.kept)
