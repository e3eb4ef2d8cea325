"""Carrying an observation on to a later frame, for as long as describing it again would tell nothing new."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import dist
from typing import NamedTuple

import numpy as np

from rtrecog.boxes import Box
from rtrecog.outlining.outlines import Outline
from rtrecog.recognition.observing import Observation
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.traces import LEAST_FIT, Step

# The correlation from one look to the next that it takes to be followed, by the likeness of its colours.
USUAL_FIT = 0.8
LIKENESS, FIT = (0.5, 0.7, 0.82, 0.9), (1, USUAL_FIT, USUAL_FIT, 0.6)
# How long a description of a changing thing lasts, by its log odds less those of the strictness.
ODDS, SECONDS = (-3.5, -1.5, -0.01, 0, 2), (0.75, 0.15, 0, 0.25, 0.75)
PER_DESCRIPTION, MOST_EARNED = 0.07, 0.45  # seconds: each further one tells less, however doubtful the thing
ALIKE, LONGER = (0.94, 0.98), (1, 3)  # for a sure thing in a hand, while its colours show no new side
SAME = 0.9, 0.97  # the same for a thing that stands free, while its pattern shows no turn
NARROW = 0.5  # log odds
BETTER_LIGHT = 1.3
SAME_PLACE = 0.3  # overlap
LEAP = 4  # times a thing's size: the place round its course in which it may turn up


class Guess(NamedTuple):
    """Where an earlier thing is now, by its pixels."""

    seen: Observation
    fit: float
    followed: bool
    """It is plainly the same thing."""
    fresh: bool
    """Its description will still do."""


def carry_all(
    earlier: Sequence[Observation],
    missed: Collection[Observation],
    things: Sequence[Outline],
    picture: Picture,
    strictness: float,
) -> dict[Observation, Guess]:
    """`missed` are those that the last look did not see, and `things` the picture's outlines.

    On a belt the next thing looks the same, so each place goes to the one that has been followed there.
    """
    guesses = {before: _carry(before, picture, strictness) for before in earlier}
    taken = [g.seen.trace.outline for before, g in guesses.items() if g.followed and before not in missed]
    for before, guess in guesses.items():
        if before in missed:
            if any(guess.seen.trace.outline.box.overlap(other.box) > SAME_PLACE for other in taken):
                guesses[before] = Guess(before, 0, False, False)
        elif not guess.followed and (leapt := _leapt(before, things, taken)):
            guess = _carry(leapt, picture, strictness)
            if guess.followed:
                guesses[before] = guess
                taken.append(guess.seen.trace.outline)
    return guesses


def _carry(before: Observation, picture: Picture, strictness: float) -> Guess:
    seen, fit, followed = _followed(before, picture)
    return Guess(seen, fit, followed, followed and _is_fresh(seen, picture, strictness))


def _leapt(before: Observation, things: Sequence[Outline], taken: Sequence[Outline]) -> Observation | None:
    """On course for the nearest outline that nothing else explains, which may be too far to follow it to."""
    trace, own = before.trace, before.trace.outline.box
    if trace.cut:
        return None
    reach = own.shifted(*trace.step).grown(LEAP)
    free = [one.box for one in things if reach.covers(one.box) and all(one.holds(it) < 0.5 for it in taken)]
    if not free:
        return None
    nearest = min(free, key=lambda box: dist(box.centre, reach.centre))
    across, down = np.subtract(nearest.centre, own.centre).astype(int).tolist()
    return replace(before, trace=replace(trace, step=(across, down)))


def _followed(before: Observation, picture: Picture) -> tuple[Observation, float, bool]:
    trace = before.trace
    if trace.holds_in(picture):
        rested = replace(before, trace=trace.at_rest(picture)) if any(trace.step) or trace.cut else before
        return rested, 1, True
    if trace.is_relit_in(picture):
        return replace(before, trace=trace.relit(picture)), 1, True
    moved, fit = trace.moved_in(picture)
    if fit <= LEAST_FIT:
        return before, fit, False
    least = USUAL_FIT if moved.cut else np.interp(moved.likeness_in(picture), LIKENESS, FIT)
    box = shifted(before.box, moved.step, picture)
    return replace(before, box=box, trace=moved, changed=True), fit, fit > least


def _is_fresh(seen: Observation, picture: Picture, strictness: float) -> bool:
    if seen.outdated:
        return False
    if seen.is_leaving:  # less and less of it can be seen
        return True
    if seen.score < strictness and picture.light.sum() > BETTER_LIGHT * seen.light:
        return False
    margin = _odds(seen.score) - _odds(strictness)
    if not seen.changed:
        return True
    if 0 <= margin < NARROW and seen.descriptions == 1 and not seen.certain:  # it may have been luck
        return False
    lasts = float(np.interp(margin, ODDS, SECONDS))
    if seen.outlined and abs(margin) > 1:
        lasts *= np.interp(seen.trace.sameness_in(picture), SAME, LONGER)
    elif margin > 1:
        lasts *= np.interp(seen.trace.likeness_in(picture), ALIKE, LONGER)
    return picture.time - seen.time < max(lasts, min(MOST_EARNED, PER_DESCRIPTION * seen.descriptions))


def shifted(box: Box, step: Step, picture: Picture) -> Box:
    moved = box.shifted(*(round(pixels / picture.scale) for pixels in step)).within(picture.box)
    return moved if moved.area else box


def _odds(score: float) -> float:
    return float(np.log((score + 1e-6) / (1 - score + 1e-6)))
