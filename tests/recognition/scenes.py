"""Playing rendered scenes to a recogniser."""

from rtrecog.demo.render import Bench, Pose

BENCH = Bench()
EMPTY = BENCH.frame()


def showing(*poses):
    return BENCH.frame(*(Pose(pose, 31) if isinstance(pose, str) else pose for pose in poses))


def play(recognizer, *stretches, fps=10, start=0):
    """The result of each frame of (seconds, picture or function of time)."""
    results = []
    for seconds, picture in stretches:
        for _ in range(round(seconds * fps)):
            time = start + len(results) / fps
            results.append(recognizer.update(picture(time) if callable(picture) else picture, time))
    return results


def events(results):
    return [(event.event, event.label) for result in results for event in result.events]


def arrivals(results):
    return sorted(label or "unknown" for event, label in events(results) if event == "appeared")


def labels(result):
    return [sighting.label for sighting in sorted(result.objects, key=lambda sighting: sighting.box.x)]
