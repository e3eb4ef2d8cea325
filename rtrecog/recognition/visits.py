"""From each look's observations to visits: who is who, and when each came and went."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count, product
from math import dist
from typing import Literal

from rtrecog.model.model import Model
from rtrecog.recognition.observing import Observation
from rtrecog.recognition.steadiness import LINGER, Place
from rtrecog.recognition.track import Evidence, Track
from rtrecog.results import Event
from rtrecog.settings.recognition import RecognitionSettings

UNMOVED = 0.7  # overlap
# Of its own size: how far a named object may be from where it was last seen; and one that was leaving.
FARTHEST, AT_THE_EDGE = 3.0, 1.0


class Visits:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._ids, self._numbers = count(1), count(1)
        self._interrupted: list[Track] = []
        self._resumed_at: float | None = None

    @property
    def shown(self) -> list[Track]:
        return [track for track in self.tracks if track.shown]

    @property
    def settled(self) -> bool:
        """Nothing is in doubt or moves fast."""
        return all(track.settled or (track.missed and not track.shown) for track in self.tracks)

    def id_of(self, track: Track) -> int:
        track.id = track.id or next(self._ids)
        return track.id

    def number_of(self, track: Track) -> int:
        track.number = track.number or next(self._numbers)
        return track.number

    def end(self, interrupted: bool = False) -> list[Event]:
        """If the frames are only `interrupted`, what then still stands in its place keeps its number."""
        ended, self.tracks = self.tracks, []
        standing = [track for track in (*self._interrupted, *ended) if not any(track.latest.trace.step)]
        self._interrupted, self._resumed_at = standing if interrupted else [], None
        return [change for track in ended for change in self._left(track)]

    def forget_interrupted(self) -> None:
        self._interrupted = []

    def update(
        self,
        observations: list[Observation],
        time: float,
        model: Model,
        settings: RecognitionSettings,
        place_of: Callable[[Observation], Place],
    ) -> Iterator[Event]:
        matched = _matched(self.tracks, observations, settings.strictness)
        unexpected = [observation for observation in observations if observation not in matched.values()]
        self._resumed_at = time if self._resumed_at is None else self._resumed_at
        if time - self._resumed_at > LINGER:
            self.forget_interrupted()
        self.tracks = [track for track in self.tracks if not _is_superseded(track, matched)]
        for first in unexpected:
            self.tracks.append(track := Track(Evidence(model, settings), first, time))
            matched[track], track.number = first, self._former_number(first)
        certain = [o for o in observations if o.score >= settings.strictness or o.certain]
        for track in list(self.tracks):
            was_pending, observation = track.decision.state == "pending", matched.get(track)
            if observation:
                track.see(observation, time, settings.strictness)
            else:
                taken = any(_replaces(other, track) for other in certain)
                track.miss(time, "taken" if taken else place_of(track.latest))
            if track.decision.over:
                yield from self._left(track)
                if observation is None:
                    self.tracks.remove(track)
                track.decision, track.id = track.decision.successor(time), None
            elif was_pending and track.decision.state != "pending":
                track.appeared_at = time
                yield self._event("appeared", track)

    def _former_number(self, first: Observation) -> int | None:
        for track in self._interrupted:
            before = track.latest
            alike = before.best == first.best and not track.evidence.is_unlike(first)
            if alike and before.box.overlap(first.box) > UNMOVED:
                self._interrupted.remove(track)
                return track.number
        return None

    def _left(self, track: Track) -> Iterator[Event]:
        if track.decision.state != "pending":
            yield self._event("left", track, max(0, track.seen_at - track.appeared_at))

    def _event(self, kind: Literal["appeared", "left"], track: Track, duration: float | None = None) -> Event:
        """Without its frame and time, and with its box in the region's pixels."""
        who = self.id_of(track), track.decision.label, self.number_of(track)
        return Event(kind, 0, 0.0, *who, track.verdict.score, track.latest.box, duration)


def _are_two(track: Track, heir: Track | None, seen: Observation) -> bool:
    """Whether the track that `seen` continues stood free beside this one, and so is another thing."""
    beside = heir is not None and heir.latest.certain and heir.appeared_at <= track.seen_at
    return beside and not track.continues_in(seen) and not track.latest.box.overlap(seen.box)


def _is_superseded(track: Track, matched: Mapping[Track, Observation]) -> bool:
    """It was following a thing that has turned out to be an earlier track's."""
    undecided = track.decision.state == "pending" and track not in matched
    return undecided and any(map(track.continues_in, matched.values()))


def _replaces(observation: Observation, track: Track) -> bool:
    """Whether it is plainly another thing in the same place."""
    unlike = track.evidence.breaks_with(observation) and (track.latest.outlined or observation.score > 0.5)
    return unlike and observation.box.overlap(track.latest.box) > 0.3


def _matched(
    tracks: list[Track], observations: list[Observation], strictness: float
) -> dict[Track, Observation]:
    """Pair them by their pixels, or else by place; a name counts too, since a hand can move an object far."""
    pairs = list(product(tracks, observations))
    heirs = {seen: track for track, seen in pairs if track.continues_in(seen)}
    pairs = [(track, seen) for track, seen in pairs if not _are_two(track, heirs.get(seen), seen)]
    returns = [(track, seen) for track, seen in pairs if track.is_handed_back_in(seen)]
    heirs |= {seen: track for track, seen in returns}

    def affinity(pair: tuple[Track, Observation]) -> float:
        track, observation = pair
        before, now, label = track.latest.box, observation.box, track.decision.label
        if track.decision.state == "pending" and heirs.get(observation, track) is not track:
            return 0
        if pair not in returns and not track.accepts(observation):
            return 0
        reach = (AT_THE_EDGE if track.latest.is_leaving else FARTHEST) * max(*before[2:], *now[2:])
        nearness = max(0, 1 - dist(before.centre, now.centre) / reach)
        named = 0.2 + nearness if label and nearness else 0
        same = track.continues_in(observation) and (label or observation.score < strictness)
        return before.overlap(now) + named + 0.25 * (heirs.get(observation) is track) + 2 * bool(same)

    matched: dict[Track, Observation] = {}
    affinities = {pair: affinity(pair) for pair in pairs}
    for pair in sorted(affinities, key=affinities.__getitem__, reverse=True):
        if affinities[pair] > 0.2 and pair[0] not in matched and pair[1] not in matched.values():
            matched[pair[0]] = pair[1]
    return matched
