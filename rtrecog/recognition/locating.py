"""Choosing where to look in a frame: at outlines, where objects were, and where a search points."""

from collections.abc import Sequence
from itertools import cycle

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.model.model import Model
from rtrecog.outlining.background import Background, Foreground
from rtrecog.outlining.foreground import changed_share
from rtrecog.recognition.observing import Observation, Picture, observe_near, observe_outline, observe_whole
from rtrecog.recognition.search import LEVELS, propose
from rtrecog.recognition.steadiness import holding_score
from rtrecog.settings.recognition import RecognitionSettings

MOST_OUTLINES = 12
FRAGMENT = 300  # pixels of the small picture; with a person in view, a smaller outline is a bit of them
PROPOSALS = 2
CALM_AFTER = 0.3  # seconds without an intruder
LEISURELY = 0.45  # seconds between searches that are not urgent
STILL = 0.002


class Locator:
    def __init__(self, settings: RecognitionSettings, empty: Picture, time: float) -> None:
        self.settings = settings
        self.searching = settings.locate == "search"
        """Outlines cannot be trusted to be objects, so strangers go unreported."""
        self._background = Background(empty.small, time)
        self._levels = cycle(LEVELS)
        self._intruded_at = self._searched_at = float("-inf")
        self._searched: Image | None = None
        self._searches_owed = self._sweeps_owed = 0
        self.sweep()

    def sweep(self) -> None:
        """Search the whole picture at every size soon, for objects that pass for background."""
        self._sweeps_owed = len(LEVELS)

    def look(
        self, model: Model, picture: Picture, time: float, earlier: Sequence[Observation]
    ) -> list[Observation]:
        """One observation for each object in view. `earlier` holds the latest of each that is followed."""
        seen = [observation for observation in earlier if observation.holds_in(picture)]
        if self.settings.locate == "whole":
            return seen or [observe_whole(model, picture)]
        foreground = None if self.settings.locate == "search" else self._foreground(picture, time)
        if foreground is not None:
            seen = self._with_outlines(model, picture, foreground, seen)
        if self.settings.locate == "background":
            return seen
        for before in earlier:
            if before.outlined and foreground and foreground.is_clear(before.box.scaled(picture.scale)):
                continue
            if self._plausible(before) and before not in seen and not self._explained(before.box, seen):
                seen += self._if_plausible(observe_near(model, picture, before.box))
        # What stands unchanged on the bench does not explain a hand that is reaching in.
        in_hand = any(self._plausible(observation) for observation in seen if observation not in earlier)
        if self._search_is_due(picture, time, urgent=self.searching and not in_hand):
            for box in self._proposals(model, picture, foreground, seen):
                seen += self._if_plausible(observe_near(model, picture, box))
        return self._distinct(seen)

    def _foreground(self, picture: Picture, time: float) -> Foreground:
        foreground = self._background.update(picture.small, time)
        if foreground.relearnt:
            self.sweep()
        if foreground.intruded and self.settings.locate == "auto":
            self._intruded_at = time
        self.searching = time - self._intruded_at < CALM_AFTER
        return foreground

    def _with_outlines(
        self, model: Model, picture: Picture, foreground: Foreground, unchanged: list[Observation]
    ) -> list[Observation]:
        seen = [before for before in unchanged if not before.outlined or self._plausible(before)]
        for outline in foreground.outlines[:MOST_OUTLINES]:
            box = outline.scaled(1 / picture.scale)
            same = next((o for o in unchanged if o.outlined and o.box.overlap(box) > 0.8), None)
            if same is None and (not self.searching or outline.area > FRAGMENT):
                same = observe_outline(model, picture, outline, foreground.mask)
            if same is not None and same not in seen:
                seen.append(same)
        return seen

    def _search_is_due(self, picture: Picture, time: float, urgent: bool) -> bool:
        """Each change of the picture earns one search at every size."""
        if self._searched is None or changed_share(picture.small, self._searched) > STILL:
            self._searches_owed, self._searched = len(LEVELS), picture.small
        ready = urgent or time - self._searched_at > LEISURELY
        due = self._sweeps_owed > 0 or (self._searches_owed > 0 and ready)
        if due:
            self._searches_owed, self._searched_at = max(0, self._searches_owed - 1), time
        return due

    def _proposals(
        self, model: Model, picture: Picture, foreground: Foreground | None, seen: list[Observation]
    ) -> list[Box]:
        where = None if foreground is None or self._sweeps_owed else foreground.mask
        self._sweeps_owed = max(0, self._sweeps_owed - 1)
        taken = [observation.box for observation in seen if self._plausible(observation)]
        return propose(model, picture, next(self._levels), where, taken, PROPOSALS)

    def _plausible(self, observation: Observation) -> bool:
        return observation.score >= holding_score(self.settings.strictness)

    def _if_plausible(self, observation: Observation) -> list[Observation]:
        return [observation] if observation.box.area and self._plausible(observation) else []

    def _explained(self, box: Box, seen: list[Observation]) -> bool:
        strictness = self.settings.strictness
        return any(other.score >= strictness and other.box.overlap(box) > 0.3 for other in seen)

    def _distinct(self, seen: list[Observation]) -> list[Observation]:
        """Of the observations of one place, a named outline wins; then a name; then an outline."""

        def merit(observation: Observation) -> tuple[bool, bool, float]:
            return observation.score >= self.settings.strictness, observation.outlined, observation.score

        kept: list[Observation] = []
        for observation in sorted(seen, key=merit, reverse=True):
            if not any(_one_object(observation, other) for other in kept):
                kept.append(observation)
        return kept


def _one_object(first: Observation, second: Observation) -> bool:
    """A search may find both halves of one object."""
    halves = first.best == second.best and not (first.outlined and second.outlined)
    return first.box.covers(second.box) > (0.1 if halves else 0.5)
