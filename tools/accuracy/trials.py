"""Enrolling a set in several galleries, and looking at every asked photo with each."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, groupby
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
from platformdirs import user_cache_path

from rtrecog.arrays import Floats, spread, unit
from rtrecog.cli.console import progress, say
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.model.cache import samples_of, stranger_samples
from rtrecog.model.matcher import fit_matcher
from rtrecog.model.model import Model
from rtrecog.model.samples import Samples
from rtrecog.model.training import MOST_SCENE_PARTS, fit_model, negatives_for
from rtrecog.recognition.photos import look_over
from rtrecog.settings import Settings
from rtrecog.settings.recognition import FeatureKind, MatchingSettings
from rtrecog.sources.pictures import read_picture
from rtrecog.subspace.kernels import spread_sample
from rtrecog.threads import in_parallel

from .sets import SETS

NEAREST = "nearest neighbour"
FIRST_GALLERIES = (1, 1, 1, 2, 2, 3)
WITH_FIRST_GALLERIES = ("places", "surfaces")

Matching = Callable[[Floats], Floats]
"""From a set's whitened views to an energy for each class."""


class Asked(NamedTuple):
    name: str
    features: Floats
    """Of the likest thing that the gallery's model found in the photo."""
    lead: float | None
    """The strength of the search's first lead, measured on each object's last photo."""


class Trial(NamedTuple):
    """One gallery. The set's other objects are its strangers."""

    samples: list[Samples]
    model: Model
    asked: list[Asked]

    def sets(self, length: int) -> Iterator[tuple[str, Floats]]:
        """Runs of that many photos of one object, or all of them if it has fewer."""
        for name, group in groupby(self.asked, lambda asked: asked.name):
            features = np.array([asked.features for asked in group])
            for start in range(0, max(1, len(features) - length + 1), length):
                yield name, features[start : start + length]

    def views(self) -> list[Floats]:
        """Each object's enrolled views, whitened."""
        return [unit(self.model.whitening(capture.poses).mean(axis=1)) for capture in self.samples]

    def matching(self, method: str) -> Matching:
        """That method, or the `NEAREST` neighbour, on the same whitened views and negatives."""
        model, views = self.model, self.views()
        if method == model.matcher.settings.method:
            return model.matcher.energies
        scenes = spread_sample([capture.scenes for capture in self.samples], MOST_SCENE_PARTS)
        negatives = negatives_for(
            views, scenes, stranger_samples(model.describer), model.whitening, model.calibration
        )
        if method == NEAREST:
            return lambda asked: np.array(
                [(asked @ own.T).max(axis=1).clip(0).mean() for own in (*views, negatives)]
            )
        return fit_matcher(views, [], negatives, MatchingSettings.model_validate({"method": method})).energies


class Answers(NamedTuple):
    """Arrays with an entry for each set that was asked about."""

    enrolled: Floats
    right: Floats
    """The best match is the true one."""
    energies: Floats
    """(sets, 2): in the best object's reference, and in its rival's."""

    @classmethod
    def of(cls, trials: Sequence[Trial], length: int = 1, method: str = "kcmsm") -> "Answers":
        rows = []
        for trial in trials:
            model, match = trial.model, trial.matching(method)
            for name, features in trial.sets(length):
                energies = match(model.whitening(features))
                best = int(energies[: len(model.names)].argmax())
                rows.append(
                    (
                        name in model.indices,
                        name == model.names[best],
                        energies[best],
                        np.delete(energies, best).max(),
                    )
                )
        table = np.array(rows)
        return cls(table[:, 0] > 0, table[:, 1] > 0, table[:, 2:])

    def rates(self, named: Floats) -> tuple[float, float, float]:
        """Ranked first; named rightly; and wrong names, as a share of the strangers and the misnamed."""
        wrong = named & ~self.right
        first, rightly = self.right[self.enrolled].mean(), (named & self.right)[self.enrolled].mean()
        return first, rightly, wrong.sum() / max(1, (~self.enrolled | wrong).sum())


def trials_of(
    name: str, data: Path, settings: Settings, work: Path, most_asked: int
) -> dict[str, list[Trial]]:
    """Each third of the objects is the strangers in turn; some sets also get galleries of one to three."""
    splits, gallery = (
        SETS[name](data),
        Gallery(work / f"{name}-{settings.features.kind}", settings, train=False),
    )
    with gallery.changing():
        for split in progress(splits, f"Enrolling {name}"):
            try:
                gallery.add(split.name, split.enrolled)
            except UserError as refusal:
                say(f"Left out: {refusal}")
    splits = [split for split in splits if split.name in gallery.names]
    describer = gallery.describer
    described = {
        s.name: s for s in samples_of(gallery.folder.captures(), describer, settings.training, progress)
    }
    photos = [(split.name, photo) for split in splits for photo in spread(split.asked, most_asked)]
    lasts = set(dict(photos).values())

    def trial(names: Sequence[str]) -> Trial:
        model = fit_model(samples := [described[name] for name in names], describer, settings)

        def look(asked: tuple[str, Path]) -> Asked:
            photo = read_picture(asked[1])
            leads = model.finder.leads(describer.cells(photo.image), 0) if asked[1] in lasts else iter(())
            lead = next(leads, None)
            return Asked(asked[0], look_over(model, photo)[0].features, lead and lead.strength)

        # A small gallery has strangers to spare.
        own = [photo for n, photo in enumerate(photos) if photo[0] in names or len(names) > 3 or n % 3 == 0]
        return Trial(samples, model, list(progress(in_parallel(look, own), f"Asking {name}", len(own))))

    names = [split.name for split in splits]
    trials = {name: [trial([n for i, n in enumerate(names) if i % 3 != fold]) for fold in range(3)]}
    if name in WITH_FIRST_GALLERIES:
        chosen = cycle(np.random.default_rng(1).permutation(names).tolist())
        trials[f"{name}, 1 to 3 objects"] = [trial([next(chosen) for _ in range(n)]) for n in FIRST_GALLERIES]
    return trials


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", help="laid out as docs/accuracy.md says")
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"{', '.join(SETS)}; all by default")
    parser.add_argument("--features", choices=get_args(FeatureKind), default="network")
    parser.add_argument("--asked", type=int, default=12, metavar="N", help="the most photos of each object")
    work = user_cache_path("rtrecog") / "accuracy"
    parser.add_argument(
        "--work", type=Path, default=work, help="keeps the galleries; delete it to enroll afresh"
    )
    return parser


def run_trials(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> dict[str, list[Trial]]:
    if unknown := set(arguments.sets) - set(SETS):
        parser.error(f"There is no set {min(unknown)}. The sets are {', '.join(SETS)}.")
    settings = Settings.model_validate({"features": {"kind": arguments.features}})
    runs = (
        trials_of(name, arguments.data, settings, arguments.work, arguments.asked)
        for name in arguments.sets or SETS
    )
    return {title: trials for run in runs for title, trials in run.items()}


def percent(rates: Sequence[float]) -> list[str]:
    return [f"{rate:.1%}" for rate in rates]
