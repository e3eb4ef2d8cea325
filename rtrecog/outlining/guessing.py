"""Which thing a clip is meant to show, when nobody has pointed."""

from collections.abc import Sequence

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, spread
from rtrecog.boxes import Box
from rtrecog.features.cells import Cells, thinned
from rtrecog.features.crops import at_area, place_in
from rtrecog.features.describer import Describer
from rtrecog.outlining.following import EDGE, LEAST_EVIDENCE, Seed, outline_of, side_for
from rtrecog.outlining.foreground import NOISE, SMALL, difference, evened
from rtrecog.outlining.masks import bell, share
from rtrecog.outlining.patches import sharpest_patch, strongest_patch
from rtrecog.outlining.photos import CLEAN, standing_out

SAMPLES = 16
FIRST_SIDE, GLANCE = 448, 144
STILL = 0.002  # share of a picture that noise and compression may change
CAMERA_FLOW = 0.25  # pixels of a glance by which most of its detail moves, if the camera does


def guess_object(images: Sequence[Image], describer: Describer) -> tuple[int, Seed] | None:
    """A frame that shows it well, and a seed in that frame. None if nothing sets one thing apart."""
    chosen = spread(range(len(images)), SAMPLES)
    cells = [describer.cells(images[index], FIRST_SIDE) for index in chosen]
    cues = _cues(images, chosen, cells, describer.cells(images[0], FIRST_SIDE))
    if not (evidences := _agreed(cells, cues) if cues else {}):
        return None
    typical, seed = _seed([images[index] for index in chosen], evidences, describer)
    return chosen[typical], seed


def _cues(images: Sequence[Image], chosen: list[int], cells: list[Cells], opening: Cells) -> list[Floats]:
    """For each chosen frame, how likely each cell is to be the object's."""
    glances = [at_area(images[index], GLANCE) for index in chosen]
    step = max(1, len(images) // (3 * SAMPLES))
    later = [at_area(images[i + step if i + step < len(images) else i - step], GLANCE) for i in chosen]
    flows = [_flow(*pair) for pair in zip(glances, later, strict=True)]
    if _camera_moves(glances, flows):
        return _staying_in_the_middle(cells)
    usual = np.median(glances, axis=0).astype(np.uint8)
    changes = [difference(evened(glance, usual), usual) > 2 * NOISE for glance in glances]
    patches = [standing_out(grid) for grid in cells]
    if max(map(share, changes)) < STILL:
        clean = np.median([patch.contrast for patch in patches]) > CLEAN
        return [patch.height.clip(0) for patch in patches] if clean else []
    # Whatever reaches in, as an arm does, shows at the border sooner or later.
    borders = np.concatenate([grid.border for grid in cells])
    brisk = np.percentile(flows, 98) + 1e-3
    cues = []
    for grid, flow, change in zip(cells, flows, changes, strict=True):
        moving = _on(grid, np.minimum(flow / brisk, 1)) * cv2.blur(_on(grid, change), (3, 3))
        new = 1.15 - grid.likeness(opening.flat)
        cues.append(np.sqrt(moving) * (0.85 - grid.likeness(borders)).clip(0) ** 2 * new)
    return cues


def _staying_in_the_middle(cells: list[Cells]) -> list[Floats]:
    middle = bell(cells[0].shape, Box(0, 0, 100, 100).grown(1.3), Box(0, 0, 100, 100))
    inner, outer = ([grid.grid[part] for grid in cells] for part in (middle > 0.5, middle < 0.3))
    cues = []
    for grid in cells:
        stays = np.mean([grid.likeness(part) for part in inner], axis=0)
        evidence = (stays - grid.likeness(np.concatenate(outer)) + 0.3) * middle
        cues.append(sharpest_patch(evidence).height.clip(0))
    return cues


def _agreed(cells: list[Cells], cues: list[Floats]) -> dict[int, Floats]:
    """For each sample that shows it, the evidence for what the cues point to in most frames."""
    strong = np.percentile([cue.max() for cue in cues], 70)
    cued = [
        (grid, strongest_patch(cue - 0.45 * cue.max()))
        for grid, cue in zip(cells, cues, strict=True)
        if cue.max() > 0.5 * strong
    ]
    if not cued:
        return {}
    # A cue may mark only a part, so just what is well away from it counts against.
    own, quiet = [grid.under(mask) for grid, mask in cued], [grid.away_from(mask, 3) for grid, mask in cued]
    evidences = []
    for grid in cells:
        like, unlike = (np.median([grid.likeness(part) for part in bank], axis=0) for bank in (own, quiet))
        evidences.append(like - np.maximum(unlike, grid.likeness(grid.border)))
    least = max(LEAST_EVIDENCE, 0.55 * np.percentile([evidence.max() for evidence in evidences], 70))
    return {sample: evidence for sample, evidence in enumerate(evidences) if evidence.max() > least}


def _seed(images: list[Image], evidences: dict[int, Floats], describer: Describer) -> tuple[int, Seed]:
    masks = {i: outline_of(images[i], e / e.max() / (1 - EDGE) - EDGE) for i, e in evidences.items()}
    typical = sorted(masks, key=lambda sample: share(masks[sample]))[len(masks) // 2]
    box = place_in(images[typical], masks[typical])
    side = side_for(images[typical], box)
    own, others = [], []
    for sample, grid in enumerate(describer.cells(image, side) for image in images):
        if sample in masks:
            own.append(grid.under(masks[sample]))
            apart = (grid.covered(masks[sample]) < 0.1) & (_on(grid, evidences[sample]) < 0)
            others += [grid.grid[apart], grid.border]
        elif sample < min(masks):  # it has not come yet
            others.append(grid.flat)
    return typical, Seed(thinned(np.concatenate(own), 256), thinned(np.concatenate(others), 1024), box, side)


def _flow(glance: Image, later: Image) -> Floats:
    before, after = (cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in (glance, later))
    flow = cv2.calcOpticalFlowFarneback(before, after, np.empty(0), 0.5, 3, 9, 2, 5, 1.1, 0)
    return np.asarray(np.hypot(flow[..., 0], flow[..., 1]))


def _camera_moves(glances: list[Image], flows: list[Floats]) -> bool:
    """Whether the detail moves all round the picture, and not just where something reaches in."""
    speeds = []
    for glance, flow in zip(glances, flows, strict=True):
        detail = cv2.morphologyEx(cv2.cvtColor(glance, cv2.COLOR_BGR2GRAY), cv2.MORPH_GRADIENT, SMALL) > NOISE
        detail[Box.of(glance).grown(0.7).slices] = False
        speeds.append(np.percentile(flow[detail], 25) if share(detail) > 0.05 else 0)
    return bool(np.median(speeds) > CAMERA_FLOW)


def _on(cells: Cells, picture: Floats) -> Floats:
    return cv2.resize(picture.astype(np.float32), cells.shape[::-1], interpolation=cv2.INTER_AREA)
