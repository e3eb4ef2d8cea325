"""Retained topics and Home Assistant's discovery, on a real broker."""

import json
import re
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest

from rtrecog.drawing.pen import Pen
from rtrecog.settings.station import OutputSettings
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Stop
from rtrecog.station.outputs import Outputs
from tests.rigs.processes import mosquitto, until
from tests.rigs.subscriber import retained
from tests.station.scripted import moment, status

pytestmark = pytest.mark.rig


@pytest.fixture
def broker(tmp_path):
    with mosquitto(tmp_path) as server:
        yield server


@contextmanager
def board(broker, first, topic="till", **settings):
    outputs = OutputSettings(mqtt=f"mqtt://127.0.0.1:{broker.port}/{topic}", **settings)
    with ExitStack() as held:
        sink, _ = map(held.enter_context, Outputs().open(outputs, Origin(), Pen(), Stop()))
        sink.note(first)
        holds(broker, {f"{topic}/availability": "online", f"{topic}/unknown/total": "0"})
        yield sink


def holds(broker, expected):
    """Wait until these topics are retained, or with None are not. Gives all that is retained."""
    held = {}

    def met():
        held.clear()
        held.update(retained(broker.port))
        return all(held.get(topic) == payload for topic, payload in expected.items())

    until(met)
    return held


def entities(held):
    return {
        (c := json.loads(text))["name"]: c | {"at": t} for t, text in held.items() if t.endswith("/config")
    }


def test_presence_counts_and_the_last_picture_are_retained(broker):
    places = {"zones": {"shelf": (0, 0, 9, 9)}, "lines": {"gate": (0, 0, 9, 9)}}
    counts = {"visits": {"mug": 7}, "lines": {"gate": {"forward": {"mug": 2, "": 1}, "backward": {}}}}
    with board(broker, status(["1 mug", "2 can"], **places)) as sink:
        sink.note(status(["1 mug", "2 can"], counts=counts, **places))
        frame, result = moment(1, "appeared", "appeared")
        entered = replace(result.events[0], event="entered", zone="shelf")
        sink.write(frame, replace(result, events=(*result.events, entered)))
        expected = {"objects/mug/present": "ON", "objects/mug/count": "2", "objects/mug/total": "7"}
        expected |= {"objects/can/present": "OFF", "zones/shelf/count": "1", "lines/gate/forward": "3"}
        held = holds(broker, {f"till/{topic}": payload for topic, payload in expected.items()})
        sink.finish(*moment(2, "left", "left"))
    holds(broker, {"till/objects/mug/present": "OFF", "till/availability": "offline"})
    assert cv2.imdecode(np.frombuffer(held["till/picture"], np.uint8), 1).shape == (240, 320, 3)
    assert json.loads(held["till/totals"])["lines"] == counts["lines"] and not entities(held)


def test_a_dead_camera_is_offline_also_after_the_broker_was_away(broker):
    with board(broker, status(["1 mug"])) as sink:
        with broker.stopped():
            sink.note(status(["1 cup"], available=False))
        gone = {"till/objects/mug/count": None, "till/objects/cup/count": "0"}
        holds(broker, {"till/availability": "offline", **gone})
        sink.note(status(["1 cup"]))
        holds(broker, {"till/availability": "online"})


def test_any_name_is_one_level_of_a_topic_and_makes_valid_entities(broker):
    levels = {
        "a/b": "a%2Fb",
        "a%2Fb": "a%252Fb",
        "#+": "%23%2B",
        "杯 {{ 1 }}": "杯 {{ 1 }}",
        "\uffff": "%EF%BF%BF",
    }
    with board(broker, status([f"{n} {name}" for n, name in enumerate(levels)]), home_assistant=True):
        held = holds(broker, {f"till/objects/{level}/present": "OFF" for level in levels.values()})
    found = entities(held)
    assert len({entity["unique_id"] for entity in found.values()}) == 3 * (len(levels) + 1) + 1
    assert found.pop("Last event")["image_topic"] == "till/picture"
    for entity in found.values():
        assert re.fullmatch(r"homeassistant/(binary_)?sensor/[\w-]+/[\w-]+/config", entity["at"], re.ASCII)
        assert entity["state_topic"] in held and held[entity["availability_topic"]] == "online"
        assert entity["device"] == found["#+ count"]["device"] and entity["device"]["identifiers"]


def test_home_assistant_follows_renames_and_removals_also_between_runs(broker):
    with board(broker, status(["1 mug"]), "till/lines/1", home_assistant=True):
        pass
    neighbour = holds(broker, {"till/lines/1/availability": "offline"})
    with board(broker, status(["1 mug", "2 can", "3 cube"]), home_assistant=True) as sink:
        before = entities({t: p for t, p in retained(broker.port).items() if t not in neighbour})
        sink.note(status(["1 cup", "3 cube"]))
        held = holds(broker, {before["can count"]["at"]: None, "till/objects/mug/present": None})
    renamed = entities(held)["cup present"]
    assert renamed["unique_id"] == before["mug present"]["unique_id"]
    assert renamed["state_topic"] == "till/objects/cup/present"
    with board(broker, status(["1 cup"]), home_assistant=True):
        holds(broker, {before["cube total"]["at"]: None, "till/objects/cube/total": None, **neighbour})
