"""Which frames get a look."""

from rtrecog.arrays import Image
from rtrecog.outlining.foreground import changed_share
from rtrecog.recognition.picture import Picture

LOOK_EVERY = 0.085  # seconds: about ten looks a second at any frame rate, with room for jitter
SURPRISE = 1.2  # times the change that the last look met


class Pace:
    """While all is settled, and the picture changes no more than it did, every other look is left out."""

    def __init__(self) -> None:
        self.looked_at = self._passed_at = float("-inf")
        self._seen: Image | None = None
        self._change = 0.0

    def is_due(self, picture: Picture, settled: bool) -> bool:
        if picture.time - max(self.looked_at, self._passed_at) < LOOK_EVERY:
            return False
        may_pass = settled and picture.time - self.looked_at < 2 * LOOK_EVERY
        if may_pass and self._change_in(picture) <= SURPRISE * self._change:
            self._passed_at = picture.time
            return False
        return True

    def note_look(self, picture: Picture) -> None:
        self._change, self._seen = self._change_in(picture), picture.small
        self.looked_at = self._passed_at = picture.time

    def _change_in(self, picture: Picture) -> float:
        return 0.0 if self._seen is None else changed_share(picture.small, self._seen)
