"""Enrolling a set in several galleries, and looking at every asked photo with each."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, groupby, islice
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
from platformdirs import user_cache_path

from rtrecog.arrays import Floats, spread
from rtrecog.cli.console import progress, say
from rtrecog.errors import UserError
from rtrecog.features.describer import Describer
from rtrecog.features.exposure import clipped_share
from rtrecog.gallery import Gallery
from rtrecog.model.cache import samples_of, stranger_samples
from rtrecog.model.learning import MOST_SCENE_PARTS, views_in
from rtrecog.model.matcher import fit_matcher
from rtrecog.model.model import Model
from rtrecog.model.samples import Samples
from rtrecog.model.training import fit_model, negatives_for
from rtrecog.names import by_name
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

type Matching = Callable[[Floats], Floats]
"""From a set's whitened views to an energy for each class."""


class Asked(NamedTuple):
    name: str
    features: Floats
    """Of the likest thing that the gallery's model found in the photo."""
    clipped: float
    share: float
    """What counts of its energy for its backdrop and its colours."""
    lead: float | None
    """The strength of the search's first lead, measured on each object's last photo."""


class Trial(NamedTuple):
    """One gallery. The set's other objects are its strangers."""

    samples: list[Samples]
    model: Model
    asked: list[Asked]

    def sets(self, length: int) -> Iterator[tuple[str, list[Asked]]]:
        """Runs of that many photos of one object, or all of them if it has fewer."""
        for name, group in groupby(self.asked, lambda asked: asked.name):
            photos = list(group)
            for start in range(0, max(1, len(photos) - length + 1), length):
                yield name, photos[start : start + length]

    def views(self) -> list[Floats]:
        """Each object's enrolled views, whitened."""
        return [views_in(self.model.whitening, capture) for capture in self.samples]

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
    clipped: Floats

    @classmethod
    def of(cls, trials: Sequence[Trial], length: int = 1, method: str = "kcmsm") -> Answers:
        rows = []
        for trial in trials:
            model, match = trial.model, trial.matching(method)
            for name, photos in trial.sets(length):
                vectors = model.whitening(np.array([photo.features for photo in photos]))
                energies = match(vectors) * np.mean([photo.share for photo in photos])
                best = int(energies[: len(model.names)].argmax())
                rows.append(
                    (
                        name in model.indices,
                        name == model.names[best],
                        energies[best],
                        np.delete(energies, best).max(),
                        np.mean([photo.clipped for photo in photos]),
                    )
                )
        table = np.array(rows)
        return cls(table[:, 0] > 0, table[:, 1] > 0, table[:, 2:4], table[:, 4])

    def rates(self, named: Floats) -> tuple[float, float, float]:
        """Ranked first; named rightly; and wrong names, as a share of the strangers and the misnamed."""
        wrong = named & ~self.right
        first, rightly = self.right[self.enrolled].mean(), (named & self.right)[self.enrolled].mean()
        return first, rightly, wrong.sum() / max(1, int((~self.enrolled | wrong).sum()))


class Enrolled(NamedTuple):
    """One set's objects, or several sets'."""

    samples: dict[str, Samples]
    photos: list[tuple[str, Path]]
    """To ask about."""
    describer: Describer
    settings: Settings

    @classmethod
    def of(cls, name: str, data: Path, settings: Settings, work: Path, most_asked: int) -> Enrolled:
        splits = SETS[name](data)
        gallery = Gallery(work / f"{name}-{settings.features.kind}", settings, train=False)
        with gallery.changing():
            for split in progress(splits, f"Enrolling {name}"):
                try:
                    gallery.add(split.name, split.enrolled)
                except UserError as refusal:
                    say(f"Left out: {refusal}")
        describer = gallery.describer
        kept = by_name(samples_of(gallery.folder.captures(), describer, settings.training, progress))
        splits = [split._replace(name=f"{name}/{split.name}") for split in splits if split.name in kept]
        samples = {s.name: replace(kept[s.name.partition("/")[2]][-1], name=s.name) for s in splits}
        photos = [(split.name, photo) for split in splits for photo in spread(split.asked, most_asked)]
        return cls(samples, photos, describer, settings)

    def trial(self, names: Sequence[str]) -> Trial:
        model = fit_model(samples := [self.samples[name] for name in names], self.describer, self.settings)
        lasts = set(dict(self.photos).values())

        def look(asked: tuple[str, Path]) -> Asked:
            photo = read_picture(asked[1])
            leads = model.finder.leads(self.describer.cells(photo.image), 0) if asked[1] in lasts else None
            lead = next(leads, None) if leads else None
            seen = look_over(model, photo)[0]
            clipped = clipped_share(seen.crop.image)
            share = seen.share / model.calibration.allowance(clipped)
            return Asked(asked[0], seen.features, clipped, share, lead and lead.strength)

        # A small gallery has strangers to spare.
        own = [one for n, one in enumerate(self.photos) if one[0] in names or len(names) > 3 or n % 3 == 0]
        return Trial(samples, model, list(progress(in_parallel(look, own), "Asking", len(own))))


def trials_of(name: str, enrolled: Enrolled) -> dict[str, list[Trial]]:
    """Each third of the objects is the strangers in turn; some sets also get galleries of one to three."""
    names = list(enrolled.samples)
    trials = {name: [enrolled.trial([n for i, n in enumerate(names) if i % 3 != fold]) for fold in range(3)]}
    if name in WITH_FIRST_GALLERIES:
        chosen = cycle(np.random.default_rng(1).permutation(names).tolist())
        trials[f"{name}, 1 to 3 objects"] = [enrolled.trial(list(islice(chosen, n))) for n in FIRST_GALLERIES]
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


def enroll_sets(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> dict[str, Enrolled]:
    if unknown := set(arguments.sets) - set(SETS):
        parser.error(f"There is no set {min(unknown)}. The sets are {', '.join(SETS)}.")
    settings = Settings.model_validate({"features": {"kind": arguments.features}})
    return {
        name: Enrolled.of(name, arguments.data, settings, arguments.work, arguments.asked)
        for name in arguments.sets or SETS
    }


def run_trials(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> dict[str, list[Trial]]:
    runs = (trials_of(*one) for one in enroll_sets(parser, arguments).items())
    return {title: trials for run in runs for title, trials in run.items()}


def percent(rates: Sequence[float]) -> list[str]:
    return [f"{rate:.1%}" for rate in rates]
