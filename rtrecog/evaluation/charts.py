"""The report's charts, as markup that needs no script and no plotting library."""

from collections.abc import Callable
from html import escape

import numpy as np

from rtrecog.arrays import Floats, Integers
from rtrecog.evaluation.metrics import Outcome

WIDTH, HEIGHT, EDGE, BINS = 480, 170, 16, 30
MOST_IN_MATRIX = 40


def histograms(wanted: tuple[str, Floats], unwanted: tuple[str, Floats], line: float | None = None) -> str:
    """Two labelled distributions on one axis, each scaled to its own tallest bar."""
    values = np.concatenate([wanted[1], unwanted[1]])
    low, high = min(0.0, float(values.min())), 1.0 if values.max() > 0 else 0.0
    high = max(high, low + 1e-6)

    def place(value: float) -> float:
        return round(EDGE + (value - low) / (high - low) * WIDTH, 1)

    series = [(kind, *one) for kind, one in (("unwanted", unwanted), ("wanted", wanted)) if len(one[1])]
    shapes = [_bars(np.histogram(scores, BINS, (low, high))[0], kind) for kind, _, scores in series]
    shapes.append(f'<path class="axis" d="M{EDGE} {HEIGHT}h{WIDTH}"/>')
    shapes += [f'<text x="{place(x)}" y="{HEIGHT + 18}">{x:.2g}</text>' for x in np.linspace(low, high, 6)]
    if line is not None:
        shapes.append(f'<path class="threshold" d="M{place(line)} 0v{HEIGHT}"/>')
    key = "".join(
        f'<span class="{kind}">{label} ({len(scores):,})</span>' for kind, label, scores in series[::-1]
    )
    return (
        f'<svg role="img" aria-label="Histograms: {wanted[0]}; {unwanted[0]}" '
        f'viewBox="0 0 {WIDTH + 2 * EDGE} {HEIGHT + 24}">{"".join(shapes)}</svg><p class="key">{key}</p>'
    )


def _bars(counts: Integers, kind: str) -> str:
    step = WIDTH / BINS
    start = EDGE + (step / 2 if kind == "wanted" else 0)  # side by side, so that neither hides the other
    heights = np.maximum(counts / counts.max() * (HEIGHT - 8), 2)  # a single outlier must stay visible
    return "".join(
        f'<rect class="{kind}" x="{start + index * step:.1f}" y="{HEIGHT - heights[index]:.1f}" '
        f'width="{step / 2 - 0.5:.1f}" height="{heights[index]:.1f}"><title>{counts[index]}</title></rect>'
        for index in np.flatnonzero(counts)
    )


def matrix_objects(confusion: Integers) -> Integers:
    """All the objects, or in a large gallery those with most part in mistakes."""
    mistakes = confusion.sum(axis=0) + confusion.sum(axis=1) - 2 * confusion.diagonal()
    return np.sort(np.argsort(-mistakes, kind="stable")[:MOST_IN_MATRIX])


def confusion_matrix(outcome: Outcome, picture: Callable[[str], str]) -> str:
    """A row for each object that was shown, and a column for each that it was taken for."""
    chosen, names, totals = matrix_objects(outcome.confusion), outcome.names, outcome.confusion.sum(axis=1)

    def cell(row: int, column: int) -> str:
        count = outcome.confusion[row, column]
        if not count:
            return "<td></td>"
        title = escape(f"{names[row]} taken for {names[column]}: {count} of {totals[row]}")
        kind = "wanted" if row == column else "unwanted"
        return f'<td class="{kind}" style="--share:{count / totals[row]:.0%}" title="{title}">{count}</td>'

    header = "".join(f"<th>{picture(names[column])}</th>" for column in chosen)
    rows = "".join(
        f'<tr><th scope="row"><span>{escape(names[row])}</span>{picture(names[row])}</th>'
        f"{''.join(cell(row, column) for column in chosen)}</tr>"
        for row in chosen
    )
    size = int(np.clip(740 // len(chosen), 20, 56))
    table = f'<table class="matrix" style="--cell:{size}px"><tr><th></th>{header}</tr>{rows}</table>'
    return f'<div class="wide">{table}</div>'
