"""Searching frames by their cells for enrolled objects, as seldom as will do."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Mask
from rtrecog.boxes import Box
from rtrecog.features.cells import Cells
from rtrecog.features.crops import place_in
from rtrecog.features.describer import USUAL_SIDE
from rtrecog.model.finder import Lead
from rtrecog.model.model import Model
from rtrecog.outlining.background import Background
from rtrecog.outlining.foreground import SMALL
from rtrecog.outlining.masks import box_of, share
from rtrecog.recognition.novelty import Searched
from rtrecog.recognition.observing import SURE, Observation, observe_lead
from rtrecog.recognition.picture import Picture

CLOSE_SIDE = 544  # at which an object a tenth of the picture's height has three cells
SWEEP = (USUAL_SIDE, CLOSE_SIDE)
# A search is due when the share of the picture that is news, times the seconds since the last, reaches this.
WORTH = 0.008
MUCH_NEWS, LONG_AGO = 0.05, 4.0  # beyond which neither counts for more
LEISURELY = 4  # times the worth, where no search is urgent
REST = 0.17  # seconds after any search
LEADS, MOST_LEADS = 2, 100  # of what is new, and of a whole picture
MISSES, PLAUSIBLE = 3, 0.2  # once so many leads have scored less, the weaker ones are given up
# Times the least lead, by a patch's cells. A small thing shows little of itself until it is looked at.
PATCH_CELLS, PROMISING = (4, 20), (0.5, 1.5)
WEAKER = 0.5  # of the strongest lead, below which the next is not worth a look
HOPELESS, DISMISSED_FOR = 0.08, 0.65  # a score, and the seconds for which such a place gets no second look
NEAR, ROOM = 3, 14  # pixels of the small picture round the news: where a lead may lie, and what is searched


class Tip(NamedTuple):
    """A lead that waits for its look."""

    place: Box
    owner: int
    strength: float

    @classmethod
    def of(cls, lead: Lead, picture: Picture, area: Box) -> Tip:
        """From a lead in that area of the picture."""
        place = place_in(picture.image[area.slices], lead.mask).shifted(area.x, area.y)
        return cls(place, lead.owner, lead.strength)


def cells_in(model: Model, picture: Picture, area: Box, side: float) -> Cells:
    """Of that area, as fine as those of the whole picture at that side."""
    return model.describer.cells(picture.image[area.slices], side * (area.area / picture.box.area) ** 0.5)


class Searcher:
    def __init__(self) -> None:
        self.surroundings: Floats = np.empty((0, 0), np.float32)
        """The cells of the border of what was last searched."""
        self.at_home = False
        """As the last sweep found it."""
        self.tips: deque[Tip] = deque()
        self._searched = Searched()
        self._sweeps = list(SWEEP)
        self._dismissed: dict[Tip, float] = {}
        self._misses, self._swept = 0, False
        """Of the search that the tips are from."""

    def sweep(self) -> None:
        """Search the whole picture at every size soon, for objects that pass for background."""
        self._sweeps, self.surroundings, self._dismissed = list(SWEEP), self.surroundings[:0], {}
        self.tips.clear()

    def search(self, model: Model, picture: Picture, place: Mask, taken: Sequence[Box], urgent: bool) -> None:
        """Take tips from what is new in that small `place`, which is overwritten, and not `taken`."""
        swept = bool(self._sweeps)
        if not swept and picture.time - self._searched.time < REST:
            return
        free = np.full_like(place, 255) if swept else place
        for box in taken:
            free[picture.small_box(box.grown(1.2)).slices] = 0
        side, news = (self._sweeps.pop(0), free) if swept else (USUAL_SIDE, self._news(picture, free, urgent))
        if not (core := box_of(news)).area:
            return
        self._searched.add(picture)
        for box in taken:
            self._searched.forget(picture.small_box(box))
        # Its border stands for the background, so it must not cut through an object.
        area = reduce(Box.joined, map(picture.small_box, taken), core).padded(ROOM).within(Box.of(free))
        free, area = (free & cv2.dilate(news, SMALL, iterations=NEAR))[area.slices], picture.full_box(area)
        cells = cells_in(model, picture, area, side)
        self.surroundings, self._misses, self._swept = cells.border, 0, swept
        if swept:
            self.at_home = model.is_at_home(picture.small, cells.border)
        for lead in islice(_promising(model, cells, free), MOST_LEADS if swept else LEADS):
            self.tips.append(Tip.of(lead, picture, area))

    def follow_up(
        self,
        model: Model,
        picture: Picture,
        tip: Tip,
        background: Background | None,
        taken: Sequence[Box],
        lost: Collection[str],
    ) -> Observation | None:
        """What that tip shows.

        What is in the `background` had its chance in a sweep. Only a `lost` object may be found there again.
        """
        now = picture.time
        self._dismissed = {one: time for one, time in self._dismissed.items() if now - time < DISMISSED_FOR}
        tried = [one.place for one in self._dismissed if one.owner == tip.owner]
        if any(tip.place.overlap(box) > 0.5 for box in (*taken, *tried)):
            return None
        seen = observe_lead(model, picture, tip.place, tip.owner, self.surroundings)
        if seen and background and not self._swept and seen.best not in lost and seen.score < SURE:
            seen = None if background.has(picture.small, picture.small_box(seen.box)) else seen
        if not seen or seen.score < HOPELESS:
            self._dismissed[tip] = now
        self._misses += not seen or seen.score < PLAUSIBLE
        if self._misses == MISSES:
            self.tips.clear()
        return seen

    def forget(self, picture: Picture, found: Box) -> None:
        """An object is no part of what has been searched, or it would not be news when it came back."""
        self._searched.forget(picture.small_box(found))

    def _news(self, picture: Picture, free: Mask, urgent: bool) -> Mask:
        """None of it if no search is due."""
        needed = WORTH * (1 if urgent else LEISURELY) / min(picture.time - self._searched.time, LONG_AGO)
        if needed < min(MUCH_NEWS, share(free)) and cv2.erode(free, SMALL, iterations=2).any():
            news = self._searched.news_in(picture, free)
            if share(news) > needed:
                return news
        return np.zeros_like(free)


def _promising(model: Model, cells: Cells, free: Mask) -> Iterator[Lead]:
    unit, least = model.calibration.least_lead, 0.0
    for lead in model.finder.leads(cells, PROMISING[0] * unit, free):
        least = max(least, WEAKER * lead.strength)
        needed = unit * np.interp(cells.covered(lead.mask).sum(), PATCH_CELLS, PROMISING)
        if lead.strength >= max(least, needed):
            yield lead
