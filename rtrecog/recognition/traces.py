"""Following a thing by its pixels alone, which costs a small part of what describing it does."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask, unit
from rtrecog.boxes import Box
from rtrecog.outlining.foreground import changed_share
from rtrecog.outlining.outlines import SLACK, Outline
from rtrecog.recognition.picture import Picture

UNCHANGED = 0.01  # share of a thing's pixels
OTHER_LIGHT = 4  # grey levels of the picture's median
SAME_PATTERN = 0.85  # correlation in grey
RIGID = 0.9
SHADES = 8  # of each channel, in a histogram
LEAST_FIT = 0.45  # correlation, below which the best place for its pixels is no sign of where a thing went
SWUNG = 3  # pixels of the small picture from one look to the next, which blur a thing
REACH = 12  # pixels of the small picture that a thing may stray from its course between two looks

type Step = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Trace:
    """Where a thing was in the small picture, and what that showed."""

    outline: Outline
    patch: Image
    light: Floats
    first_patch: Image
    colours: Floats
    """These two are of the thing when it was described, since the patch is renewed and may slide off it."""
    step: Step = (0, 0)
    """How far it had come since the look before."""
    cut: bool = False
    """A part of it has left the picture, or will have by the next look."""
    thing: object = field(default_factory=object)
    """The same for as long as its pixels could be followed."""

    @classmethod
    def of(cls, picture: Picture, box: Box, mask: Mask) -> Trace:
        """`box` is in the whole picture, and `mask` covers just that, at any size."""
        place = picture.small_box(box)
        mask = cv2.resize(mask, place[2:], interpolation=cv2.INTER_NEAREST) if place.area else mask[:0, :0]
        outline, patch = Outline(place, mask), picture.small[place.slices]
        return cls(outline, patch, picture.light, patch, _colours(picture, outline))

    @property
    def swung(self) -> bool:
        return max(map(abs, self.step)) >= SWUNG

    def placed(self, picture: Picture, outline: Outline) -> Trace:
        return replace(self, outline=outline, patch=picture.small[outline.box.slices], light=picture.light)

    def at_rest(self, picture: Picture) -> Trace:
        at_the_edge = _sticks_out(self.outline.box.padded(1), picture)
        return replace(self, step=(0, 0), cut=self.cut and at_the_edge)

    def relit(self, picture: Picture) -> Trace:
        return replace(self.placed(picture, self.outline), colours=_colours(picture, self.outline))

    def likeness_in(self, picture: Picture) -> float:
        """From 0 to 1: how far its place still has its colours."""
        return float(self.colours @ _colours(picture, self.outline))

    def sameness_in(self, picture: Picture) -> float:
        """The correlation of its place with what it showed when it was described."""
        patch = picture.small[self.outline.box.slices]
        return _correlation(patch, cv2.resize(self.first_patch, patch.shape[1::-1]))

    def holds_in(self, picture: Picture) -> bool:
        """Whether the place still looks the same."""
        patch = picture.small[self.outline.box.slices]
        return patch.size > 0 and changed_share(patch, self.patch) < UNCHANGED

    def is_relit_in(self, picture: Picture) -> bool:
        """Whether the place shows the same pattern, and the whole picture another light."""
        return (
            self.patch.size > 0
            and np.abs(picture.light - self.light).max() > OTHER_LIGHT
            and _correlation(_grey(picture.small_part(self.outline.box)), _grey(self.patch)) > SAME_PATTERN
        )

    def step_to(self, picture: Picture) -> Step:
        """A quick `moved_in`, which is no step at all if nothing fits."""
        step, fit = self._left_in(picture.small_whole)._best_step(picture)
        return step if fit > LEAST_FIT else (0, 0)

    def moved_in(self, picture: Picture) -> tuple[Trace, float]:
        """Where nearby its pixels fit best now, and their correlation there."""
        left = self._left_in(picture.small_whole)
        step, grey_fit = left._best_step(picture)
        if not grey_fit:
            return self, 0.0
        outline = left.outline._replace(box=left.outline.box.shifted(*step))
        going_out = _sticks_out(outline.box.shifted(*step), picture)
        moved = replace(left, outline=outline, step=step, cut=left.cut or going_out)
        fit = _correlation(picture.small[outline.box.slices], left.patch)
        # Each new patch is off by a part of a pixel, and that adds up.
        return moved if fit > RIGID and any(moved.step) else moved.placed(picture, outline), fit

    def _best_step(self, picture: Picture) -> tuple[Step, float]:
        own = self.outline.box
        if min(own[2:]) < 3:
            return (0, 0), 0.0
        area = own.joined(own.shifted(*self.step)).padded(SLACK if self.cut else REACH)
        area = area.within(picture.small_whole)
        fits = cv2.matchTemplate(_grey(picture.small_part(area)), _grey(self.patch), cv2.TM_CCOEFF_NORMED)
        _, fit, _, (x, y) = cv2.minMaxLoc(fits)
        return (area.x + x - own.x, area.y + y - own.y), fit

    def _left_in(self, whole: Box) -> Trace:
        """Without the part that its course is taking over the picture's edge."""
        own, (across, down) = self.outline.box, (step + int(np.sign(step)) for step in self.step)
        left = own.within(whole.shifted(-across, -down))
        if left == own:
            return self
        part = left.shifted(-own.x, -own.y).slices
        return replace(self, outline=Outline(left, self.outline.mask[part]), patch=self.patch[part], cut=True)


def _sticks_out(box: Box, picture: Picture) -> bool:
    return box.covers(picture.small_whole) < 1


def _grey(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def _colours(picture: Picture, outline: Outline) -> Floats:
    """Those that are the empty scene's count apart from those in front of it."""
    if not outline.box.area:
        return np.zeros(2 * SHADES**3, np.float32)
    patch = picture.small[outline.box.slices]
    changed = outline.mask if picture.change is None else picture.change[outline.box.slices]
    planes = [patch, np.minimum(changed, 1)]  # OpenCV would take a tiny array for a scalar
    counts = cv2.calcHist(planes, [0, 1, 2, 3], outline.mask, [SHADES] * 3 + [2], [0, 256] * 3 + [0, 2])
    return unit(np.sqrt(counts.ravel()))


def _correlation(first: Image, second: Image) -> float:
    one, other = (
        cv2.subtract(patch, np.array(cv2.mean(patch)), dtype=cv2.CV_32F) for patch in (first, second)
    )
    return float(np.vdot(one, other) / (cv2.norm(one) * cv2.norm(other) + 1e-6))
