"""A guided capture. It is fed frame by frame and owns neither camera nor window.

session = Session(settings)
for frame in source:
    guidance = session.feed(frame)  # show it, for example with `display.draw_guidance`
    if guidance.done:
        break
gallery.add(name, session.finish())
"""

from collections import deque

import cv2
import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.enrollment.guidance import NOT_MOVING, Guidance, Stage, curves, fault_in
from rtrecog.enrollment.scene import GLANCE, LONGEST_SIDE, Scene, outlined_only_in, spread
from rtrecog.enrollment.shapes import fitted, region, rim, share
from rtrecog.enrollment.stepping import SteppedTake, Turn
from rtrecog.enrollment.takes import BenchTake, HandTake, is_standing, may_stand
from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame
from rtrecog.views import Box, Capture

# All in seconds.
STEADY_LIGHT, LONGEST_SETTLING, LEARNING = 0.6, 4.0, 2.0
HAND_GONE, CUT_OFF_STILL, PATIENCE, HOLDING = 0.6, 3.0, 3.0, 15.0

NOVEL = 0.02  # of the middle of the picture, in new colours, when something is held up
GUIDE = 0.8  # of the picture's shorter side
ASK = {
    "auto": "Put the object down in view, or hold it inside the box.",
    "hand": "Hold the object inside the box.",
    "turntable": "Put the object on the turntable.",
    "steps": "Put the object on the turntable.",
}


class Session:
    def __init__(self, settings: Settings, turn: Turn | None = None) -> None:
        """`turn` drives a motorised turntable. `settings.enrollment.mode` picks the way of capturing."""
        self._settings, self._turn = settings, turn
        self._mode = "steps" if turn else settings.enrollment.mode
        self._size: tuple[int, ...] | None = None
        self.restart()

    def restart(self) -> None:
        """Drop the views, and learn the scene again."""
        self._stage: Stage = "settling"
        self._since: float | None = None
        self._light: list[tuple[float, float]] = []
        self._before: list[Image] = []
        self._recent: deque[tuple[float, Mask]] = deque()
        self._hand: HandTake | None = None
        self._bench: BenchTake | SteppedTake | None = None
        self._held = self._contact = self._time = 0.0
        self._told = False
        self._last = Guidance("settling", "Keep the object out of view while the exposure settles.")

    @property
    def seconds_per_turn(self) -> float | None:
        """Known once a free-running turntable has been seen to go all the way round."""
        return self._bench.meter.period if isinstance(self._bench, BenchTake) else None

    def advance(self) -> None:
        """The space bar: a step has been made by hand, or the object is being held up now."""
        if isinstance(self._bench, SteppedTake):
            self._bench.advance()
        self._told = self._stage in ("waiting", "capturing")

    def feed(self, frame: Frame) -> Guidance:
        if self._stage == "done":
            return self._last
        self._area = region(self._settings.recognition.roi, Box.of(frame.image))
        image = self._own_copy(frame.image[self._area.slices])
        self._since = frame.time if self._since is None else self._since
        if self._stage == "settling":
            self._settle(image, frame.time)
        elif self._stage == "learning":
            self._learn(image, frame.time)
        else:
            self._last = self._watch(image, frame.time)
        self._time = frame.time
        return self._last

    def finish(self) -> Capture:
        """The views so far, whether or not the capture is done."""
        take = self._bench or self._hand
        capture = take.finish() if take else Capture([])
        if not capture.views:
            raise UserError("No object was seen. Keep it out of view at first, and show it when asked.")
        return capture

    def _own_copy(self, image: Image) -> Image:
        """At the first frame's size, which a camera may not keep when it reconnects."""
        self._size = self._size or fitted(image, LONGEST_SIDE).shape[1::-1]
        return cv2.resize(fitted(image, LONGEST_SIDE), self._size)

    def _enter(self, stage: Stage, time: float) -> None:
        self._stage, self._since = stage, time

    def _spent(self, time: float) -> float:
        return time - (time if self._since is None else self._since)

    def _settle(self, image: Image, time: float) -> None:
        self._light.append((time, float(image[::8, ::8].mean())))
        lately = [level for when, level in self._light if when >= time - STEADY_LIGHT]
        steady = self._spent(time) >= STEADY_LIGHT and np.ptp(lately) < 0.02 * lately[-1] + 0.5
        if steady or self._spent(time) >= LONGEST_SETTLING:
            self._enter("learning", time)

    def _learn(self, image: Image, time: float) -> None:
        if self._spent(time) >= len(self._before) * LEARNING / 12:
            self._before.append(image)
        text = "Learning the scene without the object. To hold it up later, wave your empty hand now."
        if self._mode in ("turntable", "steps"):
            text = "Learning the empty scene: keep out of view."
        self._last = Guidance("learning", text)
        if self._spent(time) >= LEARNING:
            self._scene = Scene(self._before)
            whole = Box.of(self._scene.empty)
            side = GUIDE * min(whole.width, whole.height)
            self._guide = Box.around(whole.centre, side, side)
            if self._mode in ("auto", "hand"):
                self._hand = HandTake(self._scene, self._settings.enrollment.views, self._guide)
            self._enter("waiting", time)

    def _watch(self, image: Image, time: float) -> Guidance:
        glance = fitted(image, GLANCE)
        mask = np.zeros(glance.shape[:2], np.uint8)
        if may_stand(self._scene, self._mode):
            mask = self._scene.newcomer(glance)
            if self._has_been_put_down(glance, mask, time):
                if outlined_only_in(self._scene.empty, glance, mask):  # it was there all along, and has gone
                    self.restart()
                    return self._last
                self._begin_bench(mask, time)
        if self._bench:
            return self._on_bench(self._bench, image, glance, mask, time)
        if self._hand and (self._told or self._scene.novelty(glance) > NOVEL):
            return self._in_hand(self._hand, image, glance, time)
        return self._ask(mask, time)

    def _has_been_put_down(self, glance: Image, mask: Mask, time: float) -> bool:
        """An object that seemed cut off starts again once it stands clear: that may have been a hand."""
        if self._bench and (not self._contact or isinstance(self._bench, SteppedTake)):
            return False
        if not self._scene.still and self._scene.novelty(glance) < NOVEL / 2:
            mask = np.zeros_like(mask)  # only the platter
        self._recent.append((time, mask))
        while len(self._recent) > 1 and self._recent[1][0] <= time - CUT_OFF_STILL:
            self._recent.popleft()
        clear = [
            not rim(seen).any() and seen.any() for when, seen in self._recent if when >= time - HAND_GONE
        ]
        if all(clear) and time - self._recent[0][0] >= HAND_GONE:
            return True
        long_enough = time - self._recent[0][0] >= CUT_OFF_STILL
        return not self._bench and long_enough and is_standing(spread([seen for _, seen in self._recent], 12))

    def _begin_bench(self, mask: Mask, time: float) -> None:
        views, settle = self._settings.enrollment.views, self._settings.turntable.settle
        stepped = self._mode == "steps"
        self._bench = (
            SteppedTake(self._scene, views, settle, self._turn) if stepped else BenchTake(self._scene, views)
        )
        self._contact = share(rim(mask))
        self._enter("capturing", time)

    def _ask(self, mask: Mask, time: float) -> Guidance:
        text = ASK[self._mode if may_stand(self._scene, self._mode) else "hand"]
        if mask.any() and not self._hand and self._scene.still:
            text = "Let go of the object, and take your hand out of view."
        self._end_if(self._spent(time) > self._settings.enrollment.time_limit)
        unseen = self._spent(time) > 3 * PATIENCE and not mask.any() and not self._held
        warning = "Nothing new is in view. If the object was there all along, take it away and start again."
        return self._guidance(text, warning if unseen else None, mask, self._held / HOLDING, [])

    def _on_bench(
        self, take: BenchTake | SteppedTake, image: Image, glance: Image, mask: Mask, time: float
    ) -> Guidance:
        warning = fault_in(glance, mask)
        if not mask.any():
            warning = "The object has gone: put it back."
        elif share(rim(mask)) > 1.5 * self._contact + 0.002 and not self._turn:
            warning = "Something crosses the edge of the picture: keep your hand and the object clear of it."
        else:
            take.add(image, time, mask)
        if isinstance(take, SteppedTake):
            self._end_if(
                take.coverage >= 1
                or (not mask.any() and self._spent(time) > self._settings.enrollment.time_limit)
            )
            return self._guidance(take.text, warning, mask, take.coverage, take.thumbnails)
        if time - take.meter.last_moved > PATIENCE:
            warning = warning or NOT_MOVING
        self._end_if(bool(take.meter.period) or self._spent(time) > self._settings.enrollment.time_limit)
        return self._guidance(
            "Let the object make a full turn.", warning, mask, take.meter.progress, take.keeper.thumbnails
        )

    def _in_hand(self, take: HandTake, image: Image, glance: Image, time: float) -> Guidance:
        if self._stage == "waiting":
            self._enter("capturing", time)
        mask = take.outliner.follow(glance)
        if mask.any() and self._spent(time) > HAND_GONE:  # by then it has reached the box
            take.add(image, time, mask)
        moving = time - take.last_moved < PATIENCE
        self._held += min(time - self._time, 0.5) if moving and mask.any() else 0
        self._end_if(self._held >= HOLDING or self._spent(time) > self._settings.enrollment.time_limit)
        text = "Turn the object slowly, to show every side."
        if may_stand(self._scene, self._mode):
            text = "Let go of the object, or turn it slowly inside the box."
        warning = fault_in(glance, mask, self._guide) or (
            None if moving or self._spent(time) < PATIENCE else NOT_MOVING
        )
        return self._guidance(text, warning, mask, self._held / HOLDING, take.keeper.thumbnails)

    def _end_if(self, ended: bool) -> None:
        if ended:
            self._stage = "done"

    def _guidance(
        self, text: str, warning: str | None, mask: Mask, coverage: float, kept: list[Image]
    ) -> Guidance:
        area, held = self._area, self._hand and not self._bench
        guide = self._guide.scaled(area.width / mask.shape[1]).shifted(area.x, area.y) if held else None
        if self._stage == "done":
            text, warning = "Done." if coverage >= 1 else "The time is up.", None
        return Guidance(self._stage, text, warning, curves(mask, area), guide, min(coverage, 1), tuple(kept))
