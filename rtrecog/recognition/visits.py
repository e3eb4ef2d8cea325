"""From each look's observations to visits: who is who, and when each came and went."""

from collections.abc import Callable, Iterator
from itertools import count
from math import dist
from typing import Literal

from rtrecog.model.model import Model
from rtrecog.recognition.observing import Observation
from rtrecog.recognition.track import Evidence, Track
from rtrecog.results import Event
from rtrecog.settings.recognition import RecognitionSettings

FARTHEST = 3.0  # of its own size: how far a named object may be from where it was last seen


class Visits:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._ids, self._numbers = count(1), count(1)

    @property
    def shown(self) -> list[Track]:
        """A search's guess stays unreported until it has a name, and so does what is out of sight."""
        return [
            t for t in self.tracks if t.certain or (t.decision.state != "pending" and not t.decision.hidden)
        ]

    def id_of(self, track: Track) -> int:
        track.id = track.id or next(self._ids)
        return track.id

    def number_of(self, track: Track) -> int:
        track.number = track.number or next(self._numbers)
        return track.number

    def end(self) -> list[Event]:
        ended, self.tracks = self.tracks, []
        return [change for track in ended for change in self._left(track)]

    def update(
        self,
        observations: list[Observation],
        time: float,
        model: Model,
        settings: RecognitionSettings,
        searching: bool,
        has_gone: Callable[[Observation], bool],
    ) -> Iterator[Event]:
        matched = _matched(self.tracks, observations)
        unexpected = [observation for observation in observations if observation not in matched.values()]
        for first in unexpected:
            self.tracks.append(track := Track(Evidence(model, settings), first, time))
            matched[track] = first
        certain = [
            o for o in observations if o.score >= settings.strictness or (o.outlined and not searching)
        ]
        for track in list(self.tracks):
            was_pending, observation = track.decision.state == "pending", matched.get(track)
            track.see(observation, time, settings.strictness, searching)
            if observation is None and track.decision.label:
                swapped = any(_replaces(other, track) for other in certain)
                track.decision.over |= swapped or (track.decision.hidden and has_gone(track.latest))
            if track.decision.over:
                yield from self._left(track)
                if observation is None:
                    self.tracks.remove(track)
                track.decision, track.id = track.decision.successor(time), None
            elif was_pending and track.decision.state != "pending":
                track.appeared_at = time
                yield self._event("appeared", track)

    def _left(self, track: Track) -> Iterator[Event]:
        if track.decision.state != "pending":
            yield self._event("left", track, track.seen_at - track.appeared_at)

    def _event(self, kind: Literal["appeared", "left"], track: Track, duration: float | None = None) -> Event:
        """Without its frame and time, and with its box in the region's pixels."""
        who = self.id_of(track), track.decision.label, self.number_of(track)
        return Event(kind, 0, 0.0, *who, track.verdict.score, track.latest.box, duration)


def _replaces(observation: Observation, track: Track) -> bool:
    """Whether it is plainly another thing in the same place."""
    unlike = track.evidence.breaks_with(observation) and (track.latest.outlined or observation.score > 0.5)
    return unlike and observation.box.overlap(track.latest.box) > 0.3


def _matched(tracks: list[Track], observations: list[Observation]) -> dict[Track, Observation]:
    """Pair them by place; a name counts too, since a hand can move an object far between two looks."""

    def affinity(pair: tuple[Track, Observation]) -> float:
        track, observation = pair
        before, now = track.latest.box, observation.box
        if not track.accepts(observation):
            return 0
        nearness = max(0, 1 - dist(before.centre, now.centre) / (FARTHEST * max(*before[2:], *now[2:])))
        return before.overlap(now) + (0.2 + nearness if track.decision.label and nearness else 0)

    matched: dict[Track, Observation] = {}
    for pair in sorted(((t, o) for t in tracks for o in observations), key=affinity, reverse=True):
        if affinity(pair) > 0.2 and pair[0] not in matched and pair[1] not in matched.values():
            matched[pair[0]] = pair[1]
    return matched
