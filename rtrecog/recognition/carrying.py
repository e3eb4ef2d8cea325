"""Carrying an observation on to a later frame, for as long as describing it again would tell nothing new."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rtrecog.recognition.observing import Observation
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.traces import LEAST_FIT, Trace

CARRYING_FIT, LOOSE_FIT = 0.8, 0.55  # correlations from one look to the next
# How long a description of a changing thing lasts, by its log odds less those of the strictness.
ODDS, SECONDS = (-3.5, -1.5, -0.01, 0, 2), (0.75, 0.15, 0, 0.25, 0.75)
PER_DESCRIPTION, MOST_EARNED = 0.07, 0.45  # seconds: each further one tells less, however doubtful the thing
NARROW = 0.5  # log odds
LOOSELY_FOR = 0.25  # seconds
BETTER_LIGHT = 1.3


class Guess(NamedTuple):
    """Where an earlier thing is now, by its pixels."""

    seen: Observation
    fit: float
    fresh: bool
    """Its description will still do."""


def carry(before: Observation, picture: Picture, strictness: float) -> Guess:
    trace = before.trace
    if trace.holds_in(picture):
        seen, fit = replace(before, trace=replace(trace, step=(0, 0))) if any(trace.step) else before, 1.0
    elif trace.is_relit_in(picture):
        seen, fit = replace(before, trace=trace.placed(picture, trace.outline)), 1.0
    else:
        moved, fit = trace.moved_in(picture)
        seen = at(before, moved, picture) if fit > LEAST_FIT else before
    age = picture.time - seen.time
    if seen.outdated or fit < CARRYING_FIT:
        turning = not seen.outdated and fit > LOOSE_FIT and seen.score >= strictness and seen.descriptions > 1
        return Guess(seen, fit, fresh=turning and age < LOOSELY_FOR)
    if seen.certain and seen.trace.cut:  # less and less of it can be seen
        return Guess(seen, fit, fresh=True)
    if seen.score < strictness and picture.light.sum() > BETTER_LIGHT * seen.light:
        return Guess(seen, fit, fresh=False)
    margin = _odds(seen.score) - _odds(strictness)
    if 0 <= margin < NARROW and seen.descriptions == 1 and not seen.certain:  # it may have been luck
        return Guess(seen, fit, fresh=not seen.changed)
    lasts = float(np.interp(margin, ODDS, SECONDS))
    earned = min(MOST_EARNED, PER_DESCRIPTION * seen.descriptions)
    return Guess(seen, fit, fresh=not seen.changed or age < max(lasts, earned))


def at(before: Observation, moved: Trace, picture: Picture) -> Observation:
    across, down = (round(step / picture.scale) for step in moved.step)
    box = before.box.shifted(across, down).within(picture.box)
    return replace(before, box=box if box.area else before.box, trace=moved, changed=True)


def _odds(score: float) -> float:
    return float(np.log((score + 1e-6) / (1 - score + 1e-6)))
