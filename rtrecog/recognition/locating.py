"""Choosing where to look in a frame: at outlines, where objects were, and where a search points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtrecog.boxes import Box
from rtrecog.model.model import Model
from rtrecog.outlining.background import Background, Foreground
from rtrecog.recognition.observing import (
    LEAST_FIT,
    Observation,
    Picture,
    observe_near,
    observe_outline,
    observe_whole,
    same_thing,
)
from rtrecog.recognition.searching import Searcher
from rtrecog.recognition.steadiness import LINGER, holding_score
from rtrecog.settings.recognition import RecognitionSettings

MOST_OUTLINES = 12
FRAGMENT = 300  # pixels of the small picture; with a person in view, a smaller outline is a bit of them
CALM_AFTER = 0.3  # seconds without an intruder
CARRIED_LOOKS, CARRYING_FIT = 3, 0.85  # a named thing goes by its pixels alone, while they correlate so well
SAME_PLACE = 0.5  # overlap


class Locator:
    def __init__(self, settings: RecognitionSettings, empty: Picture, time: float) -> None:
        self.settings = settings
        self.searcher = Searcher()
        self.searching = settings.locate == "search"
        """Outlines cannot be trusted to be objects, so strangers go unreported."""
        self._background = Background(empty.small, time)
        self._foreground: Foreground | None = None
        self._intruded_at = self._relearnt_at = float("-inf")
        self._settled = True

    def look(
        self, model: Model, picture: Picture, time: float, earlier: Sequence[Observation]
    ) -> list[Observation]:
        """One observation for each object in view. `earlier` holds the latest of each that is followed."""
        if self.settings.locate == "whole":
            return [o for o in earlier if o.holds_in(picture)] or [observe_whole(model, picture)]
        self._foreground = None if self.settings.locate == "search" else self._examine(picture, time)
        carried = {before: now for before in earlier if (now := self._carried(before, picture))}
        outlines = list(self._outlined(model, picture, list(carried.values())))
        if self.settings.locate == "background":
            return outlines
        seen = outlines + [
            o for o in carried.values() if self._plausible(o) and not self._explained(o.box, outlines)
        ]
        lost = False
        for before in earlier:
            if before not in carried and self._plausible(before) and not self._outranked(before, outlines):
                found = self._followed(model, picture, before, seen)
                seen += [observation for observation in found if observation not in seen]
                lost |= not found
        # What stands unchanged on the bench does not explain a hand that is reaching in.
        in_hand = any(self._plausible(observation) for observation in seen if observation not in earlier)
        if self.searcher.is_due(picture, time, urgent=lost or (self.searching and not in_hand)):
            taken = [o.box for o in seen if self._named(o) or not o.outlined]
            where = self._foreground.mask if self._foreground and not lost else None
            found = list(self.searcher.search(model, picture, where, taken))
            seen += [o for o in found if self._plausible(o) and not self._overrules(o, outlines)]
        return self._distinct(seen)

    def has_gone(self, before: Observation, picture: Picture) -> bool:
        """Whether it stood free, plain to see, and its place is now as the empty scene is."""
        clear = self._foreground is not None and self._foreground.is_clear(picture.small_box(before.box))
        return clear and before.outlined and self._named(before) and not self.searching and self._settled

    def _examine(self, picture: Picture, time: float) -> Foreground:
        foreground = self._background.update(picture.small, time)
        if foreground.relearnt:
            self.searcher.sweep()
            self._relearnt_at = time
        self._settled = time - self._relearnt_at > LINGER  # a new scene may be of whatever hides the object
        if foreground.intruded and self.settings.locate == "auto":
            self._intruded_at = time
        self.searching = time - self._intruded_at < CALM_AFTER
        return foreground

    def _carried(self, before: Observation, picture: Picture) -> Observation | None:
        """The earlier observation, where it still holds without the network."""
        if before.holds_in(picture):
            return before
        if self._named(before) and before.carried < CARRIED_LOOKS:
            box, fit = before.moved_in(picture)
            if fit > CARRYING_FIT:
                return replace(before, box=box, carried=before.carried + 1)
        return None

    def _outlined(self, model: Model, picture: Picture, carried: list[Observation]) -> Iterator[Observation]:
        if self._foreground is None:
            return
        for outline in self._foreground.outlines[:MOST_OUTLINES]:
            box = outline.scaled(1 / picture.scale).within(picture.box)
            if same := next((o for o in carried if o.outlined and self._fits(o, box)), None):
                yield same
            elif self.searching and (
                outline.area < FRAGMENT or any(o.box.covers(box) > 0.6 for o in carried if self._named(o))
            ):
                continue
            elif box.area:
                yield observe_outline(model, picture, box, self._foreground.mask[outline.slices])

    def _followed(
        self, model: Model, picture: Picture, before: Observation, seen: list[Observation]
    ) -> list[Observation]:
        """What shows that earlier thing now; nothing if it is lost."""
        box, fit = before.moved_in(picture)
        box = box if fit > LEAST_FIT else before.box
        if explaining := [o for o in seen if self._named(o) and o.box.overlap(box) > 0.3]:
            return explaining
        if before.best not in model.indices:
            return []
        near = observe_near(model, picture, box, model.indices[before.best], self.searcher.surroundings)
        return [near] if near and self._plausible(near) else []

    def _fits(self, carried: Observation, outline: Box) -> bool:
        """Whether the outline is that thing's. A named thing's box may have been trimmed."""
        least = 0.8 if not self._named(carried) else 0.3 if carried.box.covers(outline) > 0.9 else 0.7
        return carried.box.overlap(outline) > least

    def _plausible(self, observation: Observation) -> bool:
        return observation.score >= holding_score(self.settings.strictness)

    def _named(self, observation: Observation) -> bool:
        return observation.score >= self.settings.strictness

    def _explained(self, box: Box, seen: list[Observation]) -> bool:
        return any(self._named(other) and other.box.overlap(box) > 0.3 for other in seen)

    def _overrules(self, found: Observation, outlines: list[Observation]) -> bool:
        """A clean outline has the last word on its thing, also where that word is "unknown"."""
        return not self.searching and any(o.box.overlap(found.box) > SAME_PLACE for o in outlines)

    def _outranked(self, before: Observation, outlines: list[Observation]) -> bool:
        """Following it by cells could only second-guess its outline; a named thing may be half hidden."""
        return self._overrules(before, outlines) and not self._named(before)

    def _distinct(self, seen: list[Observation]) -> list[Observation]:
        """Of the observations of one thing, a named outline wins; then a name; then a clean outline."""

        def merit(observation: Observation) -> tuple[bool, bool, float]:
            certain = observation.outlined and not self.searching
            return observation.strength >= self.settings.strictness, certain, observation.strength

        kept: list[Observation] = []
        for observation in sorted(seen, key=merit, reverse=True):
            if not any(same_thing(observation, other) for other in kept):
                kept.append(observation)
        return kept
