"""The format name and version that mark a model or a gallery as ours."""

from pathlib import Path
from typing import Any, NamedTuple

from rtrecog.errors import UserError


class Stamp(NamedTuple):
    kind: str
    version: int

    def to_json(self) -> dict[str, Any]:
        return {"format": f"rtrecog-{self.kind}", "version": self.version}

    def check(self, found: Any, path: Path) -> int:
        """The version in the JSON `found`. ValueError if it is not ours, and UserError if it is later."""
        match found:
            case {"format": str(name), "version": int(version)} if name == self.to_json()["format"]:
                if version > self.version:
                    raise UserError(
                        f"{path} is a {self.kind} of format {version}, and this rtrecog reads format "
                        f"{self.version}. Upgrade rtrecog."
                    )
                if version > 0:
                    return version
        raise ValueError(f"not stamped as a {self.kind}")
