"""The things within one outline: mostly a single one, but several where they touch or stand close."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from statistics import fmean

from rtrecog.model.model import Model
from rtrecog.outlining.background import Foreground
from rtrecog.outlining.foreground import NOISE
from rtrecog.outlining.outlines import SMALLEST_PART, Cut, Outline, cuts_through, share_out
from rtrecog.recognition.carrying import Guess
from rtrecog.recognition.observing import Observation
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.silhouettes import Silhouette
from rtrecog.recognition.traces import RIGID
from rtrecog.threads import in_parallel

SAME_OUTLINE, LIKE_OUTLINE = 0.75, 0.6  # overlap
CUTS = 3
NOTCHED, DEEP, WAIST = 0.11, 0.3, 0.8  # pinches
COMPARABLE, EVEN = 0.55, 0.7
PROMISING, LIKELY = 0.2, 0.8  # scores
APPENDAGE = 0.45  # of a thing's area: a smaller nameless part that comes with it is a string or a tag
# The energy that parts need, beside the whole's. One alone has had several tries; two have no such luck.
ONE_PART, SEVERAL_PARTS, SEVERAL_AT_A_GLANCE = 1.25, 0.85, 0.62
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
        seen = (not alone and self._divided(whole, outlined)) or [self._silhouette(whole).seen]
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
        together = self._silhouette(whole, steady[0]).seen
        return seen if self._beat(seen, together) or not self._named(together) else [together]

    def _things_at(self, outline: Outline, guess: Guess | None) -> list[Observation]:
        """A thing is cut up only when it is new, or its outline is."""
        overlap = guess.seen.trace.outline.box.overlap(outline.box) if guess else 0
        if guess and guess.fresh and overlap > LIKE_OUTLINE:
            return [guess.seen.at(self.picture, outline)]
        whole = self._silhouette(outline, guess)
        settled = overlap > SAME_OUTLINE or (guess and self._named(guess.seen) and self._named(whole.seen))
        return [whole.seen] if settled else self._cut_up(whole)

    def _cut_up(self, whole: Silhouette, cuts: int = CUTS) -> list[Observation]:
        parts = self._parts(whole, islice(cuts_through(whole.outline), 1 if whole.is_sure else cuts))
        if len(parts) < 2:
            return [part.seen for part in parts or [whole]]
        return [one for part in parts for one in self._cut_up(part, cuts - 1)]

    def _parts(self, whole: Silhouette, cuts: Iterable[Cut]) -> list[Silhouette]:
        """The things that the best of the cuts sets apart; none if the whole is the likelier."""
        best, most = None, 0.0
        for cut in cuts:
            halves = self._solid_halves(cut, whole)
            if len(halves) > 1 and not self._named(whole.seen) and self._is_gap_or_waist(cut):
                return list(in_parallel(self._silhouette, halves))
            if (
                _is_plausible(cut, whole, len(halves) == 1)
                and (energy := self._promise(halves, whole)) > most
            ):
                best, most = cut, energy
        if best is None:
            return []
        # Without deep notches, the rest of a named whole is no neighbour.
        one = self._named(whole.seen) and best.pinch < DEEP
        least = whole.outline.area if one else APPENDAGE * max(half.area for half in best.halves)
        described = in_parallel(self._silhouette, self._solid_halves(best, whole))
        parts = [part for part in described if self._named(part.seen) or part.outline.area >= least]
        return parts if self._beat([part.seen for part in parts], whole.seen) else []

    def _promise(self, halves: Sequence[Outline], whole: Silhouette) -> float:
        """Their energy at a glance; 0 if they are not worth a description each."""
        glanced = map(whole.glance_at, halves)
        energies = [own.max() for own in glanced if self.model.verdict(own, 1).score > PROMISING]
        several = len(energies) > 1 and fmean(energies) > SEVERAL_AT_A_GLANCE * whole.seen.energy
        return sum(energies) if several or max(energies, default=0) > ONE_PART * whole.seen.energy else 0

    def _solid_halves(self, cut: Cut, whole: Silhouette) -> list[Outline]:
        return [half for half in cut.halves if self._is_solid(half, whole.outline)]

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

    def _silhouette(self, outline: Outline, guess: Guess | None = None) -> Silhouette:
        silhouette = Silhouette(self.model, self.picture, outline)
        if guess:
            silhouette.seen = silhouette.seen.following(guess.seen)
        return silhouette

    def _named(self, seen: Observation) -> bool:
        return seen.score >= self.strictness


def _is_plausible(cut: Cut, whole: Silhouette, trims: bool) -> bool:
    """By its shape. Two of a kind can make a sure whole, and two boxes can stand flush, with no notch."""
    notched, even = cut.pinch > NOTCHED, cut.evenness > EVEN
    if not whole.seen.fits_shape:
        return True
    if whole.seen.score > LIKELY:
        return (notched and even) or (cut.pinch > DEEP and not whole.is_sure)
    return notched or (whole.seen.score > PROMISING and (trims or even))
