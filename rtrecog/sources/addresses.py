"""Network addresses, which often carry a password."""

import re

_USER = re.compile(r"(?<=://).*@", re.DOTALL)
_SECRET = re.compile(r"((?:pass\w*|pwd|pas|token|key|secret|auth\w*)=)[^&]*", re.IGNORECASE)


def is_address(text: str) -> bool:
    return "://" in text


def without_secrets(address: str) -> str:
    """The address, fit for a log. Cameras take passwords before the host, in the path or in the query."""
    # No URL parser: people type passwords that hold `@`, `/` or `#` without escaping them.
    return _SECRET.sub(r"\1***", _USER.sub("", address).partition("?")[0])
