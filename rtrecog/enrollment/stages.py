"""The part of a guided capture that follows the learning: waiting for the object, and taking its views."""

from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Image, Mask, spread
from rtrecog.boxes import Box
from rtrecog.enrollment import guidance
from rtrecog.enrollment.choosing import Shot
from rtrecog.enrollment.guidance import Stage, fault_in
from rtrecog.enrollment.noticing import Noticer
from rtrecog.enrollment.stepping import SteppedTake, Turn
from rtrecog.enrollment.takes import (
    BenchTake,
    FollowedTake,
    bench_capture,
    followed_capture,
    followed_sketch,
    is_standing,
)
from rtrecog.features.describer import Describer
from rtrecog.outlining.following import Follower, Seed
from rtrecog.outlining.masks import fitted, resized_mask, rim, share, touches_edge
from rtrecog.outlining.scene import GLANCE, Scene, outlined_only_in
from rtrecog.settings import Settings
from rtrecog.settings.loading import changed
from rtrecog.views import Capture

HAND_GONE, CUT_OFF_LEVEL, PATIENCE, HOLDING = 0.6, 3.0, 3.0, 15.0  # seconds
LOOK_EVERY = 0.09  # seconds between the frames that the network sees
GUIDE = 0.8  # of the picture's shorter side


class Status(NamedTuple):
    stage: Stage
    text: str
    warning: str | None
    mask: Mask
    coverage: float = 0.0
    kept: tuple[Image, ...] = ()
    guide: Box | None = None
    """Where to hold the object, on the mask."""
    sameness: float = 0.0
    """Reaches 1 once the object has shown nothing new for so long that there is no more to see."""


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


class Standing:
    """An object that has been put down in a scene which was seen empty."""

    def __init__(self, scene: Scene, settings: Settings, turn: Turn | None, mask: Mask) -> None:
        self._scene, self._motor = scene, turn is not None
        self.contact = share(rim(mask))
        """The share of the picture's edge that a cut-off object covers."""
        views = settings.enrollment.views
        self.take: BenchTake | SteppedTake = BenchTake(scene, views)
        if settings.enrollment.mode == "steps":
            self.take = SteppedTake(views, settings.turntable.settle, turn, partial(bench_capture, scene))

    def see(self, image: Image, time: float, mask: Mask) -> Status:
        take, warning = self.take, fault_in(fitted(image, GLANCE), mask)
        if not mask.any():
            warning = guidance.GONE
        elif share(rim(mask)) > 1.5 * self.contact + 0.002 and not self._motor:
            warning = guidance.CROSSED
        else:
            take.add(image, time, mask)
        if isinstance(take, SteppedTake):
            return _stepping(take, warning, mask)
        if time - take.meter.last_moved > PATIENCE:
            warning = warning or guidance.NOT_MOVING
        return _turning(take, guidance.FULL_TURN, warning, mask, take.meter.progress)

    def sketch(self, shot: Shot) -> Capture:
        return bench_capture(self._scene, [shot], [None])

    def finish(self) -> Capture:
        return self.take.finish()


class Following:
    """An object that was pointed at, held up, or guessed, and is followed by its cells."""

    def __init__(
        self, seed: Seed, describer: Describer, settings: Settings, turn: Turn | None, lead_in: list[Image]
    ) -> None:
        self._follower, self._mode = Follower(seed, describer), settings.enrollment.mode
        views = settings.enrollment.views
        self.take: FollowedTake | SteppedTake = FollowedTake(describer, views, lead_in)
        if self._mode == "steps":
            self.take = SteppedTake(
                views, settings.turntable.settle, turn, partial(followed_capture, describer)
            )
        self.mask: Mask | None = None
        self._lead_in = lead_in
        self._turned = 0.0  # seconds
        self._status: tuple[float, Status] | None = None

    def see(self, image: Image, time: float) -> Status:
        since = time - self._status[0] if self._status else LOOK_EVERY
        if self._status is None or since >= LOOK_EVERY:
            self._status = time, self._look(image, time, min(since, 0.5))
        return self._status[1]

    def sketch(self, shot: Shot) -> Capture:
        return followed_sketch(shot, self._lead_in)

    def finish(self) -> Capture:
        take = self.take
        return take.finish() if isinstance(take, SteppedTake) else take.finish(angles=self._mode != "hand")

    def _look(self, image: Image, time: float, seconds: float) -> Status:
        take, glance, self.mask = self.take, fitted(image, GLANCE), self._follower.follow(image)
        mask = np.zeros(glance.shape[:2], np.uint8) if self.mask is None else resized_mask(self.mask, glance)
        warning = guidance.LOST if self.mask is None else fault_in(glance, mask)
        if self.mask is not None:
            take.add(image, time, self.mask)
        if isinstance(take, SteppedTake):
            return _stepping(take, warning, mask)
        self._turned += seconds * (self.mask is not None and time - take.last_moved < PATIENCE / 2)
        if time - max(take.last_moved, take.meter.last_moved) > PATIENCE:
            warning = warning or guidance.NOT_MOVING
        coverage = self._turned / HOLDING
        if self._mode == "turntable" or (self._mode == "auto" and take.stands and take.meter.period):
            coverage = take.meter.progress
        text = guidance.FULL_TURN if self._mode == "turntable" else guidance.TURN
        return _turning(take, text, warning, mask, coverage)


class Watcher:
    """Waits for the object. It counts as held until it is seen to stand; the views from the hand then go."""

    def __init__(self, scene: Scene, settings: Settings, turn: Turn | None, time: float) -> None:
        self._scene, self._settings, self._turn = scene, settings, turn
        self._mode = mode = settings.enrollment.mode
        self._may_stand = (scene.still or scene.spinning) if mode == "auto" else mode != "hand"
        self._placement, self._noticer = Placement(), Noticer(scene, time)
        self._standing: Standing | None = None
        self._held: Following | None = None
        self._guessed: Following | None = None
        self._began = self._looked_at = time
        self.told = False
        """The user says that the object is in view."""

    @property
    def subject(self) -> Standing | Following | None:
        return self._standing or self._held or self._guessed

    @property
    def is_guessing(self) -> bool:
        return self.subject is self._guessed and not self.told

    def see(self, image: Image, time: float) -> Status | None:
        """None if the scene must be learnt again, because the object was in it and has been taken away."""
        glance = fitted(image, GLANCE)
        mask = self._scene.newcomer(glance) if self._may_stand else np.zeros(glance.shape[:2], np.uint8)
        due = time - self._looked_at >= LOOK_EVERY
        self._looked_at = time if due else self._looked_at
        if self._has_been_put_down(mask, time) and due:
            if outlined_only_in(self._scene.empty, glance, mask):
                return None
            if self._scene.lacks(image, mask):
                self._standing = Standing(self._scene, self._settings, self._turn, mask)
        if self._standing:
            return self._standing.see(image, time, mask)
        if due and not self._held and self._mode != "steps":
            self._notice(image, time)
        if self._held:
            status = self._held.see(image, time)
            return status._replace(text=guidance.LET_GO_OR_TURN) if self._may_stand else status
        guessed = self._guessed and self._guessed.see(image, time)
        if guessed and (self.told or time - self._began > PATIENCE):
            return guessed._replace(text=guidance.GUESSED)
        return self._waiting(mask, time)

    def _has_been_put_down(self, mask: Mask, time: float) -> bool:
        """An object that seemed cut off starts again once it stands clear: that may have been a hand."""
        if self._standing and (not self._standing.contact or self._mode == "steps"):
            return False
        self._placement.add(mask, time)
        return self._placement.stands_clear() or (not self._standing and self._placement.stands_cut_off())

    def _notice(self, image: Image, time: float) -> None:
        describer, settings = self._scene.describer, self._settings
        followed = self._guessed.mask if self._guessed else None
        seed = self._noticer.newcomer(image, time, followed, self.told and not self._guessed)
        if seed and self._mode != "turntable":
            self._held = Following(
                seed,
                describer,
                changed(settings, {"enrollment": {"mode": "hand"}}),
                None,
                self._scene.examples(),
            )
        elif not seed and not self._guessed and (seed := self._noticer.guess(time)):
            self._guessed = Following(seed, describer, settings, None, [])

    def _waiting(self, mask: Mask, time: float) -> Status:
        guide = None
        if self._mode in ("auto", "hand"):
            text = guidance.PUT_DOWN_OR_HOLD if self._may_stand else guidance.HOLD
            guide = Box.around(Box.of(mask).centre, *[GUIDE * min(mask.shape)] * 2)
        else:
            text = guidance.LET_GO if mask.any() and self._scene.still else guidance.PUT_DOWN
        unseen = time - self._began > 3 * PATIENCE and not mask.any()
        return Status("waiting", text, guidance.NOTHING_NEW if unseen else None, mask, guide=guide)


def _turning(
    take: BenchTake | FollowedTake, text: str, warning: str | None, mask: Mask, coverage: float
) -> Status:
    sameness = max(0.0, take.meter.nothing_new - PATIENCE) / (HOLDING - PATIENCE)
    return Status("capturing", text, warning, mask, coverage, tuple(take.keeper.thumbnails), None, sameness)


def _stepping(take: SteppedTake, warning: str | None, mask: Mask) -> Status:
    return Status("capturing", take.text, warning, mask, take.coverage, tuple(take.thumbnails))
