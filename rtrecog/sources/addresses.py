"""Network addresses, which often carry a password."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from rtrecog.errors import UserError

_SCHEME = re.compile(r"(?:rtsps?|https?):/*|\w+://", re.IGNORECASE)
_SECRET = re.compile(r"((?:pass\w*|pwd|pas|token|key|secret|auth\w*)=)[^&]*", re.IGNORECASE)


def is_address(text: str) -> bool:
    """Also one with its slashes or its scheme mistyped, so that no error about a file repeats it."""
    return bool(_SCHEME.match(text) or re.match(r"[^/@:]+:[^/@]+@[\w.-]+(:\d+|/)", text))


def without_secrets(address: str) -> str:
    """The address, fit for a log. Cameras take passwords before the host, in the path or in the query."""
    # No URL parser: people type passwords that hold `@`, `/` or `#` without escaping them.
    scheme = match[0] if (match := _SCHEME.match(address)) else ""
    user, _, place = address.removeprefix(scheme).rpartition("@")
    if re.search(r"/.*=", user):  # That `@` may be inside a password in the query.
        return f"{scheme}..."
    return scheme + _SECRET.sub(r"\1***", place.partition("?")[0])


class Address(NamedTuple):
    scheme: str
    host: str
    port: int | None
    path: str
    """With the query, as it was typed."""
    user: str | None
    password: str

    @property
    def server(self) -> str:
        """Fit for a log: a webhook's path is often its secret."""
        return f"{self.scheme}://{self.host}{f':{self.port}' if self.port else ''}"


def parse_address(text: str, schemes: tuple[str, ...], purpose: str) -> Address:
    """The error does not repeat the text, which may hold a password that could not be told apart."""
    with suppress(ValueError):
        parts = urlsplit(text.strip())
        plain = re.fullmatch(r"[\w.:-]+", parts.hostname or "") and "@" not in parts.path + parts.fragment
        if parts.scheme in schemes and parts.hostname and plain and parts.hostname.encode("idna"):
            path = parts.path + (f"?{parts.query}" if parts.query else "")
            user = None if parts.username is None else unquote(parts.username)
            return Address(
                parts.scheme, parts.hostname, parts.port, path, user, unquote(parts.password or "")
            )
    raise UserError(
        f"The {purpose} address is not valid: write {schemes[0]}://[USER:PASSWORD@]HOST[:PORT][/PATH], "
        "with %2F for / and %23 for # in a password."
    )
