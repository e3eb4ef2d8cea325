"""The part of a guided capture that follows the learning: waiting for the object, and taking its views."""

from collections import deque
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.boxes import Box
from rtrecog.enrollment import guidance
from rtrecog.enrollment.guidance import Stage, fault_in
from rtrecog.enrollment.stepping import SteppedTake, Turn
from rtrecog.enrollment.takes import BenchTake, HandTake, is_standing, may_stand
from rtrecog.outlining.masks import fitted, rim, share, touches_edge
from rtrecog.outlining.scene import GLANCE, Scene, outlined_only_in, spread
from rtrecog.settings import Settings
from rtrecog.settings.enrollment import Mode
from rtrecog.views import Capture

HAND_GONE, CUT_OFF_LEVEL, PATIENCE, HOLDING = 0.6, 3.0, 3.0, 15.0  # seconds
NOVEL = 0.015  # share of the middle of the picture that is in new colours when something is held up
GUIDE = 0.8  # of the picture's shorter side


class Status(NamedTuple):
    stage: Stage
    text: str
    warning: str | None
    mask: Mask
    coverage: float = 0.0
    kept: tuple[Image, ...] = ()


class Placement:
    """The last few seconds of outlines, which tell whether the object has been put down."""

    def __init__(self) -> None:
        self._seen: deque[tuple[float, Mask]] = deque()

    def add(self, mask: Mask, time: float) -> None:
        self._seen.append((time, mask))
        while len(self._seen) > 1 and self._seen[1][0] <= time - CUT_OFF_LEVEL:
            self._seen.popleft()

    def stands_clear(self) -> bool:
        masks = self._latest(HAND_GONE)
        return bool(masks) and all(mask.any() and not touches_edge(mask) for mask in masks)

    def stands_cut_off(self) -> bool:
        masks = self._latest(CUT_OFF_LEVEL)
        return bool(masks) and is_standing(spread(masks, 12))

    def _latest(self, seconds: float) -> list[Mask]:
        since = self._seen[-1][0] - seconds
        return [mask for time, mask in self._seen if time >= since] if self._seen[0][0] <= since else []


class Watcher:
    """An object counts as held until it is seen to stand; the views from the hand are then dropped."""

    def __init__(self, scene: Scene, settings: Settings, mode: Mode, turn: Turn | None, time: float) -> None:
        self._scene, self._settings, self._mode, self._turn = scene, settings, mode, turn
        self._may_stand, self._placement = may_stand(scene, mode), Placement()
        self._bench: BenchTake | SteppedTake | None = None
        self._hand: HandTake | None = None
        self.guide: Box | None = None
        """Where to hold the object, on a glance."""
        if mode in ("auto", "hand"):
            side = GUIDE * min(scene.empty.shape[:2])
            self.guide = Box.around(Box.of(scene.empty).centre, side, side)
            self._hand = HandTake(scene, settings.enrollment.views, self.guide)
        self._since = self._last_unheld = self._last = time
        self._held = 0.0  # seconds of turning in the hand
        self._contact = 0.0  # share of the picture's edge that a cut-off object covers
        self._told = False

    @property
    def seconds_per_turn(self) -> float | None:
        return self._bench.meter.period if isinstance(self._bench, BenchTake) else None

    def advance(self) -> None:
        self._told = True
        if isinstance(self._bench, SteppedTake):
            self._bench.advance()

    def finish(self) -> Capture:
        take = self._bench or self._hand
        return take.finish() if take else Capture([])

    def see(self, image: Image, time: float) -> Status | None:
        """None if the scene must be learnt again, because the object was in it and has been taken away."""
        glance = fitted(image, GLANCE)
        mask = self._scene.newcomer(glance) if self._may_stand else np.zeros(glance.shape[:2], np.uint8)
        if self._has_been_put_down(glance, mask, time):
            if outlined_only_in(self._scene.empty, glance, mask):
                return None
            self._begin_bench(mask, time)
        if self._bench:
            status = self._on_bench(self._bench, image, glance, mask, time)
        elif self._hand and (self._told or self._scene.novelty(glance) > NOVEL):
            status = self._in_hand(self._hand, image, glance, time)
        else:
            status = self._waiting(mask, time)
        self._last = time
        return self._ended(status, time)

    def _ended(self, status: Status, time: float) -> Status:
        stepping = isinstance(self._bench, SteppedTake) and status.mask.any()
        if status.coverage >= 1:
            return status._replace(stage="done", text="Done.", warning=None)
        if time - self._since > self._settings.enrollment.time_limit and not stepping:
            return status._replace(stage="done", text="The time is up.", warning=None)
        return status

    def _has_been_put_down(self, glance: Image, mask: Mask, time: float) -> bool:
        """An object that seemed cut off starts again once it stands clear: that may have been a hand."""
        if self._bench and (not self._contact or isinstance(self._bench, SteppedTake)):
            return False
        only_platter = not self._scene.still and self._scene.novelty(glance) < NOVEL / 2
        self._placement.add(np.zeros_like(mask) if only_platter else mask, time)
        return self._placement.stands_clear() or (not self._bench and self._placement.stands_cut_off())

    def _begin_bench(self, mask: Mask, time: float) -> None:
        views = self._settings.enrollment.views
        if self._mode == "steps":
            self._bench = SteppedTake(self._scene, views, self._settings.turntable.settle, self._turn)
        else:
            self._bench = BenchTake(self._scene, views)
        self._since, self._contact, self.guide = time, share(rim(mask)), None

    def _waiting(self, mask: Mask, time: float) -> Status:
        self._last_unheld = time
        if self._hand is None:
            text = guidance.LET_GO if mask.any() and self._scene.still else guidance.PUT_DOWN
        else:
            text = guidance.PUT_DOWN_OR_HOLD if self._may_stand else guidance.HOLD
        unseen = time - self._since > 3 * PATIENCE and not mask.any() and not self._held
        kept = tuple(self._hand.keeper.thumbnails) if self._hand else ()
        return Status(
            "waiting", text, guidance.NOTHING_NEW if unseen else None, mask, self._held / HOLDING, kept
        )

    def _on_bench(
        self, take: BenchTake | SteppedTake, image: Image, glance: Image, mask: Mask, time: float
    ) -> Status:
        warning = fault_in(glance, mask)
        if not mask.any():
            warning = guidance.GONE
        elif share(rim(mask)) > 1.5 * self._contact + 0.002 and not self._turn:
            warning = guidance.CROSSED
        else:
            take.add(image, time, mask)
        if isinstance(take, SteppedTake):
            return Status("capturing", take.text, warning, mask, take.coverage, tuple(take.thumbnails))
        if time - take.meter.last_moved > PATIENCE:
            warning = warning or guidance.NOT_MOVING
        kept = tuple(take.keeper.thumbnails)
        return Status("capturing", guidance.FULL_TURN, warning, mask, take.meter.progress, kept)

    def _in_hand(self, take: HandTake, image: Image, glance: Image, time: float) -> Status:
        mask = take.outliner.follow(glance)
        warning = fault_in(glance, mask, self.guide)
        if mask.any() and time - self._last_unheld > HAND_GONE:  # by then it has reached the box
            self._since = self._since if self._held else time
            take.add(image, time, mask)
            if time - take.last_moved < PATIENCE:
                self._held += min(time - self._last, 0.5)
            else:
                warning = warning or guidance.NOT_MOVING
        text = guidance.LET_GO_OR_TURN if self._may_stand else guidance.TURN
        return Status("capturing", text, warning, mask, self._held / HOLDING, tuple(take.keeper.thumbnails))
