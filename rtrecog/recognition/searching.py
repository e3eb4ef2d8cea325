"""Searching frames by their cells for enrolled objects, as seldom as will do."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import cycle, islice

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image
from rtrecog.boxes import Box
from rtrecog.features.crops import place_in
from rtrecog.features.describer import USUAL_SIDE
from rtrecog.model.model import Model
from rtrecog.outlining.background import Background
from rtrecog.outlining.foreground import SMALL, changed_share
from rtrecog.outlining.masks import box_of
from rtrecog.recognition.observing import Observation, observe_lead
from rtrecog.recognition.picture import Picture

CLOSE_SIDE = 544  # at which an object a tenth of the picture's height has three cells
SIDES = (USUAL_SIDE, CLOSE_SIDE)
LEADS, SWEEPING_LEADS = 2, 6
WEAKER = 0.5  # of the strongest lead, below which the next is not worth a look
HASTY, LEISURELY = 0.17, 1.5  # seconds between searches that are urgent, and that are not
HOPELESS, DISMISSED_FOR = 0.08, 0.65  # a score, and the seconds for which such a place gets no second look
STILL = 0.002
LEAST_AT_HOME = 0.6  # video shows a thing in more poses than a photo that was taken with care
ROOM = 14  # pixels of the small picture, round what is searched


class Searcher:
    def __init__(self) -> None:
        self.surroundings: Floats = np.empty((0, 0), np.float32)
        """The cells of the border of what was last searched."""
        self.home_share = 1.0
        """As the last sweep found it."""
        self._sides = cycle(SIDES)
        self._searched: Image | None = None
        self._searched_at = float("-inf")
        self._owed, self._sweeps_owed = 0, len(SIDES)
        self._dismissed: list[tuple[float, int, Box]] = []

    def sweep(self) -> None:
        """Search the whole picture at every size soon, for objects that pass for background."""
        self._sweeps_owed, self.surroundings, self._dismissed = len(SIDES), self.surroundings[:0], []

    def is_due(self, picture: Picture, urgent: bool) -> bool:
        """Each change of the picture earns one search at every size."""
        time = picture.time
        if self._searched is None or changed_share(picture.small, self._searched) > STILL:
            self._owed, self._searched = len(SIDES), picture.small
        rested = time - self._searched_at > (HASTY if urgent else LEISURELY)
        due = self._sweeps_owed > 0 or (self._owed > 0 and rested)
        if due:
            self._owed, self._searched_at = max(0, self._owed - 1), time
        return due

    def search(
        self,
        model: Model,
        picture: Picture,
        background: Background | None,
        taken: Sequence[Box],
        lost: set[str],
    ) -> Iterator[Observation]:
        """Look at the likeliest places that are not `taken`.

        What is in the `background` had its chance in a sweep. Only a `lost` object may be found there again.
        """
        sweeping, self._sweeps_owed = self._sweeps_owed > 0, max(0, self._sweeps_owed - 1)
        background = None if sweeping else background
        free = (
            background.foreground.mask.copy() if background and not lost else np.full_like(picture.grey, 255)
        )
        for box in taken:
            free[picture.small_box(box.grown(1.2)).slices] = 0
        if not (core := box_of(cv2.erode(free, SMALL, iterations=2))).area:
            return
        # Its border stands for the background, so it must not cut through an object.
        area = reduce(Box.joined, map(picture.small_box, taken), core).padded(ROOM).within(Box.of(free))
        free, area = free[area.slices], picture.full_box(area)
        part = picture.image[area.slices]
        cells = model.describer.cells(part, next(self._sides) * (area.area / picture.box.area) ** 0.5)
        self.surroundings, least = cells.border, model.calibration.least_lead
        if sweeping:
            at_home = model.is_at_home(picture.small, cells.border)
            self.home_share = max(LEAST_AT_HOME, model.matcher.share_at_home) if at_home else 1
        self._dismissed = [one for one in self._dismissed if picture.time - one[0] < DISMISSED_FOR]
        for lead in islice(model.finder.leads(cells, least, free), SWEEPING_LEADS if sweeping else LEADS):
            least = max(least, WEAKER * lead.strength)
            place = place_in(part, lead.mask).shifted(area.x, area.y)
            tried = [box for _, owner, box in self._dismissed if owner == lead.owner]
            if lead.strength < least or any(place.overlap(box) > 0.5 for box in (*taken, *tried)):
                continue
            seen = observe_lead(model, picture, place, lead.owner, self.surroundings)
            if seen and background and seen.best not in lost:
                seen = None if background.has(picture.small, picture.small_box(seen.box)) else seen
            if seen:
                yield seen
            if not seen or seen.score < HOPELESS:
                self._dismissed.append((picture.time, lead.owner, place))
