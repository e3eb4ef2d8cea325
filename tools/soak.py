"""Play a clip round and round through the station, and check that memory stays flat. Linux only.

python tools/soak.py CLIP --model FILE [--frames 500000] [--record]
"""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from rtrecog.drawing.dashboard import dashboard
from rtrecog.drawing.overlay import annotate
from rtrecog.drawing.pen import Pen
from rtrecog.recognition.recognizer import Recognizer
from rtrecog.results import FrameResult
from rtrecog.settings import Settings
from rtrecog.sinks.narration import Summary
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Sink, Stop
from rtrecog.sources.frame import Frame
from rtrecog.sources.opening import open_source
from rtrecog.sources.source import Source
from rtrecog.station.loop import Station
from rtrecog.station.model_file import ModelFile
from rtrecog.station.outputs import Outputs

MOST_GROWTH = 0.05
READINGS = 1000
DRAW_EVERY = 10


class Loop(Source):
    """The clip, opened anew for each round, as one long recording."""

    def __init__(self, clip: Path, frames: int) -> None:
        self.name, self.length = str(clip), frames

    def poll(self, patience: float) -> Iterator[Frame | None]:
        return islice(self._rounds(), self.length)

    def _rounds(self) -> Iterator[Frame]:
        number, time = 0, 0.0
        while True:
            start = time + 1 / 30
            with open_source(self.name, Settings().camera) as source:
                for frame in source:
                    time = start + frame.time
                    yield Frame(frame.image, number, time)
                    number += 1

    def close(self) -> None:
        pass


class Gauge(Sink):
    """Reads the resident memory, and draws the window's picture now and then."""

    def __init__(self, frames: int) -> None:
        self.megabytes: list[float] = []
        self._frames, self._pen = frames, Pen()

    def write(self, frame: Frame, result: FrameResult) -> None:
        if frame.number % DRAW_EVERY == 0:
            dashboard(annotate(frame.image, result, self._pen), result, self._pen, str(frame.number), {})
        if frame.number % max(1, self._frames // READINGS) == 0:
            # Without the pages of libraries, which the system drops and reads back as it likes.
            _, resident, shared, *_ = map(int, Path("/proc/self/statm").read_text().split())
            self.megabytes.append((resident - shared) * os.sysconf("SC_PAGE_SIZE") / 1e6)
        if frame.number % max(1, self._frames // 10) == 0:
            print(f"frame {frame.number:>9,}  {self.megabytes[-1]:.1f} MB", file=sys.stderr)


def soak(clip: Path, model: Path, frames: int, record: bool) -> list[float]:
    model_file, gauge, summary = ModelFile(model), Gauge(frames), Summary(str(clip))
    recognizer = Recognizer(model_file.load().model, Settings().recognition)
    with TemporaryDirectory() as name, ExitStack() as held:
        folder = Path(name)
        video = folder / "soak.mp4" if record else None
        outputs = Outputs(folder / "frames.jsonl", folder / "objects.csv", folder / "events.jsonl", video)
        sinks = [
            held.enter_context(sink) for sink in outputs.open(Settings().outputs, Origin(), Pen(), Stop())
        ]
        Station(Loop(clip, frames), recognizer, [*sinks, summary, gauge], model_file=model_file).run()
    print(summary, file=sys.stderr)
    return gauge.megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--frames", type=int, default=500_000)
    parser.add_argument("--record", action="store_true", help="also encode a video, in the temporary folder")
    megabytes = soak(**vars(parser.parse_args()))
    tenth = max(1, len(megabytes) // 10)  # The first tenth is the warm-up.
    warm, last = median(megabytes[tenth : 2 * tenth]), median(megabytes[-tenth:])
    print(f"{warm:.1f} MB after warm-up, {last:.1f} MB at the end: {last / warm - 1:+.1%}")
    sys.exit(last / warm - 1 >= MOST_GROWTH)


if __name__ == "__main__":
    main()
