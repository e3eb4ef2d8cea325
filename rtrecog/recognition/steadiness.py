"""From a verdict at each look to a state that does not flicker. All timing is in seconds."""

from typing import Literal

from rtrecog.results import State, Verdict

Place = Literal["taken", "empty", "unclear", "covered", "dark"]
"""What a look that missed a thing can tell of its place."""

NAME_AFTER = 0.15
UNKNOWN_AFTER = 0.35
FORGET_AFTER = 0.35
FLARE = 1.0  # for which a shadow or a string may seem to be a thing that grows
LINGER = 2.0
PATIENCE: dict[Place, float] = {
    "taken": FORGET_AFTER,
    "empty": FORGET_AFTER,
    "unclear": LINGER,
    "covered": 8.0,
}
"""How long a thing may be out of sight within one visit. Time in the dark does not count."""
HOLDING_ODDS = 0.15  # of the odds that it takes to gain a name, those that keep it


def holding_score(strictness: float) -> float:
    return HOLDING_ODDS * strictness / (HOLDING_ODDS * strictness + 1 - strictness)


class Decision:
    """It leaves `pending` once; when what it decided stops being true, it is `over`."""

    def __init__(self, time: float) -> None:
        self.state: State = "pending"
        self.label: str | None = None
        self.over = False
        self.hidden = False
        """It has not been seen lately, but its visit may yet go on."""
        self._began = self._upheld_at = self._claimed_at = time
        self._claim: str | None = None

    @property
    def is_undisputed(self) -> bool:
        return self._claim in (None, self.label)

    def update(
        self, verdict: Verdict, time: float, strictness: float, *, certain: bool = True, coming: bool = False
    ) -> None:
        """Only what is `certain` to be there may be a stranger, and not while it is still `coming` nearer."""
        if verdict.label != self._claim:
            self._claim, self._claimed_at = verdict.label, time
        if self.upheld_by(verdict, strictness):
            self._upheld_at = time
        if self._claim not in (None, self.label) and time - self._claimed_at >= NAME_AFTER:
            self._settle("known", self._claim)
        elif self.state == "pending" and not certain:
            self._began = time
        elif self._is_nameless_for(UNKNOWN_AFTER) and not coming:
            self._settle("unknown", None)
        self._wait(time, "unclear")

    def miss(self, time: float, place: Place, *, over_the_edge: bool = False) -> None:
        """What goes undecided was a stranger, unless it only flared up and faded."""
        passed = self._is_nameless_for(NAME_AFTER if over_the_edge else FLARE)
        if passed and time - self._upheld_at >= NAME_AFTER:
            self._settle("unknown", None)
            return
        self._claim = None
        if place == "dark":
            self._upheld_at, self.hidden = max(self._upheld_at, time - FORGET_AFTER), True
        else:
            self._wait(time, place)

    def upheld_by(self, verdict: Verdict, strictness: float) -> bool:
        return self.label is None or (
            verdict.best == self.label and verdict.score >= holding_score(strictness)
        )

    def successor(self, time: float) -> Decision:
        """A fresh decision on the same place, which counts the time that another name has already held."""
        following = Decision(time)
        following._claim, following._claimed_at = self._claim, self._claimed_at
        return following

    def _is_nameless_for(self, seconds: float) -> bool:
        """And has been plainly there all that time."""
        return self.state == "pending" and self._claim is None and self._upheld_at - self._began >= seconds

    def _wait(self, time: float, place: Place) -> None:
        unseen = time - self._upheld_at
        self.hidden = unseen >= FORGET_AFTER or place == "taken"
        self.over |= unseen >= (FORGET_AFTER if self.state == "pending" else PATIENCE[place])

    def _settle(self, state: State, label: str | None) -> None:
        if self.state == "pending":
            self.state, self.label = state, label
        else:
            self.over = True
