"""One observation for each thing, where outlines, following and searches have each made their own."""

from collections.abc import Sequence

from rtrecog.recognition.observing import Observation, same_thing
from rtrecog.recognition.steadiness import holding_score

SAME_PLACE = 0.5  # overlap


def distinct(seen: Sequence[Observation], strictness: float) -> list[Observation]:
    """Of the observations of one thing, a named outline wins; then a name; then a clean outline."""

    def merit(observation: Observation) -> tuple[bool, bool, float]:
        certain = observation.certain and observation.outlined
        return observation.strength >= strictness, certain, observation.strength

    kept: list[Observation] = []
    for observation in sorted(seen, key=merit, reverse=True):
        if not any(
            same_thing(observation, one) or _is_trimming(observation, one, strictness) for one in kept
        ):
            kept.append(observation)
    return kept


def is_overruled(found: Observation, outlines: Sequence[Observation]) -> bool:
    """A clean outline has the last word on its thing, also where that word is "unknown"."""
    return any(outline.box.overlap(found.box) > SAME_PLACE for outline in outlines)


def _is_trimming(part: Observation, thing: Observation, strictness: float) -> bool:
    """As the shadow or the reflection of a named thing is, which wraps round it."""
    wraps = part.box.covers(thing.box) > 0.5 and part.box.area < 2.5 * thing.box.area
    return wraps and part.score < holding_score(strictness) <= thing.score
