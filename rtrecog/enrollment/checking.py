"""Making sure, before a capture is kept, that it is of an object and not of the room."""

from collections.abc import Sequence

import numpy as np

from rtrecog.arrays import Image, Mask, spread
from rtrecog.errors import UserError
from rtrecog.features.cells import Cells
from rtrecog.features.crops import place_in
from rtrecog.features.describer import Describer
from rtrecog.model.finder import Finder
from rtrecog.outlining.following import side_for
from rtrecog.outlining.framing import without

CHECKED = 4  # frames to learn from, and as many to ask about
FOUND = 0.13  # the evidence that the object needs
BLENDING = 0.75  # the cosine with the rest of the picture that most cells of a bare surface have
NAMED = 0.8  # of the object's evidence: what its background must stay under
ASK_FOR_BOX = "Say where it is with `enroll --box X,Y,W,H`."


class CannotTell(UserError):
    """Which thing is meant. The remedy depends on where the pictures came from."""

    def __init__(self, cause: str, remedy: str = ASK_FOR_BOX) -> None:
        super().__init__(f"Cannot tell which thing is meant: {cause}. {remedy}")
        self.cause = cause


def check_outlines(images: Sequence[Image], masks: Sequence[Mask], describer: Describer, alike: bool) -> None:
    """An error unless a search finds the object in its own pictures, and nothing as good once it is gone.

    If the pictures are `alike`, as a clip's are, the search learns from some and is asked about others.
    """
    pairs = spread(list(zip(images, masks, strict=True)), 2 * CHECKED if alike else CHECKED)
    side = float(np.median([side_for(image, place_in(image, mask)) for image, mask in pairs]))
    seen = [(describer.cells(image, side), image, mask) for image, mask in pairs]
    learnt, asked = (seen[::2], seen[1::2]) if alike and len(seen) > 1 else (seen, seen)
    own = np.concatenate([cells.under(mask) for cells, _, mask in learnt])
    others = np.concatenate([cells.away_from(mask) for cells, _, mask in learnt])
    finder = Finder(np.eye(own.shape[1], dtype=np.float32), own[None], others)

    found, mistaken = [], []
    for cells, image, mask in asked:
        found.append(next((lead.strength for lead in finder.leads(cells, 0, mask)), 0))
        empty = describer.cells(without(image, mask), side)
        mistaken.append(next((lead.strength for lead in finder.leads(empty, 0)), 0))
    blends_in = np.median([_likeness_to_rest(cells, mask) for cells, _, mask in seen]) > BLENDING
    if blends_in or np.percentile(found, 75) < FOUND:
        raise CannotTell("what was outlined looks just like its surroundings")
    if np.median(mistaken) > NAMED * np.percentile(found, 75):
        raise CannotTell("the background would be taken for what was outlined")


def _likeness_to_rest(cells: Cells, mask: Mask) -> float:
    """Of the quarter of the masked cells that differ most from it."""
    return float(np.percentile((cells.under(mask) @ cells.away_from(mask).T).max(axis=1, initial=0), 25))
