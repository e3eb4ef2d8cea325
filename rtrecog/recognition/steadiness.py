"""From a verdict at each look to a state that does not flicker. All timing is in seconds."""

from rtrecog.results import State, Verdict

NAME_AFTER = 0.15
UNKNOWN_AFTER = 0.35
FORGET_AFTER = 0.35
LINGER = 2.0  # how long a named object may be out of sight within one visit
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

    def update(
        self, verdict: Verdict | None, time: float, strictness: float, *, may_be_stranger: bool = True
    ) -> None:
        """`verdict` is None for a look that did not find the object."""
        claim = None if verdict is None else verdict.label
        if claim != self._claim:
            self._claim, self._claimed_at = claim, time
        if verdict is not None and self.upheld_by(verdict, strictness):
            self._upheld_at = time
        self.hidden = time - self._upheld_at >= FORGET_AFTER
        if claim not in (None, self.label) and time - self._claimed_at >= NAME_AFTER:
            self._settle("known", claim)
        elif time - self._upheld_at >= (LINGER if self.label else FORGET_AFTER):
            self.over = True
        elif self.state == "pending" and not may_be_stranger:
            self._began = time
        elif self.state == "pending" and verdict and claim is None and time - self._began >= UNKNOWN_AFTER:
            self._settle("unknown", None)

    def upheld_by(self, verdict: Verdict, strictness: float) -> bool:
        return self.label is None or (
            verdict.best == self.label and verdict.score >= holding_score(strictness)
        )

    def successor(self, time: float) -> "Decision":
        """A fresh decision on the same place, which counts the time that another name has already held."""
        following = Decision(time)
        following._claim, following._claimed_at = self._claim, self._claimed_at
        return following

    def _settle(self, state: State, label: str | None) -> None:
        if self.state == "pending":
            self.state, self.label = state, label
        else:
            self.over = True
