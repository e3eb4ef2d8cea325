"""One place that is being followed, with its window of views."""

from collections import deque

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.recognition.model import Model
from rtrecog.recognition.observing import Observation
from rtrecog.recognition.steadiness import Decision
from rtrecog.results import Verdict
from rtrecog.settings import RecognitionSettings
from rtrecog.vision.crops import Crop

ANOTHER_OBJECT, SAME_VIEW = 0.35, 0.95  # cosines between one view and the one before
RECENT_LOOKS = 4


class Track:
    def __init__(self, model: Model, settings: RecognitionSettings, first: Observation, time: float) -> None:
        self.latest = first
        self.decision = Decision(time)
        self.id: int | None = None
        """Given once the track is reported, and anew for each visit."""
        self.verdict = Verdict(state="pending", best=first.best, score=first.score)
        self.found = True
        self.restart(model, settings)

    def restart(self, model: Model, settings: RecognitionSettings) -> None:
        """Forget the views, which belong to the space of the model that described them."""
        self._model, self._strictness = model, settings.strictness
        self._window = model.window(settings.window)
        self._admitted: deque[Observation] = deque(maxlen=settings.window)
        self._recent: deque[Floats] = deque(maxlen=RECENT_LOOKS)

    @property
    def crops(self) -> list[Crop]:
        return [observation.crop for observation in self._admitted]

    def see(self, observation: Observation | None, time: float, searching: bool) -> None:
        self.found = observation is not None
        if observation is None:
            self.decision.update(None, time, self._strictness)
            return
        swapped = bool(self._recent) and observation.vector @ self._recent[-1] < ANOTHER_OBJECT
        verdict = self._verdict_with(observation, afresh=swapped)
        if any(match.score >= self._strictness > verdict.score for match in verdict.matches):
            # The latest views show another object than the window as a whole does.
            verdict = self._verdict_with(observation, afresh=True)
        self.latest = observation
        upheld = self.decision.upheld_by(verdict, self._strictness)
        self.decision.update(
            verdict, time, self._strictness, may_be_stranger=observation.outlined and not searching
        )
        self.decision.over |= (
            swapped and not upheld and (verdict.state == "known" or (observation.outlined and not searching))
        )
        if upheld or self.decision.over:
            self.verdict = verdict

    def _verdict_with(self, observation: Observation, afresh: bool) -> Verdict:
        if afresh:
            self._window.clear()
            self._admitted.clear()
            self._recent.clear()
        self._recent.append(observation.vector)
        # Neighbouring frames are nearly one view; only what is new may push an older view out.
        if not self._admitted or observation.vector @ self._admitted[-1].vector < SAME_VIEW:
            self._window.push_embedded(*observation.embedded)
            self._admitted.append(observation)
        return self._model.verdict(self._window.similarities(), np.array(self._recent), self._strictness)
