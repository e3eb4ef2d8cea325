import json
import time
from base64 import b64decode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from threading import Event

import pytest

from rtrecog.errors import UserError
from rtrecog.sinks.mqtt import Broker
from rtrecog.sinks.outbox import Outbox
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Stop
from rtrecog.sinks.webhook import Webhook
from tests.rigs.processes import free_port, mosquitto, until, web_server
from tests.rigs.subscriber import subscriber
from tests.station.scripted import moment


@contextmanager
def hook(answer, backlog=100, stop=None):
    """An outbox for a real server, which answers `answer(n)` to its nth request; and those requests."""
    requests = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({**body, "path": self.path, "login": self.headers["Authorization"]})
            self.send_response(answer(len(requests)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with web_server(Receiver) as host:
        webhook = Webhook(f"http://me:hunter%402@{host}/sécret hook?a=1")
        with Outbox(webhook, Origin("till"), backlog, stop or Stop()) as outbox:
            yield outbox, requests


def test_a_webhook_gets_each_event_in_order_with_its_login():
    with hook(lambda _: 204) as (outbox, requests):
        outbox.write(*moment(1, "appeared", name='"杯"'))
        outbox.write(*moment(2))
        outbox.finish(*moment(3, "left"))
    assert [(r["event"], r["label"]) for r in requests] == [("appeared", '"杯"'), ("left", "mug")]
    assert (requests[0]["path"], requests[0]["source"]) == ("/s%C3%A9cret%20hook?a=1", "till")
    assert b64decode(requests[0]["login"].removeprefix("Basic ")) == b"me:hunter@2"


@pytest.mark.parametrize(
    ("status", "frames", "lost"),
    [(503, [1, 1, 2], 0), (500, [1, 1, 2], 0), (404, [1, 2], 1), (302, [1, 2], 1)],
)
def test_only_a_passing_failure_is_tried_again(status, frames, lost, caplog):
    with hook(lambda n: status if n == 1 else 200) as (outbox, requests):
        outbox.write(*moment(1, "appeared"))
        outbox.write(*moment(2, "left"))
    assert [request["frame"] for request in requests] == frames
    assert outbox.dropped == lost and str(status) in caplog.text
    assert "hunter" not in caplog.text and "cret" not in caplog.text


def test_an_event_that_always_breaks_the_receiver_does_not_hold_up_the_rest(monkeypatch, caplog):
    monkeypatch.setattr("rtrecog.sinks.outbox.FIRST_WAIT", 0.01)
    with hook(lambda _: 500 if requests[-1]["frame"] == 1 else 200) as (outbox, requests):
        outbox.write(*moment(1, "appeared"))
        outbox.write(*moment(2, "left"))
    assert outbox.delivered == 1 and requests[-1]["frame"] == 2 and "it is dropped" in caplog.text


def test_a_slow_but_healthy_receiver_gets_its_last_events_after_a_stop():
    with hook(lambda _: time.sleep(0.3) or 200, stop=(stop := Stop())) as (outbox, _):
        stop.request()
        outbox.finish(*moment(1, "left", "left", "left"))
    assert outbox.delivered == 3


def test_a_stuck_receiver_holds_nothing_up_and_the_oldest_events_are_dropped(caplog):
    freed = Event()
    with hook(lambda _: freed.wait(60) and 200, backlog=5) as (outbox, requests):
        outbox.write(*moment(0, "appeared"))
        until(lambda: requests)
        for number in range(1, 100):
            outbox.write(*moment(number, "appeared"))
        freed.set()
    assert [request["frame"] for request in requests] == [0, 95, 96, 97, 98, 99]
    assert "94 of 100 events did not reach" in caplog.text


@pytest.mark.parametrize(("kind", "scheme"), [(Webhook, "http"), (Broker, "mqtt")])
def test_a_dead_receiver_is_given_up_on_at_a_stop(kind, scheme, caplog):
    with Outbox(
        kind(f"{scheme}://me:hunter2@127.0.0.1:{free_port()}"), Origin(), 9, stop := Stop()
    ) as outbox:
        outbox.write(*moment(1, "appeared", "left"))
        until(lambda: "events wait for it" in caplog.text)
        stop.request()
    assert "2 of 2 events did not reach" in caplog.text and "hunter2" not in caplog.text


@pytest.mark.parametrize("topic", ["a/+", "a/#", "a/%23"])
def test_a_wildcard_is_no_topic(topic):
    with pytest.raises(UserError, match="topic"):
        Broker(f"mqtt://127.0.0.1:{free_port()}/{topic}")


@pytest.mark.rig
def test_mosquitto_gets_each_event_once_across_its_own_restart(tmp_path):
    with mosquitto(tmp_path) as server, subscriber(server.port) as heard:
        with Outbox(Broker(f"mqtt://127.0.0.1:{server.port}/shop/till"), Origin(), 9, Stop()) as outbox:
            outbox.write(*moment(1, "appeared", name="a/#"))
            until(lambda: outbox.delivered and heard["shop/till/events"])
            with server.stopped():
                outbox.write(*moment(2, "left", name="a/#"))
                outbox.write(*moment(3, "appeared"))
            outbox.finish(*moment(4, "left"))
            until(lambda: outbox.delivered == 4)
        until(lambda: heard["shop/till/availability"][-2:] == ["online", "offline"])
    assert [json.loads(event)["frame"] for event in heard["shop/till/events"]] == [1, 2, 3, 4]
