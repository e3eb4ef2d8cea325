"""Searching frames by their cells for enrolled objects, as seldom as will do."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.features.crops import place_in
from rtrecog.features.describer import USUAL_SIDE
from rtrecog.model.model import Model
from rtrecog.outlining.foreground import SMALL, changed_share
from rtrecog.recognition.observing import Observation, Picture, observe_lead

CLOSE_SIDE = 544  # at which an object a tenth of the picture's height has three cells
SIDES = (USUAL_SIDE, CLOSE_SIDE)
LEADS, SWEEPING_LEADS = 2, 6
WEAKER = 0.5  # of the strongest lead, below which the next is not worth a look
LEISURELY = 0.7  # seconds between searches that are not urgent
STILL = 0.002


class Searcher:
    def __init__(self) -> None:
        self.surroundings: Floats = np.empty((0, 0), np.float32)
        """The cells of the picture's border, when it was last searched."""
        self._sides = cycle(SIDES)
        self._searched: Image | None = None
        self._searched_at = float("-inf")
        self._owed, self._sweeps_owed = 0, len(SIDES)

    def sweep(self) -> None:
        """Search the whole picture at every size soon, for objects that pass for background."""
        self._sweeps_owed, self.surroundings = len(SIDES), self.surroundings[:0]

    def is_due(self, picture: Picture, time: float, urgent: bool) -> bool:
        """Each change of the picture earns one search at every size."""
        if self._searched is None or changed_share(picture.small, self._searched) > STILL:
            self._owed, self._searched = len(SIDES), picture.small
        due = self._sweeps_owed > 0 or (self._owed > 0 and (urgent or time - self._searched_at > LEISURELY))
        if due:
            self._owed, self._searched_at = max(0, self._owed - 1), time
        return due

    def search(
        self, model: Model, picture: Picture, foreground: Mask | None, taken: Sequence[Box]
    ) -> Iterator[Observation]:
        """Look at the likeliest places that are not `taken`: on the `foreground`, if there is one."""
        sweeping, self._sweeps_owed = self._sweeps_owed > 0, max(0, self._sweeps_owed - 1)
        everywhere = np.full(picture.small.shape[:2], 255, np.uint8)
        free = everywhere if foreground is None or sweeping else foreground.copy()
        for box in taken:
            free[picture.small_box(box.grown(1.2)).slices] = 0
        if not cv2.erode(free, SMALL, iterations=2).any():
            return
        cells = model.describer.cells(picture.image, next(self._sides))
        self.surroundings, least = cells.border, model.calibration.least_lead
        for lead in islice(model.finder.leads(cells, least, free), SWEEPING_LEADS if sweeping else LEADS):
            least = max(least, WEAKER * lead.strength)
            known = any(place_in(picture.image, lead.mask).overlap(box) > 0.5 for box in taken)
            if lead.strength < least or known:
                continue
            if seen := observe_lead(model, picture, lead.mask, lead.owner, self.surroundings):
                yield seen
