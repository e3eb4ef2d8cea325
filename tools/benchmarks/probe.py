"""`probe.py REPORT ARGUMENT...` is `rtrecog ARGUMENT...` with its stages timed from outside.

It imports only the standard library and what the command would, so start-up and memory stay true.
"""

import json
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from pkgutil import resolve_name
from time import monotonic
from typing import Any

type Calls = dict[str, list[tuple[float, float, float]]]
"""Per stage, each call's start, its end, and the seconds of it that belong to no inner stage."""

# Each stage is a function, named where it is looked up.
FRAME = {
    "shrink": "recognition.picture:shrunk",
    "background": "outlining.background:Background.update",
    "cells": "features.cells:Cells.likeness",
    "features": "features.maps:NetworkMaps.__call__",
    "snapping": "recognition.observing:snapped",
    "pooling": "features.pooling:MapSurvey.vector",
    "whiten": "model.whitening:Space.__call__",
    "project": "subspace.references:References.embed",
    "window": "recognition.track:Evidence.add",
    "other recognition": "recognition.recognizer:Recognizer.update",
}
LOAD = {"load model": "recognition.recognizer:load_model"}
DESCRIBE = {"features": FRAME["features"], "pooling": FRAME["pooling"]}
FIT = {
    "whitening": "model.training:fit_space",
    "references": "model.training:fit_matcher",
    "finder": "model.training:fit_finder",
}
TRAIN = {
    "prepare": "model.building:load_model",
    "samples": "model.cache:capture_samples",
    **FIT,
    "other fitting": "model.training:fit_model_from",
    "save": "model.building:save_model",
}
ADD = {"read": "enrollment.importing:Importer.add", "store": "storage.folder:GalleryFolder.add", **TRAIN}
STAGES = {
    "serve": TRAIN,
    "run": {
        **FRAME,
        "hand over": "sources.live:LiveSource._publish",
        "output": "sinks.records:RecordWriter.write",
    },
    "classify": {
        **LOAD,
        "read": "sources.sets:as_view",
        **DESCRIBE,
        "judge": "model.model:Model.judge",
    },
    "detect": {**LOAD, "read": "recognition.recognizer:as_view", **DESCRIBE},
    "train": TRAIN,
    "import": ADD,
    "enroll": ADD,
    "evaluate": {**FIT, "judge": "model.model:Model.judge"},
}


class _Inner(threading.local):
    seconds = 0.0


def watch(stages: Mapping[str, str]) -> Calls:
    """From now on, record every call of `stages`."""
    calls: Calls = defaultdict(list)
    inner = _Inner()

    def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def wrapper(*arguments: Any, **options: Any) -> Any:
            before, start = inner.seconds, monotonic()
            try:
                return function(*arguments, **options)
            finally:
                end = monotonic()
                calls[stage].append((start, end, end - start - (inner.seconds - before)))
                inner.seconds = before + end - start

        return wrapper

    for stage, target in stages.items():
        module, _, path = target.partition(":")
        holder, _, name = path.rpartition(".")
        owner = resolve_name(f"rtrecog.{module}:{holder}")
        setattr(owner, name, timed(stage, getattr(owner, name)))
    return calls


def peak_megabytes() -> float:
    # Not getrusage, whose figure starts at the parent's.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


if __name__ == "__main__":
    import rtrecog.sources  # noqa: F401  (first: it sets OpenCV up)
    from rtrecog.cli.app import main

    watched = watch(STAGES[sys.argv[2]])
    status = main(sys.argv[2:])
    Path(sys.argv[1]).write_text(json.dumps({"calls": watched, "megabytes": peak_megabytes()}))
    sys.stdout.flush()
    os._exit(status)  # a stream's reader may still be inside OpenCV
