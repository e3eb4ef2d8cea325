"""An MQTT client that hears everything."""

from collections import defaultdict
from contextlib import contextmanager
from threading import Event

from paho.mqtt.client import CallbackAPIVersion, Client


@contextmanager
def subscriber(port):
    """Gives the messages by topic. Its session lasts, so it misses nothing while it reconnects."""
    heard, subscribed = defaultdict(list), Event()
    client = Client(CallbackAPIVersion.VERSION2, "listener", clean_session=False)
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


def _note(messages, message):
    if not (message.dup and message.payload.decode() in messages[-1:]):
        messages.append(message.payload.decode())
