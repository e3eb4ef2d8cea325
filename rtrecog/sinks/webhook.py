"""Events as HTTP POST requests."""

from base64 import b64encode
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from string import punctuation
from urllib.parse import quote

from rtrecog.sinks.outbox import Failed, Refused
from rtrecog.sources.addresses import parse_address

TIMEOUT = 10.0
TRY_AGAIN = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS, 502, 503, 504}


class Webhook:
    """Follows no redirect, which would lose the body and hand the password to another host."""

    def __init__(self, address: str) -> None:
        self._address = parse_address(address, ("http", "https"), "webhook")
        self.name = f"the webhook at {self._address.server}"
        self.down = False
        self._headers = {"Content-Type": "application/json"}
        if self._address.user is not None:
            secret = f"{self._address.user}:{self._address.password}".encode()
            self._headers["Authorization"] = f"Basic {b64encode(secret).decode()}"

    def deliver(self, message: bytes) -> None:
        try:
            status, self.down = self._post(message), False
        except OSError:
            self.down = True
            raise
        if status == HTTPStatus.INTERNAL_SERVER_ERROR:
            raise Failed(f"HTTP status {status}")
        if not HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
            raise (OSError if status in TRY_AGAIN else Refused)(f"HTTP status {status}")

    def _post(self, message: bytes) -> int:
        scheme, host, port, path, *_ = self._address
        kind = HTTPSConnection if scheme == "https" else HTTPConnection
        target = quote(path if path.startswith("/") else f"/{path}", safe=punctuation)
        try:
            with closing(kind(host, port or kind.default_port, timeout=TIMEOUT)) as connection:
                connection.request("POST", target, message, self._headers)
                return connection.getresponse().status
        except HTTPException as error:
            raise OSError("no valid HTTP answer") from error

    def close(self) -> None:
        pass
