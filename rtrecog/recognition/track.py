"""One place that is being followed: its window of views, and the decision on them."""

from collections import deque

import numpy as np

from rtrecog.features.crops import Crop
from rtrecog.model.model import Model
from rtrecog.recognition.observing import Observation
from rtrecog.recognition.steadiness import Decision
from rtrecog.results import Verdict
from rtrecog.settings.recognition import RecognitionSettings

ANOTHER_OBJECT, SAME_VIEW = 0.3, 0.93  # cosines between one view and the one before
RECENT_LOOKS = 4


class Evidence:
    """An object's distinct views, which rank the references, and its last looks, which verify the best."""

    def __init__(self, model: Model, settings: RecognitionSettings) -> None:
        self._model, self._strictness = model, settings.strictness
        self._window = model.window(settings.window)
        self._admitted: deque[Observation] = deque(maxlen=settings.window)
        self._recent: deque[Observation] = deque(maxlen=RECENT_LOOKS)
        self._verdict: Verdict | None = None

    @property
    def crops(self) -> list[Crop]:
        return [observation.crop for observation in self._admitted]

    def breaks_with(self, observation: Observation) -> bool:
        return bool(self._recent) and bool(observation.vector @ self._recent[-1].vector < ANOTHER_OBJECT)

    def add(self, observation: Observation) -> Verdict:
        if self._verdict and all(look is observation for look in self._recent):
            return self._verdict
        verdict = self._verdict_with(observation, afresh=self.breaks_with(observation))
        if any(match.score >= self._strictness > verdict.score for match in verdict.matches):
            # The last looks show another object than the window as a whole does.
            verdict = self._verdict_with(observation, afresh=True)
        self._verdict = verdict
        return verdict

    def _verdict_with(self, observation: Observation, afresh: bool) -> Verdict:
        if afresh:
            self._window.clear()
            self._admitted.clear()
            self._recent.clear()
        self._recent.append(observation)
        # Neighbouring frames are nearly one view; only what is new may push an older view out.
        if not self._admitted or observation.vector @ self._admitted[-1].vector < SAME_VIEW:
            self._window.push_embedded(*observation.embedded)
            self._admitted.append(observation)
        vectors = np.array([look.vector for look in self._recent])
        return self._model.verdict(
            self._window.similarities(), vectors, self._strictness, not observation.outlined
        )


class Track:
    def __init__(self, evidence: Evidence, first: Observation, time: float) -> None:
        self.evidence = evidence
        self.latest = first
        self.decision = Decision(time)
        self.id: int | None = None
        """Given once the track is reported, and anew for each visit."""
        self.verdict = Verdict(state="pending", best=first.best, score=first.score)
        """The last one that agreed with the decision."""
        self.certain = False
        """There is some object here now, whether or not an enrolled one."""

    def see(self, observation: Observation | None, time: float, strictness: float, searching: bool) -> None:
        self.certain = observation is not None and observation.outlined and not searching
        if observation is None:
            self.decision.update(None, time, strictness)
            return
        broken = self.evidence.breaks_with(observation)
        verdict, self.latest = self.evidence.add(observation), observation
        self.decision.update(verdict, time, strictness, may_be_stranger=self.certain)
        upheld = self.decision.upheld_by(verdict, strictness)
        if broken and not upheld and (self.certain or verdict.state == "known"):
            self.decision.over = True  # swapped, so there is no name to wait for
        if upheld or self.decision.over:
            self.verdict = verdict
