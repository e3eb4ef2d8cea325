"""What holds for a station from one frame to the next."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rtrecog.results import Totals
from rtrecog.settings.counting import CountingSettings
from rtrecog.settings.recognition import Area


class Status(NamedTuple):
    available: bool
    """The source is giving pictures."""
    objects: Mapping[str, str]
    """The names that can be given, each with an id that outlasts a rename."""
    places: CountingSettings
    ignored: tuple[Area, ...]
    totals: Totals


def totals_in_words(totals: Totals, stranger: str) -> list[str]:
    """A line for the things seen, and one for each zone and each way over a line, unless nothing came."""
    return [f"{title}: {_listed(counts, stranger)}" for title, counts in _titled(totals) if counts]


def _titled(totals: Totals) -> Iterator[tuple[str, dict[str, int]]]:
    yield "Seen", totals["visits"]
    for zone, counts in totals["zones"].items():
        yield f"Entered {zone}", counts
    for line, ways in totals["lines"].items():
        yield from ((f"Crossed {line} {way}", counts) for way, counts in ways.items())


def _listed(counts: dict[str, int], stranger: str) -> str:
    most_first = sorted(counts, key=counts.__getitem__, reverse=True)
    return ", ".join(f"{counts[name]} × {name or stranger}" for name in most_first)
