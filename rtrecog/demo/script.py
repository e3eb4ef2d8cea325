"""What the demo films, and how its results are marked."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from rtrecog.arrays import Image
from rtrecog.demo.render import Bench, Pose, turntable, visit

ENROLLED = ("mug", "can", "carton", "cube")
STRANGER = "vase"
FPS = 20
# None of these is at the height, size or place at which it was enrolled.
VISITS = (
    Pose("can", angle=-40, x=0.42, y=0.55, size=0.64, tilt=13),
    Pose("mug", angle=-53, x=0.56, y=0.57, size=0.66, tilt=27),
    Pose(STRANGER, angle=0, x=0.48, y=0.54, size=0.6, tilt=17),
    Pose("cube", angle=111, x=0.38, y=0.62, size=0.48, tilt=26),
    Pose("carton", angle=137, x=0.6, y=0.53, size=0.62, tilt=14),
)
GAP, STAY = 12, 34
"""Frames of the empty bench before each visit, and frames of the visit."""


class Mark(NamedTuple):
    shown: str
    enrolled: bool
    said: list[str | None]
    """The label of each visit that was reported meanwhile; None for an unknown object."""

    @property
    def right(self) -> bool:
        return self.said == [self.shown if self.enrolled else None]


def enrollment_frames(name: str) -> Iterator[Image]:
    return turntable(Bench(480, 360), name, frames_per_turn=72, turns=1.4, empty=3 * FPS)


def replay_frames() -> Iterator[Image]:
    bench = Bench(seed=1)
    for pose in VISITS:
        yield from (bench.frame() for _ in range(GAP))
        yield from visit(bench, pose, STAY, turn=100)
    yield from (bench.frame() for _ in range(GAP))


def photo() -> Image:
    return Bench(seed=2).frame(Pose("mug", angle=200, y=0.52, size=0.9, tilt=25))


def marks(events: Iterable[Mapping[str, Any]], frames: int, enrolled: Container[str]) -> list[Mark]:
    """Set the events of the first `frames` of the replay beside the visits that those frames hold whole."""
    period = GAP + STAY
    said = defaultdict(list)
    for event in events:
        if event["event"] == "appeared":
            said[max(0, event["frame"] - GAP) // period].append(event["label"])
    shown = enumerate(VISITS[: frames // period])
    return [Mark(pose.name, pose.name in enrolled, said[index]) for index, pose in shown]
