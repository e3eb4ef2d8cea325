"""One place that is being followed: its window of views, and the decision on them."""

from collections import deque

from rtrecog.boxes import Box
from rtrecog.features.crops import Crop
from rtrecog.model.model import Model
from rtrecog.recognition.carrying import shifted
from rtrecog.recognition.observing import Observation
from rtrecog.recognition.picture import Picture
from rtrecog.recognition.steadiness import Decision, Place, holding_score
from rtrecog.results import Verdict
from rtrecog.settings.recognition import RecognitionSettings

TRIAL, GRACE = 0.8, 2.0  # seconds for a search's find to earn a name, and to keep it on weak views alone
STEADY = 0.85  # overlap of its boxes at two looks
GROWTH, GROWING_FOR = 1.08, 0.7  # a moving thing that has grown by this within these seconds is coming nearer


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
                not self._verdict.label and self.is_unlike(observation)
            )
        return self.is_unlike(observation) and not self.supports(observation, self._verdict.best)

    def supports(self, observation: Observation, name: str) -> bool:
        """A weak view must also resemble the last sure one, or a name would slide onto what was behind."""
        if observation.best != name or observation.score < holding_score(self._strictness):
            return False
        sure = self._sure or observation
        if (
            observation.score < self._strictness
            and not observation.certain
            and observation.time - sure.time > GRACE
        ):
            return False
        return observation.score >= self._strictness or self._are_alike(observation, sure)

    def has_seen(self, observation: Observation) -> bool:
        return any(self._are_alike(observation, view) for view in self._distinct)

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

    def is_unlike(self, observation: Observation) -> bool:
        least = self._model.calibration.another_object
        return bool(self._distinct and observation.vector @ self._distinct[-1].vector < least)

    def _are_alike(self, one: Observation, other: Observation) -> bool:
        calibration = self._model.calibration
        return bool(one.vector @ other.vector > (calibration.same_object + calibration.another_object) / 2)


class Track:
    def __init__(self, evidence: Evidence, first: Observation, time: float) -> None:
        self.number: int | None = None
        """Given once the track is reported."""
        self.appeared_at = self.seen_at = self._hoped_at = time
        self.evidence = evidence
        self.latest = first
        self.decision = Decision(time)
        self.id: int | None = None
        """Given once the track is reported, and anew for each visit."""
        self.verdict = Verdict(state="pending", best=first.best, score=first.score)
        """The last one that agreed with the decision."""
        self.missed: Place | None = None
        self.moving = False
        self._largest, self._grew_at = first.box.area, time

    @property
    def shown(self) -> bool:
        """A search's guess stays unreported until it has a name, and so does what is out of sight."""
        if self.decision.state == "pending":
            return self.latest.certain and not self.missed
        return not self.decision.hidden and not (self.missed and self.moving)  # it is no longer at its box

    @property
    def settled(self) -> bool:
        latest, decision = self.latest, self.decision
        carried = latest.time < self.seen_at and not (self.missed or latest.outdated)
        return carried and not self.moving and decision.state != "pending" and decision.is_undisputed

    def is_vain(self, time: float) -> bool:
        """A guess that has stayed one. Given looks without end, anything would get a name by luck."""
        return self.decision.state == "pending" and not self.latest.certain and time - self._hoped_at > TRIAL

    def place_in(self, picture: Picture) -> Box:
        """Where it is in a frame between two looks."""
        latest = self.latest
        if self.moving and not self.missed:
            return shifted(latest.box, latest.trace.step_to(picture), picture)
        return latest.box

    def continues_in(self, observation: Observation) -> bool:
        return observation.trace.thing is self.latest.trace.thing

    def is_handed_back_in(self, observation: Observation) -> bool:
        """A stranger has no name to be known by, where a hand has put it down."""
        awaited = self.missed == "covered" and self.decision.state == "unknown"
        return awaited and observation.outlined and self.evidence.has_seen(observation)

    def accepts(self, observation: Observation) -> bool:
        """A visit is not lost to whatever covers the thing or takes its place."""
        if self.decision.label and not self.decision.over:
            return self.evidence.supports(observation, self.decision.label)
        return (
            self.decision.state == "pending"
            or self.continues_in(observation)
            or not self.evidence.is_unlike(observation)
        )

    def see(self, observation: Observation, time: float, strictness: float) -> None:
        moved = self.latest.box.overlap(observation.box) < STEADY
        if observation.best != self.latest.best or observation.score >= strictness:
            self._hoped_at = time
        self.seen_at, self.missed, self.latest = time, None, observation
        verdict = self.evidence.add(observation)
        coming = self._is_approaching(observation, time)
        self.decision.update(verdict, time, strictness, certain=observation.certain, coming=coming)
        self.moving = moved and self.decision.state != "pending"
        if self.decision.upheld_by(verdict, strictness) or self.decision.over:
            self.verdict = verdict

    def miss(self, time: float, place: Place) -> None:
        self.missed = place
        self.decision.miss(time, place, over_the_edge=self.latest.trace.cut)

    def _is_approaching(self, observation: Observation, time: float) -> bool:
        """Such a thing may yet be named, once more of it can be seen."""
        if observation.box.area > GROWTH * self._largest:
            self._largest, self._grew_at = observation.box.area, time
        return any(observation.trace.step) and time - self._grew_at < GROWING_FOR
