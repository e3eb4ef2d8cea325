"""From a station's results to totals, and to the events of zones and lines."""

from collections import Counter as Tally
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from threading import Lock

from rtrecog.boxes import Box
from rtrecog.counting.places import LineWatch, Passage, ZoneWatch
from rtrecog.results import STRANGERS, Event, FrameResult, Sighting, Totals
from rtrecog.settings.counting import CountingSettings

REMEMBERED = 1000  # things; one that has left may yet come back under a name
VISIT = None


@dataclass
class _Thing:
    name: str | None = None
    """What it is counted under, from its first `appeared` on."""
    visit: Event | None = None
    """The `appeared` of the visit that is going on."""
    deeds: Tally[Passage | None] = field(default_factory=Tally)
    untold: list[Passage] = field(default_factory=list)
    """What it did outside a visit, which is told when the next one begins."""
    zones: dict[str, ZoneWatch] = field(default_factory=dict)
    lines: dict[str, LineWatch] = field(default_factory=dict)
    settled_at: Box | None = None
    """While its box stays here, there is nothing to work out."""


class Counter:
    """One track is one thing, and all that it did is counted under the last name that it had.

    Any thread may call `totals` and `reset`; the rest is for the station's.
    """

    def __init__(self, settings: CountingSettings | None = None) -> None:
        self.settings = settings or CountingSettings()
        self._things: dict[int, _Thing] = {}
        self._counts: dict[Passage | None, Tally[str]] = {}
        self._lock = Lock()
        self._publish()

    def totals(self) -> Totals:
        """A snapshot that is ready for JSON, and is not to be changed. Strangers have the key "".

        {"visits": {name: n}, "zones": {zone: {name: n}},
         "lines": {line: {"forward": {name: n}, "backward": {name: n}}}}
        """
        return self._totals

    def reset(self) -> None:
        """Start again from nothing. What is in view now is not counted a second time."""
        with self._lock:
            self._counts.clear()
            for thing in self._things.values():
                thing.deeds.clear()
            self._publish()

    def configure(self, settings: CountingSettings) -> None:
        """Go on with other zones and lines. Those that keep their names keep their totals."""
        with self._lock:
            self.settings = settings
            for deed in list(self._counts):
                if deed and deed.zone not in settings.zones and deed.line not in settings.lines:
                    del self._counts[deed]
                    for thing in self._things.values():
                        del thing.deeds[deed]
            for thing in self._things.values():
                thing.settled_at = None
            self._publish()

    def rename(self, names: Mapping[str, str]) -> None:
        """What was counted under each old name goes to its new one."""
        with self._lock:
            before, self._counts = self._counts, {}
            for deed, counts in before.items():
                for name, times in counts.items():
                    self._add(deed, names.get(name, name), times)
            for thing in self._things.values():
                thing.name = thing.name and names.get(thing.name, thing.name)
            self._publish()

    def update(self, result: FrameResult) -> FrameResult:
        """Count what the result shows. It comes back with the events of zones and lines among its own."""
        if not result.events and not any(map(self._needs_a_look, result.objects)):
            return result
        with self._lock:
            events = [told for event in result.events for told in self._note(event)]
            for sighting in filter(self._needs_a_look, result.objects):
                events += self._follow(sighting, result)
            if events:
                self._publish()
        return result if len(events) == len(result.events) else replace(result, events=tuple(events))

    def _needs_a_look(self, sighting: Sighting) -> bool:
        thing = self._things.get(sighting.track)
        watched = self.settings.zones or self.settings.lines or (thing and (thing.zones or thing.lines))
        return bool(watched) and (thing is None or thing.settled_at != sighting.box)

    def _note(self, event: Event) -> Iterator[Event]:
        thing = self._thing(event.track)
        if event.event == "appeared":
            self._count_as(thing, event.label or STRANGERS)
            yield event
            yield from (_told(passage, event) for passage in thing.untold)
            thing.visit, thing.untold = event, []
        else:
            zones = [name for name, watch in thing.zones.items() if watch.inside]
            yield from (_told(Passage("exited", zone), event) for zone in zones)
            yield event
            thing.visit, thing.untold = None, [Passage("entered", zone) for zone in zones]

    def _follow(self, sighting: Sighting, result: FrameResult) -> Iterator[Event]:
        thing = self._thing(sighting.track)
        for passage in filter(None, self._passages(thing, sighting.box, result.time)):
            if passage.event != "exited":
                thing.deeds[passage] += 1
                if thing.name is not None:
                    self._add(passage, thing.name, 1)
            if thing.visit:
                now = replace(thing.visit, frame=result.frame, time=result.time)
                yield _told(passage, replace(now, score=sighting.score, box=sighting.box))
            else:
                thing.untold.append(passage)

    def _passages(self, thing: _Thing, box: Box, time: float) -> Iterator[Passage | None]:
        zones, lines = self.settings.zones, self.settings.lines
        for name in sorted(thing.zones.keys() - zones.keys()):
            if thing.zones.pop(name).inside:
                yield Passage("exited", name)
        for name, zone in zones.items():
            yield thing.zones.setdefault(name, ZoneWatch(name)).follow(box, time, Box(*zone))
        # A line that is moved past a thing has not been crossed by it.
        kept = {name: watch for name, watch in thing.lines.items() if watch.ends == lines.get(name)}
        thing.lines = {name: kept.get(name) or LineWatch(name, ends, box) for name, ends in lines.items()}
        yield from (watch.follow(box, time) for watch in thing.lines.values())
        undecided = any(
            watch.back_since is not None for watch in (*thing.zones.values(), *thing.lines.values())
        )
        thing.settled_at = None if undecided else box

    def _count_as(self, thing: _Thing, name: str) -> None:
        if thing.name is None:
            thing.deeds[VISIT] = 1
        for deed, times in thing.deeds.items():
            if thing.name is not None:
                self._add(deed, thing.name, -times)
            self._add(deed, name, times)
        thing.name = name

    def _add(self, deed: Passage | None, name: str, times: int) -> None:
        self._counts.setdefault(deed, Tally())[name] += times

    def _thing(self, track: int) -> _Thing:
        if track not in self._things and len(self._things) >= REMEMBERED:
            self._things.pop(next((old for old, thing in self._things.items() if not thing.visit), -1), None)
        return self._things.get(track) or self._things.setdefault(track, _Thing())

    def _publish(self) -> None:
        def by_name(deed: Passage | None) -> dict[str, int]:
            return {name: count for name, count in sorted(self._counts.get(deed, {}).items()) if count > 0}

        self._totals: Totals = {
            "visits": by_name(VISIT),
            "zones": {zone: by_name(Passage("entered", zone)) for zone in self.settings.zones},
            "lines": {
                line: {way: by_name(Passage("crossed", None, line, way)) for way in ("forward", "backward")}
                for line in self.settings.lines
            },
        }


def _told(passage: Passage, event: Event) -> Event:
    return replace(event, duration=None, **passage._asdict())
