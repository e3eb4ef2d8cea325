"""Events on an MQTT broker, with a topic that says whether the station is up."""

import logging
from contextlib import suppress
from threading import Event
from typing import TYPE_CHECKING
from urllib.parse import unquote

from rtrecog.errors import UserError
from rtrecog.sources.addresses import parse_address

if TYPE_CHECKING:
    from paho.mqtt.client import Client
    from paho.mqtt.reasoncodes import ReasonCode

log = logging.getLogger(__name__)

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEP_ALIVE = 15


class Broker:
    """Publishes to TOPIC/events, and keeps `online` or `offline` retained on TOPIC/availability."""

    def __init__(self, address: str) -> None:
        where = parse_address(address, tuple(PORTS), "MQTT")
        topic = unquote(where.path).strip("/") or "rtrecog"
        if set(topic) & set("+#\0") or "#" in address:
            raise UserError("An MQTT topic to publish on cannot hold + or #: name one topic.")
        self.name = f"the broker at {where.server}"
        self._events, self._availability = f"{topic}/events", f"{topic}/availability"
        self._closed, self._complained = Event(), False
        self._client = client = _new_client()
        if where.user is not None:
            client.username_pw_set(where.user, where.password)
        if where.scheme == "mqtts":
            client.tls_set()
        client.will_set(self._availability, "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 2)
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._answered(reason)
        client.on_connect_fail = lambda *_: self._complain("no connection")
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

    def close(self) -> None:
        self._closed.set()
        with suppress(RuntimeError):  # Not connected: the broker has published the last will.
            self._client.publish(self._availability, "offline", qos=1, retain=True).wait_for_publish(0.1)
        self._client.disconnect()

    def _answered(self, reason: "ReasonCode") -> None:
        if reason.is_failure:
            self._complain(str(reason).lower())
        elif not self._closed.is_set():
            self._client.publish(self._availability, "online", qos=1, retain=True)
            if self._complained:
                log.warning("Connected to %s.", self.name)
            self._complained = False

    def _complain(self, reason: str) -> None:
        if not self._complained:
            log.warning("Cannot use %s (%s); events wait for it.", self.name, reason)
        self._complained = True


def _new_client() -> "Client":
    try:
        from paho.mqtt.client import Client
        from paho.mqtt.enums import CallbackAPIVersion
    except ImportError:
        raise UserError("MQTT needs paho-mqtt: install rtrecog's `mqtt` extra.") from None
    return Client(CallbackAPIVersion.VERSION2)
