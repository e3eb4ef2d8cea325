"""An MQTT client that hears everything."""

from collections import defaultdict
from contextlib import contextmanager
from threading import Event
from uuid import uuid4

from paho.mqtt.client import CallbackAPIVersion, Client
from paho.mqtt.publish import single

from tests.rigs.processes import until


@contextmanager
def subscriber(port, name="listener"):
    """Gives the messages by topic. Its session lasts, so it misses nothing while it reconnects."""
    heard, subscribed = defaultdict(list), Event()
    client = Client(CallbackAPIVersion.VERSION2, name, clean_session=False)
    client.on_subscribe = lambda *_: subscribed.set()
    # The broker repeats a message whose receipt it missed as it shut down, and marks it so.
    client.on_message = lambda _, __, message: _note(heard[message.topic], message)
    client.reconnect_delay_set(1, 1)
    client.connect("127.0.0.1", port)
    client.subscribe("#", qos=1)
    client.loop_start()
    assert subscribed.wait(60)
    try:
        yield heard
    finally:
        client.disconnect()
        client.loop_stop()


def retained(port):
    """What the broker holds for a newcomer, by topic."""
    with subscriber(port, uuid4().hex) as heard:
        single(end := f"end/{uuid4().hex}", "end", hostname="127.0.0.1", port=port)
        until(lambda: end in heard)
    return {topic: messages[-1] for topic, messages in heard.items() if topic != end and messages[-1]}


def _note(messages, message):
    payload = message.payload if message.topic.endswith("/picture") else message.payload.decode()
    if not (message.dup and payload in messages[-1:]):
        messages.append(payload)
