"""One place that is being followed: its window of views, and the decision on them."""

from collections import deque

from rtrecog.boxes import Box
from rtrecog.features.crops import Crop
from rtrecog.model.model import Model
from rtrecog.recognition.observing import LEAST_FIT, Observation, Picture
from rtrecog.recognition.steadiness import Decision, holding_score
from rtrecog.results import Verdict
from rtrecog.settings.recognition import RecognitionSettings

STEADY = 0.85  # overlap of its boxes at two looks


class Evidence:
    """An object's last distinct views, whose subspace the matcher judges."""

    def __init__(self, model: Model, settings: RecognitionSettings) -> None:
        self._model, self._strictness = model, settings.strictness
        self._window = model.matcher.window(settings.window)
        self._distinct: deque[Observation] = deque(maxlen=settings.window)
        self._verdict: Verdict | None = None
        self._sure: Observation | None = None

    @property
    def crops(self) -> list[Crop]:
        return [observation.crop for observation in self._distinct]

    def breaks_with(self, observation: Observation) -> bool:
        """Whether it shows another thing than the window does."""
        if self._verdict is None:
            return False
        if observation.score >= self._strictness:
            return observation.best != self._verdict.best or (
                not self._verdict.label and self._unlike(observation)
            )
        return self._unlike(observation) and not self.supports(observation, self._verdict.best)

    def supports(self, observation: Observation, name: str) -> bool:
        """A weak view must also resemble the last sure one, or a name would slide onto what was behind."""
        if observation.best != name or observation.score < holding_score(self._strictness):
            return False
        calibration, sure = self._model.calibration, self._sure or observation
        least = (calibration.same_object + calibration.another_object) / 2
        return observation.score >= self._strictness or bool(observation.vector @ sure.vector > least)

    def add(self, observation: Observation) -> Verdict:
        if self.breaks_with(observation):
            self._window.clear()
            self._distinct.clear()
            self._sure = None
        if observation.score >= self._strictness:
            self._sure = observation
        # Neighbouring frames are nearly one view; only what is new may push an older view out,
        if (
            not self._distinct
            or observation.vector @ self._distinct[-1].vector < self._model.calibration.same_view
        ):
            self._distinct.append(observation)
        # unless the older ones outvote what goes on being seen.
        elif self._verdict and (observation.score >= self._strictness) == bool(self._verdict.label):
            return self._verdict
        self._window.push_embedded(*observation.embedded)
        energies = self._model.matcher.energies_of(self._window)
        self._verdict = self._model.verdict(energies, self._strictness, observation.features)
        return self._verdict

    def _unlike(self, observation: Observation) -> bool:
        return bool(observation.vector @ self._distinct[-1].vector < self._model.calibration.another_object)


class Track:
    def __init__(self, evidence: Evidence, first: Observation, time: float) -> None:
        self.number: int | None = None
        """Given once the track is reported."""
        self.appeared_at = self.seen_at = time
        self.evidence = evidence
        self.latest = first
        self.decision = Decision(time)
        self.id: int | None = None
        """Given once the track is reported, and anew for each visit."""
        self.verdict = Verdict(state="pending", best=first.best, score=first.score)
        """The last one that agreed with the decision."""
        self.certain = False
        """There is some object here now, whether or not an enrolled one."""
        self.moving = False

    def place_in(self, picture: Picture) -> Box:
        """Where it is in a frame between two looks."""
        box, fit = self.latest.moved_in(picture) if self.moving else (self.latest.box, 0)
        return box if fit > LEAST_FIT else self.latest.box

    def accepts(self, observation: Observation) -> bool:
        """A named object is not lost to whatever covers it."""
        return self.decision.label is None or self.evidence.supports(observation, self.decision.label)

    def see(self, observation: Observation | None, time: float, strictness: float, searching: bool) -> None:
        self.certain = observation is not None and observation.outlined and not searching
        if observation is None:
            self.decision.update(None, time, strictness)
            return
        self.seen_at = time
        self.moving = self.latest.box.overlap(observation.box) < STEADY and self.decision.label is not None
        verdict, self.latest = self.evidence.add(observation), observation
        self.decision.update(verdict, time, strictness, may_be_stranger=self.certain)
        if self.decision.upheld_by(verdict, strictness) or self.decision.over:
            self.verdict = verdict
