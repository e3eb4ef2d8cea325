"""The connection to an MQTT broker: events, retained topics, and whether the station is up."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import Event, Lock
from typing import TYPE_CHECKING
from urllib.parse import unquote

from rtrecog.errors import UserError
from rtrecog.sources.addresses import parse_address

if TYPE_CHECKING:
    from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
    from paho.mqtt.reasoncodes import ReasonCode

log = logging.getLogger(__name__)

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEP_ALIVE = 15
FAREWELL_SECONDS = 0.5


class Broker:
    """Publishes to TOPIC/events, and keeps `online` or `offline` retained on TOPIC/availability."""

    def __init__(self, address: str) -> None:
        where = parse_address(address, tuple(PORTS), "MQTT")
        topic = unquote(where.path).strip("/") or "rtrecog"
        if set(topic) & set("+#\0") or "#" in address:
            raise UserError("An MQTT topic to publish on cannot hold + or #: name one topic.")
        self.name = f"the broker at {where.server}"
        self.topic, self._events, self.availability = topic, f"{topic}/events", f"{topic}/availability"
        self._closed, self.down, self._available = Event(), False, True
        self._retained: Mapping[str, str | bytes] = {}
        self._own: Sequence[str] = ()
        self._lock = Lock()
        self._client = client = _new_client()
        if where.user is not None:
            client.username_pw_set(where.user, where.password)
        if where.scheme == "mqtts":
            client.tls_set()
        client.will_set(self.availability, "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 2)
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._answered(reason)
        client.on_connect_fail = lambda *_: self._complain("no connection")
        client.on_message = lambda _client, _data, message: self._clear_if_stale(message)
        client.connect_async(where.host, where.port or PORTS[where.scheme], KEEP_ALIVE)
        client.loop_start()

    def deliver(self, message: bytes) -> None:
        """Published once: paho keeps it, and sends it again after each reconnection until it is taken."""
        receipt = self._client.publish(self._events, message, qos=1)
        receipt.rc = type(receipt.rc)(0)  # "Not connected" is no failure here, but waiting would raise it.
        while not receipt.is_published():
            if self._closed.is_set():
                raise OSError("closed")
            receipt.wait_for_publish(0.5)

    def retain(self, messages: Mapping[str, str | bytes], own: Sequence[str]) -> None:
        """Have the broker hold just these, by topic, among the topics that the patterns in `own` match.

        Nothing is queued for a broker that is away: it gets them all when it is back.
        """
        with self._lock:
            before, self._retained = self._retained, messages
            for topic, payload in {**messages, **{t: "" for t in before if t not in messages}}.items():
                if before.get(topic) != payload:
                    self._client.publish(topic, payload, retain=True)
            if own != self._own:
                self._own = own
                self._look_for_stale()

    def set_available(self, available: bool) -> None:
        with self._lock:
            if available != self._available:
                self._available = available
                self._publish_availability()

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            self._available = False
            receipt = self._publish_availability()
        with suppress(RuntimeError):  # Not connected: the broker has published the last will.
            receipt.wait_for_publish(FAREWELL_SECONDS)
        self._client.disconnect()

    def _publish_availability(self) -> MQTTMessageInfo:
        word = "online" if self._available else "offline"
        return self._client.publish(self.availability, word, qos=1, retain=True)

    def _answered(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            self._complain(str(reason).lower())
        elif not self._closed.is_set():
            with self._lock:
                for topic, payload in self._retained.items():
                    self._client.publish(topic, payload, retain=True)
                self._look_for_stale()
                self._publish_availability()
            if self.down:
                log.warning("Connected to %s.", self.name)
            self.down = False

    def _look_for_stale(self) -> None:
        """An object may have been removed while the station or the broker was away."""
        if self._own:
            self._client.subscribe([(pattern, 0) for pattern in self._own])

    def _clear_if_stale(self, message: MQTTMessage) -> None:
        with self._lock:
            if message.retain and message.topic not in self._retained:
                self._client.publish(message.topic, "", retain=True)

    def _complain(self, reason: str) -> None:
        if not self.down:
            log.warning("Cannot use %s (%s); events wait for it.", self.name, reason)
        self.down = True


def _new_client() -> Client:
    try:
        from paho.mqtt.client import Client
        from paho.mqtt.enums import CallbackAPIVersion
    except ImportError:
        raise UserError("MQTT needs paho-mqtt: install rtrecog's `mqtt` extra.") from None
    return Client(CallbackAPIVersion.VERSION2)
