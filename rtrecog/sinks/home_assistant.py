"""The messages by which Home Assistant discovers a station: https://www.home-assistant.io/integrations/mqtt"""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from rtrecog.sinks.mqtt import Broker

_RISING = "sensor", "state_topic", {"state_class": "total_increasing", "icon": "mdi:counter"}
KINDS: dict[str, tuple[str, str, dict[str, str]]] = {
    "present": ("binary_sensor", "state_topic", {"device_class": "occupancy"}),
    "count": ("sensor", "state_topic", {"state_class": "measurement"}),
    "total": _RISING,
    "forward": _RISING,
    "backward": _RISING,
    "picture": ("image", "image_topic", {"content_type": "image/jpeg"}),
}
"""For each kind of topic: the entity's platform, the key that names the topic, and its other settings."""


class Entity(NamedTuple):
    kind: str
    key: str
    """While this stays, the entity keeps its id and its history, whatever its name and topic."""
    name: str
    topic: str


class Discovery:
    """The station is one device, known by its topic."""

    def __init__(self, broker: Broker, prefix: str) -> None:
        self._prefix, self._node = prefix, f"rtrecog_{_digest(broker.topic)}"
        self.pattern = f"{prefix}/+/{self._node}/+/config"
        self._shared = {
            "availability_topic": broker.availability,
            "device": {"identifiers": [self._node], "name": broker.topic, "model": "rtrecog station"},
            "origin": {"name": "rtrecog"},
        }

    def messages(self, entities: Iterable[Entity]) -> dict[str, str]:
        """By topic."""
        return dict(map(self._message, entities))

    def _message(self, entity: Entity) -> tuple[str, str]:
        (platform, topic_key, settings), id = KINDS[entity.kind], _digest(entity.key)
        own = {"name": entity.name, "unique_id": f"{self._node}_{id}", topic_key: entity.topic}
        return f"{self._prefix}/{platform}/{self._node}/{id}/config", json.dumps(
            own | settings | self._shared
        )


def _digest(text: str) -> str:
    """An id may hold only letters, digits, _ and -."""
    return sha256(text.encode()).hexdigest()[:12]
