"""Teaching on the page of `rtrecog serve`."""

import json
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any
from urllib.error import URLError
from urllib.request import ProxyHandler, Request, build_opener

from rtrecog.errors import UserError

from .inputs import Inputs
from .measuring import Target, command, targets

PATIENCE = 120
NAME = "new"


def keep(inputs: Inputs) -> Iterator[str]:
    """From Keep until the station, which goes on at 30 fps, names the new object."""
    yield targets(
        Target(f"object {objects + 1}, a turn of {turn} s, kept after {pause} s", "", "", seconds, 3, " s")
        for objects in (0, *inputs.sizes.objects[1:-1])
        for turn, pause in inputs.sizes.lessons
        for gallery in [inputs.gallery_to_change(objects) if objects else inputs.new_path()]
        for seconds in [_taught(inputs, gallery, turn, pause)]
    )


def _taught(inputs: Inputs, gallery: Path, turn: int, pause: float) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, times = free.getsockname()[1], []

    def ask(route: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"http://127.0.0.1:{port}/api/{route}", data, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)

    def until(reached: Callable[[Any], object]) -> None:
        deadline = monotonic() + PATIENCE
        while monotonic() < deadline:
            with suppress(URLError):
                if reached(ask("state")):
                    return
            sleep(0.05)
        raise UserError(f"`serve` has got no further in {PATIENCE} s.")

    def teach() -> None:
        until(lambda state: state["connected"])
        ask("enrollment", {"name": NAME})
        until(lambda state: state["enrollment"]["stage"] == "done")
        sleep(pause)
        times.append(monotonic())
        ask("enrollment/keep", {})
        until(lambda state: NAME in [seen["label"] for seen in state["objects"]])
        times.append(monotonic())

    options = "--gallery", gallery, "--port", port, "--features", inputs.features
    command("serve", "--source", inputs.lesson(turn), *options, meanwhile=teach)
    return times[1] - times[0]
