"""`rtrecog run`, on recordings and on a live stream."""

import json
import socket
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image
from rtrecog.errors import UserError
from rtrecog.evaluation.tables import markdown_table

from .inputs import FPS, LEAD_IN, Inputs
from .measuring import SPREAD, Run, Target, command, cost, duration, in_child, memory, spread, stages, targets
from .objects import name_of

DECODING_LIMITS = {"empty": 1.5, "turning": 2.0}
PAIRS = 3
STREAM_HEADER = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
PATIENCE = 60


def replay(inputs: Inputs) -> Iterator[str]:
    """`run --jsonl` on a clip, per frame, beside a bare `cv2.VideoCapture.read` loop. Start-up and the
    lead-in are left out of both. The targets take the median of three turns each."""
    sizes, rows, measured = inputs.sizes, [], []
    for resolution in sizes.resolutions:
        judged = resolution == sizes.resolutions[:2][-1]
        for scene, limit in DECODING_LIMITS.items():
            clip, model = inputs.clip(resolution, scene), inputs.model(sizes.usual)
            pairs = [(_run(clip, model), in_child(_decoding, clip)[0]) for _ in range(PAIRS if judged else 1)]
            mean, alone = np.median([(_intervals(run).mean(), alone) for run, alone in pairs], axis=0)
            run, title = pairs[-1][0], f"{resolution}, {scene}"
            rows.append([title, duration(alone), duration(mean), *spread(_intervals(run)), *_details(run)])
            if judged:
                measured.append(cost(f"{title}, gallery of {sizes.usual}: to decoding", mean, alone, limit))
    yield markdown_table(["clip", "decoding", "mean", *SPREAD, "named", "memory", "stages"], rows)
    yield targets(measured)


def live(inputs: Inputs) -> Iterator[str]:
    """`run --jsonl` on an MJPEG stream, paced at 30 fps over loopback: from the decoded frame to its written
    result, and from sending it. A frame that is skipped waits for the next result."""
    sizes, rows, measured = inputs.sizes, [], []
    for resolution in sizes.resolutions:
        run, sent = _streamed(inputs.clip(resolution), inputs.model(sizes.usual))
        decoded = np.array(run.calls["hand over"])[:, 0]
        if len(decoded) != len(sent):
            raise UserError(f"`run` decoded {len(decoded)} of {len(sent)} frames, so they cannot be paired.")
        numbers = [record["frame"] for record in _records(run)]
        answered = _written(run)[np.searchsorted(numbers, np.arange(len(sent)))]
        waits, whole = (answered - decoded)[LEAD_IN:], (answered - sent)[LEAD_IN:]
        skipped = 1 - sum(number >= LEAD_IN for number in numbers) / len(waits)
        rows.append([resolution, *spread(waits), " / ".join(spread(whole)), f"{skipped:.1%}", *_details(run)])
        if resolution != "4K":
            title, slowest = f"{resolution}, gallery of {sizes.usual}", float(np.percentile(waits, 99))
            measured.append(cost(f"{title}: 99th percentile to one frame", slowest, 1 / FPS, 1))
            measured.append(Target(f"{title}: memory", "", "", run.megabytes, 300, " MB"))
    yield markdown_table(["stream", *SPREAD, "from sending", "skipped", "named", "memory", "stages"], rows)
    yield targets(measured)


def frames_of(clip: Path) -> Iterator[Image]:
    capture = cv2.VideoCapture(str(clip))
    while (frame := capture.read()[1]) is not None:
        yield frame


def _decoding(clip: Path) -> float:
    return float(np.diff([monotonic() for _ in islice(frames_of(clip), LEAD_IN - 1, None)]).mean())


def _run(source: object, model: Path, **options: Any) -> Run:
    return command("run", source, "--model", model, "--no-window", "--jsonl", "-", **options)


def _streamed(clip: Path, model: Path) -> tuple[Run, list[float]]:
    """The run, and when each frame was due to be sent."""
    jpegs = [cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 85])[1] for frame in frames_of(clip)]
    due: list[float] = []

    def serve() -> None:
        with server.accept()[0] as viewer:
            viewer.settimeout(PATIENCE)
            viewer.recv(4096)
            viewer.sendall(STREAM_HEADER)
            due.extend(monotonic() + np.arange(len(jpegs)) / FPS)
            for jpeg, time in zip(jpegs, due, strict=True):
                sleep(max(0, time - monotonic()))
                viewer.sendall(PART % (jpeg.size, jpeg.tobytes()))
        server.accept()[0].close()  # It comes back for more once it has read everything.
        sleep(1)

    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        return _run(f"http://127.0.0.1:{server.getsockname()[1]}/", model, meanwhile=serve), due


def _records(run: Run) -> list[dict[str, Any]]:
    return [json.loads(line) for line in run.output.splitlines()]


def _written(run: Run) -> Floats:
    return np.array(run.calls["output"])[:, 1]


def _intervals(run: Run) -> Floats:
    return np.diff(_written(run)[LEAD_IN - 1 :])


def _details(run: Run) -> list[str]:
    """The share of frames that name the turning object, the memory, and the stages per frame."""
    timed = [record for record in _records(run) if record["frame"] >= LEAD_IN]
    named = np.mean([any(seen["label"] == name_of(0) for seen in record["objects"]) for record in timed])
    since = _written(run)[-len(timed) - 1]
    return [f"{named:.0%}", memory(run.megabytes), stages(run.calls, len(timed), since)]
