"""What a moving object trails: shadows, a string, the gap where it was. Describing those tells nothing."""

from collections import deque
from collections.abc import Sequence

from rtrecog.outlining.outlines import Outline
from rtrecog.recognition.carrying import Guess
from rtrecog.recognition.separating import APPENDAGE, LIKE_OUTLINE

STEADY_LOOKS = 3


class Wakes:
    """They change shape from look to look, which a second thing does not."""

    def __init__(self) -> None:
        self._looks: deque[Sequence[Outline]] = deque(maxlen=STEADY_LOOKS)

    def remember(self, things: Sequence[Outline]) -> None:
        self._looks.append(things)

    def may_include(
        self, outline: Outline, known: Sequence[Guess], movers: Sequence[Outline], strictness: float
    ) -> bool:
        """`known` are the earlier things that lie in it.

        It must hold for longer if one of those has a name, or if it could hang from one of the `movers`.
        """
        earlier = [guess.seen for guess in known]
        if earlier and max(seen.score for seen in earlier) < strictness:
            return False
        if any(
            seen.outlined and seen.trace.outline.box.overlap(outline.box) > LIKE_OUTLINE for seen in earlier
        ):
            return False
        looks = list(self._looks)[0 if earlier or any(_hangs_from(outline, one) for one in movers) else -1 :]
        return not _has_kept_its_shape(outline, looks)


def _has_kept_its_shape(outline: Outline, looks: Sequence[Sequence[Outline]]) -> bool:
    for things in reversed(looks):
        if (earlier := next(filter(outline.resembles, things), None)) is None:
            return False
        outline = outline.centred_on(earlier)
    return True


def _hangs_from(outline: Outline, mover: Outline) -> bool:
    return outline.area < APPENDAGE * mover.area and mover.box.grown(3).overlap(outline.box) > 0
