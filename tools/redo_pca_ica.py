"""Redo the experiments behind figures 1 to 5 of Vicente et al., "PCA vs. ICA approaches", on COIL-100.

Prints the figures as Markdown tables, and draws the plots into a folder. Needs the `plots` extra.
"""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

import numpy as np
from matplotlib.figure import Figure

from rtrecog.arrays import Floats, Integers
from rtrecog.cli.console import progress
from rtrecog.errors import UserError
from rtrecog.evaluation.datasets import COIL_ANGLES, COIL_OBJECTS, COIL_SYMMETRICAL, coil_view
from rtrecog.evaluation.tables import markdown_table
from rtrecog.methods import UniversalSubspace
from rtrecog.methods.appearance import CLASSIFIERS, make_classifier
from rtrecog.methods.channels import CHANNELS
from rtrecog.methods.components import Components, Technique, fit_components
from rtrecog.methods.measures import separation_ratio, separation_ratios

TECHNIQUES: tuple[Technique, ...] = get_args(Technique)
READINGS = ("one subspace", "own subspaces", "own subspaces, centred")
"""Where D of equation 8 is measured: with every object projected into subspace j, or between manifolds that
each lie in their own subspace, by p = W f as printed or with the mean removed."""
TRAINING_VIEWS = (2, 4, 8, 12, 18, 24)
FEW = 20


def universal_rates(features: Floats, technique: Technique, components: int) -> Floats:
    """Each object's recognition rate, in percent, when only its main picture is learnt (section 4.1)."""
    model = UniversalSubspace(technique=technique, n_components=components)
    model.fit(features[:, :1], range(len(features)))
    shares = model.decision_function(views[1:] for views in features)
    return np.asarray(100 * shares.diagonal())


def figure_1(features: Floats, out: Path) -> None:
    counts, dimensions = range(10, len(features) + 1, 10), range(2, FEW + 1, 2)
    figure = new_figure("Figure 1. Universal subspaces, one training view per object")
    panels = [
        ("objects (10 components)", counts, [(features[:count], 10) for count in counts]),
        ("components (20 objects)", dimensions, [(features[:FEW], dimension) for dimension in dimensions]),
    ]
    for axes, (label, steps, trials) in zip(figure.subplots(1, 2), panels, strict=True):
        rates = {t: [universal_rates(x, t, k).mean() for x, k in trials] for t in TECHNIQUES[:2]}
        for technique, curve in rates.items():
            axes.plot(steps, curve, marker="o", label=technique.upper())
        axes.set(xlabel=label, ylabel="recognition rate, %", ylim=(0, 100), xticks=steps)
        axes.legend()
        rows = [[technique.upper(), *(f"{rate:.1f}" for rate in curve)] for technique, curve in rates.items()]
        print(f"Figure 1: recognition rate, %\n\n{markdown_table([label, *steps], rows)}\n")
    figure.savefig(out / "figure-1.png")


def figure_2(features: Floats, root: Path, out: Path) -> None:
    figure, rows = new_figure("Figure 2. Objects that are recognised from every side"), []
    for panel, technique in zip(figure.subfigures(1, 2, squeeze=False).flat, TECHNIQUES[:2], strict=True):
        perfect = [n for n, rate in enumerate(universal_rates(features, technique, 10), 1) if rate == 100]
        panel.supxlabel(f"{technique.upper()}: {len(perfect)} objects (* not among the paper's 26)")
        for place, number in enumerate(perfect, 1):
            axes = panel.add_subplot(max(4, -(-len(perfect) // 7)), 7, place)
            axes.imshow(coil_view(root, number, 0).image[..., ::-1])
            axes.set_title(f"{number}{'' if number in COIL_SYMMETRICAL else '*'}", fontsize=9)
            axes.axis("off")
        listed = len(COIL_SYMMETRICAL.intersection(perfect))
        rows.append([technique.upper(), len(perfect), listed, " ".join(map(str, perfect))])
    print(f"Figure 2\n\n{markdown_table(['', 'at 100%', 'among the 26', 'objects'], rows)}\n")
    figure.savefig(out / "figure-2.png")


def evenly(count: int) -> Integers:
    return np.arange(count) * len(COIL_ANGLES) // count


def object_subspaces(training: Floats, technique: Technique) -> list[Components]:
    return [fit_components(views, technique, len(views)) for views in training]


def as_printed(subspace: Components, views: Floats) -> Floats:
    """p = W f: equation 4 removes no mean."""
    return subspace.project(views + subspace.mean)


def ratios(training: Floats, technique: Technique) -> dict[str, Floats]:
    """α of each object's training views, under each of the `READINGS`."""
    subspaces = object_subspaces(training, technique)
    everything = training.reshape(-1, training.shape[2])
    owners = np.repeat(np.arange(len(training)), training.shape[1])
    shared = (subspace.project(everything) for subspace in subspaces)
    pairs = list(zip(subspaces, training, strict=True))
    values = (
        np.array([separation_ratio(p, owners == j) for j, p in enumerate(shared)]),
        separation_ratios(same_width(as_printed(subspace, views) for subspace, views in pairs)),
        separation_ratios(same_width(subspace.project(views) for subspace, views in pairs)),
    )
    return dict(zip(READINGS, values, strict=True))


def same_width(manifolds: Iterable[Floats]) -> list[Floats]:
    """Padded with zeros: an object whose views repeat has fewer components than the others."""
    manifolds = list(manifolds)
    width = max(points.shape[1] for points in manifolds)
    return [np.pad(points, ((0, 0), (0, width - points.shape[1]))) for points in manifolds]


def figure_3(features: Floats, out: Path) -> None:
    figure, views = (
        new_figure("Figure 3. Coordinates of object 4's eight training views"),
        features[3, evenly(8)],
    )
    for axes, technique in zip(figure.subplots(1, 3), TECHNIQUES, strict=True):
        points = fit_components(views, technique, 8).project(views)
        axes.plot(range(1, points.shape[1] + 1), points.T, marker="o", linewidth=0.8)
        axes.set(title=technique.upper(), xlabel="component")
    figure.savefig(out / "figure-3.png")


def figure_4a(features: Floats, out: Path) -> None:
    found = {technique: ratios(features[:, evenly(8)], technique) for technique in TECHNIQUES}
    figure = new_figure("Figure 4a. Class separation ratio of every object, 8 training views")
    for axes, reading in zip(figure.subplots(1, 3), READINGS, strict=True):
        for technique, alphas in found.items():
            axes.plot(range(1, len(features) + 1), alphas[reading].clip(-6), ".", label=technique.upper())
        axes.axhline(0, color="black", linewidth=0.8)
        axes.set(title=reading, xlabel="object", ylabel="α (cut off at −6)", ylim=(-6.2, 3))
    axes.legend()
    rows = [[reading, *(summary(found[t][reading]) for t in TECHNIQUES)] for reading in READINGS]
    print(f"Figure 4a: median α (objects above 0)\n\n{markdown_table(['reading', *TECHNIQUES], rows)}\n")
    figure.savefig(out / "figure-4a.png")


def summary(alphas: Floats) -> str:
    return f"{np.median(alphas):.2f} ({np.count_nonzero(alphas > 0)})"


def figure_4b(features: Floats, out: Path) -> None:
    figure = new_figure(
        "Figure 4b. Manifolds of the first 20 objects, in each one's three strongest components"
    )
    training = features[:FEW, evenly(8)]
    for place, technique in enumerate(TECHNIQUES, 1):
        axes: Any = figure.add_subplot(1, 3, place, projection="3d", title=technique.upper())
        for subspace, views in zip(object_subspaces(training, technique), training, strict=True):
            points = as_printed(subspace, views)
            strongest = np.sort(np.argsort(-np.abs(points).mean(axis=0))[:3])
            axes.plot(*points[:, strongest].T, marker=".", linewidth=0.8)
    figure.savefig(out / "figure-4b.png")


def figure_5(features: Floats, out: Path) -> None:
    figure, rows = new_figure("Figure 5. Class separation ratio of the first 20 objects", height=7), []
    for column, technique in zip(figure.subplots(2, 3, sharey=True).T, TECHNIQUES, strict=True):
        found = [ratios(features[:FEW, evenly(count)], technique) for count in TRAINING_VIEWS]
        for axes, reading in zip(column, READINGS[:2], strict=True):
            axes.plot(TRAINING_VIEWS, [alphas[reading] for alphas in found], linewidth=0.8)
            axes.axhline(0, color="black", linewidth=0.8)
            axes.set(
                title=f"{technique.upper()}, {reading}", xlabel="training views", ylabel="α", ylim=(-5, 3)
            )
        rows += [[r, technique, *(summary(alphas[r]) for alphas in found)] for r in READINGS[:2]]
    table = markdown_table(
        ["reading", "training views", *TRAINING_VIEWS], sorted(rows, key=lambda row: row[0])
    )
    print(f"Figure 5: median α (objects above 0)\n\n{table}\n")
    figure.savefig(out / "figure-5.png")


def object_subspace_rates(features: Floats, technique: Technique, count: int) -> dict[str, float]:
    """Percent right on the views that were not trained on, for each way of deciding (section 4.2)."""
    trained = np.isin(np.arange(features.shape[1]), evenly(count))
    subspaces = object_subspaces(features[:, trained], technique)
    owners = np.arange(len(features))[:, None].repeat(features.shape[1], axis=1)
    residuals = np.array([[subspace.residuals(views) for subspace in subspaces] for views in features])
    rates = {"residual": (residuals.argmin(axis=1) == owners)[:, ~trained].mean()}
    points = {
        "all subspaces": np.array([np.hstack([s.project(views) for s in subspaces]) for views in features]),
        # This needs the answer to choose the subspace, so it is no recogniser; but it fits the paper's text.
        "true object's subspace": np.array(same_width(map(as_printed, subspaces, features, strict=True))),
    }
    learnt = np.broadcast_to(trained, owners.shape)
    for reading, p in points.items():
        for name in CLASSIFIERS:
            classifier = make_classifier(name).fit(p[learnt], owners[learnt])
            rates[f"{reading}, {name}"] = classifier.score(p[~learnt], owners[~learnt])
    return {rule: 100 * rate for rule, rate in rates.items()}


def classification_table(features: Floats) -> None:
    found = {(t, n): object_subspace_rates(features[:FEW], t, n) for n in (8, 24) for t in TECHNIQUES}
    rows = [[rule, *(f"{rates[rule]:.1f}" for rates in found.values())] for rule in found["pca", 8]]
    table = markdown_table(["decision", *(f"{technique}, {count}" for technique, count in found)], rows)
    print(f"Section 4.2: recognition rate, %, of 20 objects, by technique and training views\n\n{table}")


def new_figure(title: str, height: float = 4.2) -> Figure:
    figure = Figure(figsize=(12, height), layout="constrained")
    figure.suptitle(title)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coil100", type=Path, help="the folder that holds obj1__0.png or obj1__0.jpg")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the plots")
    parser.add_argument("--channel", choices=CHANNELS, default="intensity", help="the paper used intensity")
    parser.add_argument("--objects", type=int, choices=range(FEW, 101, 10), default=100)
    arguments = parser.parse_args()
    root, out, channel = arguments.coil100, arguments.out, CHANNELS[arguments.channel]
    numbers = progress(COIL_OBJECTS[: arguments.objects], "Reading")
    features = np.array(
        [np.array([channel(coil_view(root, n, a).image) for a in COIL_ANGLES], np.float32) for n in numbers]
    )
    out.mkdir(parents=True, exist_ok=True)
    figure_1(features, out)
    figure_2(features, root, out)
    for draw in (figure_3, figure_4a, figure_4b, figure_5):
        draw(features, out)
    classification_table(features)


if __name__ == "__main__":
    try:
        main()
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
