"""Choosing where to look in a frame: at outlines, where objects were, and where a search points."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtrecog.boxes import Box
from rtrecog.model.model import Model
from rtrecog.outlining.background import Background, Foreground
from rtrecog.outlining.masks import filled
from rtrecog.outlining.outlines import Outline
from rtrecog.recognition.carrying import Guess, carry_all
from rtrecog.recognition.merging import distinct, is_overruled
from rtrecog.recognition.observing import Observation, observe_near, observe_whole
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.searching import Searcher
from rtrecog.recognition.separating import Separator
from rtrecog.recognition.steadiness import LINGER, Place, holding_score
from rtrecog.recognition.traces import LEAST_FIT, RIGID
from rtrecog.recognition.wakes import Wakes
from rtrecog.settings.recognition import RecognitionSettings
from rtrecog.threads import in_parallel

log = logging.getLogger(__name__)

MOST_THINGS = 100
TRIES = 3  # looks at the place of a swung thing that is missed
CALM_AFTER = 0.3  # seconds without an intruder


class Locator:
    """`ignored` are areas of the picture, in its own pixels."""

    def __init__(self, settings: RecognitionSettings, empty: Picture, ignored: Sequence[Box]) -> None:
        self.settings, self._ignored = settings, ignored
        self.searcher = Searcher()
        self.searching = settings.locate == "search"
        """Someone is in view, or the camera moves, so not every outline is an object."""
        self._background = Background(empty.small, empty.time, [empty.small_box(area) for area in ignored])
        self._intruded_at = self._relearnt_at = float("-inf")
        self._missed: dict[Observation, int] = {}
        """The earlier things that are missing, and for how many looks."""
        self._in_hand: set[object] = set()
        """The strangers that an intruder has touched. No search can follow them while it has them."""
        self._wakes, self._crowded = Wakes(), False

    @property
    def foreground(self) -> Foreground:
        return self._background.foreground

    def look(
        self, model: Model, picture: Picture, earlier: Sequence[Observation], brief: bool
    ) -> list[Observation]:
        """One observation for each thing in view.

        `earlier` holds the latest of each that is followed. A `brief` look does one step of a search, and
        leaves the searcher's other tips to the next frames.
        """
        strictness, picture.at_home = self.settings.strictness, self.searcher.at_home
        if self.settings.locate == "whole":
            same = [o for o in earlier if o.trace.holds_in(picture) and not o.outdated]
            return same or [replace(observe_whole(model, picture), certain=True)]
        if self.settings.locate != "search":
            self._examine(picture)
            if self.foreground.dark:
                self.searcher.tips.clear()
                return []
        guesses = carry_all(earlier, self._missed, self.foreground.things, picture, strictness)
        self._in_hand = {o.trace.thing for o in earlier if self._is_in_hand(o)}
        seen = list(self._outlined(model, picture, list(guesses.values())))
        self._in_hand -= {o.trace.thing for o in seen}
        outlines, missed = [o for o in seen if o.certain], {}
        for before, guess in guesses.items():
            if not (found := self._elsewhere(model, picture, guess, seen, self._is_given_up(before))):
                missed[before] = self._missed.get(before, 0) + 1
            seen += [observation for observation in found if observation not in seen]
        self._missed = missed
        if self.settings.locate != "background":
            lost = [o for o in missed if self._named(o) and self.place_of(o, picture) != "empty"]
            finds = self._searched(model, picture, seen, lost, brief)
            seen += [found for found in finds if not is_overruled(found, outlines)]
        return distinct([o for o in seen if not o.box.is_mostly_in(self._ignored)], strictness)

    def place_of(self, before: Observation, picture: Picture) -> Place:
        """What can be said of the place of a thing that was not seen."""
        box = picture.small_box(before.box)
        if self.foreground.dark:
            return "dark"
        if before.is_leaving:
            return "empty"
        if before.trace.thing in self._in_hand:
            return "covered"
        # A new scene may be of whatever hides the object.
        if not before.certain or picture.time - self._relearnt_at <= LINGER:
            return "unclear"
        if self.foreground.is_clear(box):
            return "empty"
        covering = (one.holds(before.trace.outline) for one in self.foreground.intruders)
        return "covered" if max(covering, default=0) > 0.5 else "unclear"

    def _examine(self, picture: Picture) -> None:
        self._wakes.remember(self.foreground.things)
        foreground = self._background.update(picture.small, picture.time)
        picture.change = foreground.change
        if foreground.relearnt:
            self.searcher.sweep()
            self._relearnt_at = picture.time
        if foreground.intruded and self.settings.locate == "auto":
            self._intruded_at = picture.time
        self.searching = picture.time - self._intruded_at < CALM_AFTER
        if len(foreground.things) > MOST_THINGS and not self._crowded:
            log.warning("More than %d things are in view; only the largest are reported.", MOST_THINGS)
        self._crowded = len(foreground.things) > MOST_THINGS

    def _outlined(self, model: Model, picture: Picture, guesses: list[Guess]) -> Iterator[Observation]:
        """The things that stand free. With someone in view, a new outline may be a bit of them."""
        separator = Separator(model, picture, self.foreground, self.settings.strictness)
        movers = [guess.seen.trace.outline for guess in guesses if self._is_on_the_move(guess)]
        wanted: list[tuple[Outline, list[Guess]]] = []
        for outline in self.foreground.things[:MOST_THINGS]:
            known = [g for g in guesses if g.fit > LEAST_FIT and outline.holds(g.seen.trace.outline) > 0.6]
            if self.searching and not any(g.seen.certain for g in known) and self._is_intruders(outline):
                continue
            if not (movers and self._wakes.may_include(outline, known, movers, self.settings.strictness)):
                wanted.append((outline, known))
        # Only the network's work is long enough to repay threads.
        each = in_parallel if sum(not any(g.fresh for g in known) for _, known in wanted) > 1 else map
        found = each(lambda one: separator.things_in(*one), wanted)
        for (_, known), things in zip(wanted, found, strict=True):
            trusted = not self.searching or any(g.seen.certain or g.followed for g in known)
            for seen in things:
                yield seen if seen.certain or not trusted else replace(seen, certain=True)

    def _is_on_the_move(self, guess: Guess) -> bool:
        just_slipped = guess.seen.trace.swung and guess.seen not in self._missed
        return (
            (guess.seen.certain or self._named(guess.seen))
            and guess.fit < 1
            and (guess.followed or just_slipped)
        )

    def _is_in_hand(self, seen: Observation) -> bool:
        touched = seen.trace.thing in self._in_hand or self._is_intruders(seen.trace.outline)
        return touched and self.searching and seen.outlined and not self._named(seen)

    def _is_intruders(self, outline: Outline) -> bool:
        return any(one.box.covers(outline.box) > 0.3 for one in self.foreground.intruders)

    def _elsewhere(
        self, model: Model, picture: Picture, guess: Guess, seen: list[Observation], given_up: bool
    ) -> list[Observation]:
        """What shows an earlier thing now, with or without an outline. Nothing if it is lost."""
        before = guess.seen
        continued = [other for other in seen if other.trace.thing is before.trace.thing]
        if continued and (not self._named(before) or any(map(self._named, continued))):
            return continued
        overlapping = [other for other in seen if other.box.overlap(before.box) > 0.3]
        if named := [other for other in overlapping if self._named(other) and other.best == before.best]:
            return named
        if is_overruled(
            before, [o for o in overlapping if self._named(o) or (o.certain and not self._named(before))]
        ):
            return []
        leaving = before.trace.cut and guess.followed
        # It may have become part of the scene in another light, or be touched by an intruder.
        absorbed = guess.fit == 1 and (self._named(before) or before.time <= self._relearnt_at)
        if not absorbed and not leaving and self.place_of(before, picture) == "empty":
            return []
        touched = guess.followed and self._is_intruders(before.trace.outline)
        if not self._plausible(before):
            return [before] if before.certain and (guess.fit == 1 or touched) else []
        rigid = guess.fit == 1 or (touched and guess.fit > RIGID and picture.time - before.time < LINGER)
        if guess.fresh or (before.certain and rigid and not before.outdated):
            return [before]
        if given_up and (guess.fit == 1 or not guess.followed):  # finding it again is the searcher's job
            return []
        if before.best in model.indices and self.settings.locate != "background":
            index, surroundings = model.indices[before.best], self.searcher.surroundings
            near = observe_near(model, picture, before.box, index, surroundings)
            if near and self._plausible(near):
                return [near.following(before) if guess.fit > LEAST_FIT else near]
        return []

    def _is_given_up(self, before: Observation) -> bool:
        """A thing that is swung about is blurred or hidden for a moment, again and again."""
        return self._missed.get(before, 0) >= (TRIES if before.trace.swung else 1)

    def _searched(
        self, model: Model, picture: Picture, seen: list[Observation], lost: list[Observation], brief: bool
    ) -> Iterator[Observation]:
        background = None if self.settings.locate == "search" else self._background
        taken = [*(o.box for o in seen if self._named(o) or o.certain or not o.outlined), *self._ignored]
        if not self.searcher.tips:
            place = self.foreground.mask.copy() if background else filled(picture.small, picture.small_whole)
            for before in lost:
                place[picture.small_box(before.box).slices] = 255
            # What stands on the bench does not explain a hand that is reaching in.
            in_hand = any(self._plausible(o) and not o.outlined for o in seen)
            self.searcher.search(model, picture, place, taken, bool(lost) or (self.searching and not in_hand))
            if brief:
                return
        while self.searcher.tips:
            tip = self.searcher.tips.popleft()
            found = self.searcher.follow_up(model, picture, tip, background, taken, {o.best for o in lost})
            if found and self._plausible(found):
                if self._named(found):
                    taken.append(found.box)
                    self.searcher.forget(picture, found.box)
                yield found
            if brief:
                return

    def _plausible(self, observation: Observation) -> bool:
        return observation.score >= holding_score(self.settings.strictness)

    def _named(self, observation: Observation) -> bool:
        return observation.score >= self.settings.strictness
