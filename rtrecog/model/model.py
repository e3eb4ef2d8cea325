"""Everything that recognition needs, derived from a gallery, and its verdict on a set of views."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rtrecog.arrays import Floats, Image, Integers
from rtrecog.features.describer import Describer
from rtrecog.model.calibration import Calibration
from rtrecog.model.finder import Finder
from rtrecog.model.looks import Looks
from rtrecog.model.matcher import Matcher
from rtrecog.model.poses import Poses
from rtrecog.model.whitening import Space
from rtrecog.results import Match, Verdict
from rtrecog.settings.recognition import TrainingSettings

SHORTLIST = 5
VETO = 0.92  # of an object's energy: a tie goes to the thing that must not be named
AT_HOME = 0.8  # the cosine of a border's cells with those of a backdrop that has been enrolled


@dataclass(frozen=True, eq=False)
class Model:
    names: list[str]
    unwanted: int
    """How many of the matcher's classes, after the objects, are things that must never be named."""
    describer: Describer
    training: TrainingSettings
    calibration: Calibration
    whitening: Space
    matcher: Matcher
    finder: Finder
    poses: Poses
    looks: Looks
    twins: Integers
    """(pairs, 2): an object, and another that it is easily confused with; the nearest pairs first."""

    @cached_property
    def indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def judge(self, features: Floats, strictness: float = 0.5, share: float = 1) -> Verdict:
        """The verdict on one set of views, (n, d) from the describer, of whose energy that share counts."""
        return self.verdict(share * self.matcher.energies(self.whitening(features)), strictness, features[-1])

    def energies(self, features: Floats) -> Floats:
        """(objects,): what ranks the objects for one set of views."""
        return self.matcher.energies(self.whitening(features))[: len(self.names)]

    def verdict(self, energies: Floats, strictness: float, newest: Floats | None = None) -> Verdict:
        """From the matcher's energies alone. The `newest` view's features give a known object's angle."""
        if not self.names:
            return Verdict(state="unknown", best="", score=0.0)
        shortlist = np.argsort(-energies[: len(self.names)], kind="stable")[:SHORTLIST]
        own, best = energies[shortlist], int(shortlist[0])
        rivals = np.full(len(own), energies.max())
        rivals[0] = np.delete(energies, best).max()
        # Whatever is not first shares in the score only as far as it comes up to the first.
        scores = self.calibration.scores(own, rivals) * np.minimum(1, own / (rivals + 1e-12)) ** 2
        vetoed = energies[len(self.names) :][: self.unwanted].max(initial=0) >= VETO * own[0]
        matches = tuple(
            Match(self.names[index], 0.0 if vetoed else float(score))
            for index, score in zip(shortlist, scores, strict=True)
        )
        known = matches[0].score >= strictness and not vetoed
        return Verdict(
            state="known" if known else "unknown",
            best=matches[0].name,
            score=matches[0].score,
            matches=matches,
            angle=self.poses.angle(best, newest) if known and newest is not None else None,
        )

    def is_at_home(self, picture: Image, border: Floats) -> bool:
        """Whether it has an enrolled scene's backdrop and light, by its border's colour and cells."""
        return self.looks.has_backdrop(picture) and self.finder.familiarity(border) > AT_HOME

    def strength(self, energies: Floats) -> float:
        """The score that the strongest class would get, were it an object."""
        return float(self.calibration.scores(*np.sort(energies)[:-3:-1, None])[0])

    def lookalikes(self, name: str) -> list[str]:
        """The other objects that this one is easily confused with, the nearest first."""
        return [self.names[other] for other in self.twins[self.twins[:, 0] == self.indices[name], 1]]
