"""The things within one outline: mostly a single one, but several where they touch or stand close."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from statistics import fmean

from rtrecog.model.model import Model
from rtrecog.outlining.background import Foreground
from rtrecog.outlining.foreground import NOISE
from rtrecog.outlining.outlines import SMALLEST_PART, Cut, Outline, cuts_through, share_out
from rtrecog.recognition.carrying import Guess
from rtrecog.recognition.observing import SURE, Observation, observe_outline
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.traces import RIGID

SAME_OUTLINE, LIKE_OUTLINE = 0.75, 0.6  # overlap
CUTS = 3
NOTCHED, DEEP, WAIST = 0.11, 0.3, 0.8  # pinches
COMPARABLE, EVEN = 0.55, 0.8
HOPELESS, LIKELY = 0.05, 0.8  # scores
APPENDAGE = (
    0.45  # of a thing's area: a nameless part that is smaller, and comes with it, is a string or a tag
)
# The energy that parts need, beside the whole's. One alone has had several tries; two have no such luck.
ONE_PART, SEVERAL_PARTS = 1.25, 0.85
# Shares of the contrast of the whole: of a gap between two things, and of a shadow or a reflection.
GAP, SHADE = 0.25, 0.55


@dataclass(frozen=True)
class Separator:
    model: Model
    picture: Picture
    foreground: Foreground
    strictness: float

    def things_in(self, whole: Outline, known: Sequence[Guess]) -> list[Observation]:
        """`known` are the earlier things that lie in it."""
        # What a search has found may be a part of a thing, so it has no say in how the whole is divided.
        outlined = [guess for guess in known if guess.seen.outlined]
        alone = len(known) == 1 and self._fills(known[0], whole)
        seen = (not alone and self._divided(whole, outlined)) or [self._described(whole)]
        for guess in (guess for guess in known if not guess.seen.outlined):
            shares = [one.trace.outline.holds(guess.seen.trace.outline) for one in seen]
            heir = shares.index(max(shares))
            if not any(seen[heir].trace.thing is other.seen.trace.thing for other in known):
                seen[heir] = seen[heir].following(guess.seen)
        return seen

    def _fills(self, guess: Guess, whole: Outline) -> bool:
        """Whether a search has named a thing that leaves no room in it, and is being turned about.

        Two things that slide along together can also be found as one, but they keep their look.
        """
        found, area = guess.seen, guess.seen.trace.outline.area
        turned = guess.fit < RIGID and not found.outlined
        return turned and self._named(found) and whole.area - area < APPENDAGE * area

    def _divided(self, whole: Outline, known: Sequence[Guess]) -> list[Observation]:
        steady = [guess for guess in known if guess.followed or len(known) > 1]
        smallest = APPENDAGE if any(guess.fit < 1 for guess in steady) else SMALLEST_PART
        parts = share_out(whole, [g.seen.trace.outline for g in steady], smallest) if steady else [whole]
        if len(parts) == 1:
            return self._things_at(whole, next(iter(steady or known), None))
        pairs = [(part, guess) for part, guess in zip_longest(parts, steady) if self._is_solid(part, whole)]
        seen = [one for part, guess in pairs for one in self._things_at(part, guess)]
        if all(guess for _, guess in pairs):
            return seen
        # What has come may also be the rest of a thing that was partly hidden.
        together = self._described(whole, steady[0])
        return seen if self._beat(seen, together) or not self._named(together) else [together]

    def _things_at(self, outline: Outline, guess: Guess | None) -> list[Observation]:
        """A thing is cut up only when it is new, or its outline is."""
        overlap = guess.seen.trace.outline.box.overlap(outline.box) if guess else 0
        if guess and guess.fresh and overlap > LIKE_OUTLINE:
            return [guess.seen.at(self.picture, outline)]
        seen = self._described(outline, guess)
        settled = overlap > SAME_OUTLINE or (guess and self._named(guess.seen) and self._named(seen))
        return [seen] if settled else self._cut_up(outline, seen)

    def _cut_up(self, outline: Outline, whole: Observation, cuts: int = CUTS) -> list[Observation]:
        best: list[tuple[Outline, Observation]] = []
        for cut in islice(cuts_through(outline), 1 if _is_sure(whole) else cuts):
            halves = [half for half in cut.halves if self._is_solid(half, outline)]
            plainly_two = len(halves) > 1 and not self._named(whole) and self._is_gap_or_waist(cut)
            if not plainly_two and not _is_worth_trying(cut, whole, trims=len(halves) == 1):
                continue
            parts = list(self._parts(halves, whole))
            if plainly_two:
                best = parts
                break
            # Without deep notches, the rest of a named whole is no neighbour.
            one = self._named(whole) and cut.pinch < DEEP
            least = outline.area if one else APPENDAGE * max(half.area for half in cut.halves)
            parts = [(half, part) for half, part in parts if self._named(part) or half.area >= least]
            if self._beat([part for _, part in parts], whole) and _energy(parts) > _energy(best):
                best = parts
            if best and all(part.score > SURE for _, part in best):
                break
        if len(best) == 1:
            return [best[0][1]]
        return [one for half, part in best for one in self._cut_up(half, part, cuts - 1)] or [whole]

    def _parts(self, halves: list[Outline], whole: Observation) -> Iterator[tuple[Outline, Observation]]:
        """The larger first. If that is only a piece of the object that the whole is, so is the other."""
        for half in sorted(halves, key=lambda half: -half.area):
            yield half, (part := self._described(half))
            if self._named(whole) and part.best == whole.best and HOPELESS < part.score < self.strictness:
                return

    def _is_gap_or_waist(self, cut: Cut) -> bool:
        """Few single things are so narrow between two parts of about one size."""
        contrast = self.foreground.contrast
        waist = cut.pinch > WAIST and cut.evenness > COMPARABLE
        return waist or contrast(cut.line) < GAP * min(map(contrast, cut.halves))

    def _is_solid(self, part: Outline, whole: Outline) -> bool:
        return self.foreground.contrast(part) > min(SHADE * self.foreground.contrast(whole), 3 * NOISE)

    def _beat(self, parts: Sequence[Observation], whole: Observation) -> bool:
        named = [part for part in parts if self._named(part)]
        shapely = [part.energy for part in named if part.fits_shape]
        several = len(shapely) > 1 and fmean(shapely) > SEVERAL_PARTS * whole.energy
        return several or any(part.energy > ONE_PART * whole.energy for part in named)

    def _described(self, outline: Outline, guess: Guess | None = None) -> Observation:
        seen = observe_outline(self.model, self.picture, self.picture.full_box(outline.box), outline.mask)
        return seen.following(guess.seen) if guess else seen

    def _named(self, seen: Observation) -> bool:
        return seen.score >= self.strictness


def _is_sure(whole: Observation) -> bool:
    return whole.score > SURE and whole.fits_shape


def _is_worth_trying(cut: Cut, whole: Observation, trims: bool) -> bool:
    """Each costs two descriptions. Two of a kind can make a sure whole, and no object a hopeless one."""
    if whole.fits_shape and whole.score > LIKELY:
        return (cut.pinch > NOTCHED and cut.evenness > EVEN) or (cut.pinch > DEEP and not _is_sure(whole))
    if whole.score < HOPELESS:
        return cut.pinch > DEEP and cut.evenness > APPENDAGE
    return trims or cut.pinch > NOTCHED or cut.evenness > EVEN


def _energy(parts: Sequence[tuple[Outline, Observation]]) -> float:
    return sum(part.energy for _, part in parts)
