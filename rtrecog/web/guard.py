"""Who may talk to the server, and how much they may send."""

import re
import secrets
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rtrecog.errors import UserError

UPLOAD_PATHS = "/api/objects/upload", "/api/objects/import", "/api/detect"
MAX_UPLOAD_BYTES = 500_000_000
MAX_REQUEST_BYTES = 10_000
RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Refusal = tuple[int, str]


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def token_for(host: str, chosen: str | None) -> str | None:
    """The token to demand: the user's own, or a new one wherever other machines can connect."""
    if chosen is None:
        return None if is_loopback(host) else secrets.token_urlsafe(18)
    if not re.fullmatch(r"[A-Za-z0-9._~+/=-]{16,}", chosen):
        raise UserError("The token is too easy to guess or to mistype. Use 16 or more letters and digits.")
    return chosen


class Guard:
    """Middleware that answers before any of a request's body is read.

    The token travels in a header and never in a cookie, so no other site can borrow it.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_guarded)

    def _refusal(self, path: str, headers: Headers) -> Refusal | None:
        # Another site can point its own name at this machine, but cannot then hide that name.
        if self._token is None and not is_loopback(re.sub(r":\d+$", "", headers.get("host", "")).strip("[]")):
            return 403, "Without a token, this server answers only to localhost. Start it with --token."
        if path != "/" and _from_another_site(headers):
            return 403, "Requests from other sites are refused."
        if path.startswith("/api/") and path != "/api/health" and not self._authorised(headers):
            return (
                401,
                "Give the token that `rtrecog serve` was started with, as `Authorization: Bearer TOKEN`.",
            )
        return _oversized(headers, MAX_UPLOAD_BYTES if path in UPLOAD_PATHS else MAX_REQUEST_BYTES)

    def _authorised(self, headers: Headers) -> bool:
        given = headers.get("authorization", "").encode()
        return self._token is None or secrets.compare_digest(given, f"Bearer {self._token}".encode())


def _from_another_site(headers: Headers) -> bool:
    origin = headers.get("origin")
    foreign = origin is not None and origin.partition("://")[2] != headers.get("host")
    return foreign or headers.get("sec-fetch-site", "none") not in ("none", "same-origin")


def _oversized(headers: Headers, limit: int) -> Refusal | None:
    """The server reads no more than the declared length, so checking that is enough."""
    if "transfer-encoding" in headers:
        return 411, "Send a Content-Length header."
    if int(headers.get("content-length", 0)) > limit:
        return 413, f"That is over the limit of {limit / 1e6:g} MB. Send less at a time."
    return None
