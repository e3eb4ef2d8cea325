"""One HTML file that holds the whole evaluation, pictures included."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from html import escape
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.evaluation import summary
from rtrecog.evaluation.charts import MOST_IN_MATRIX, confusion_matrix, histograms
from rtrecog.evaluation.metrics import Outcome, Rate
from rtrecog.evaluation.trials import Evaluation
from rtrecog.features.crops import crop_view
from rtrecog.methods.measures import split_scores
from rtrecog.storage.folder import GalleryFolder

START = '<!doctype html><html lang="en"><meta charset="utf-8"><title>rtrecog evaluation</title>'
THUMBNAIL = 128
MEANINGS = {
    "recognition": "The nearest object is the right one, named or not.",
    "named_right": "What you would see: the right name, given with confidence.",
    "named_wrong": "Given another enrolled object's name.",
    "left_out_named": "Given some name while it was missing from the gallery.",
    "strangers_named": "In the test tree but not enrolled, and given a name.",
    "backgrounds_named": "A capture's background, given the name of that capture's object.",
}
type Picture = Callable[[str], str]
"""From an object's name to the markup of its thumbnail."""


def thumbnails_of(gallery: GalleryFolder) -> dict[str, Image]:
    """The first view of each object."""
    thumbnails = {}
    for capture in gallery.captures():
        if capture.name not in thumbnails and (
            view := next(filter(None, map(capture.view, capture.numbers)), None)
        ):
            thumbnails[capture.name] = cv2.resize(crop_view(view).image, (THUMBNAIL, THUMBNAIL))
    return thumbnails


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(START)) == START.encode()


def as_html(evaluation: Evaluation, thumbnails: Mapping[str, Image], strictness: float) -> str:
    outcome = evaluation.outcomes[0]
    numbers = {name: number for number, name in enumerate(evaluation.names)}

    def picture(name: str) -> str:
        return f'<i class="o{numbers[name]}" role="img" title="{escape(name)}"></i>'

    # A thumbnail shows in several places, so it is stored once, as a style.
    styles = [f".o{n}{{background-image:url({_data_url(thumbnails[name])})}}" for name, n in numbers.items()]
    first, *cautions = map(escape, summary.notes(evaluation))
    body = [
        f"<h1>How well are these objects told apart?</h1><p>{first} Method: {outcome.method}.</p>",
        *(f'<p class="caution">{caution}</p>' for caution in cautions),
        _headline(outcome),
        _methods(evaluation),
        _pairs(outcome, picture),
        _distributions(outcome, strictness),
        _confusion(outcome, picture),
        _objects(evaluation, picture),
    ]
    return (
        f'{START}<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{files(__package__).joinpath('report.css').read_text('utf-8')}{''.join(styles)}</style>"
        f"<main>{''.join(body)}</main></html>"
    )


def _data_url(picture: Image) -> str:
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return f"data:image/jpeg;base64,{b64encode(encoded.tobytes()).decode()}"


def _section(title: str, explanation: str, content: str) -> str:
    return f"<section><h2>{title}</h2><p>{explanation}</p>{content}</section>" if content else ""


def _headline(outcome: Outcome) -> str:
    rates: dict[str, Rate | None] = {key: getattr(outcome, key) for key in summary.RATES}
    cards = "".join(
        f"<div><h3>{summary.RATES[key].capitalize()}</h3><strong>{rate.rate:.1%}</strong>"
        f"<p>95% interval {100 * rate.low:.1f}–{100 * rate.high:.1f}</p><p>{MEANINGS[key]}</p></div>"
        for key, rate in rates.items()
        if rate
    )
    return f'<div class="cards headline">{cards}</div>'


def _methods(evaluation: Evaluation) -> str:
    if len(evaluation.outcomes) == 1:
        return ""
    header, rows = summary.methods_table(evaluation)
    lines = [
        "".join(f"<{tag}>{cell}</{tag}>" for cell in cells)
        for tag, cells in [("th", header), *(("td", row) for row in rows)]
    ]
    table = f'<div class="wide"><table class="methods"><tr>{"</tr><tr>".join(lines)}</tr></table></div>'
    return _section("Methods", "All on the same sets. In brackets: the 95% confidence interval.", table)


def _pairs(outcome: Outcome, picture: Picture) -> str:
    cards = "".join(
        f'<div><div class="pair">{picture(pair.first)}{picture(pair.second)}</div>'
        f"<h3>{escape(pair.first)}</h3><h3>{escape(pair.second)}</h3>"
        f"<p>{_marked(f'mistakes: {pair.mistakes}', pair.mistakes > 0)}</p>"
        f"<p>margin {pair.margin:.2f}</p></div>"
        for pair in outcome.confused_pairs()
    )
    explanation = (
        "The margin is how far an object's own similarity lies above the other's. "
        "Enroll more views of the sides on which a pair differs."
    )
    return _section("Most easily confused", explanation, cards and f'<div class="cards pairs">{cards}</div>')


def _distributions(outcome: Outcome, strictness: float) -> str:
    own, others = split_scores(outcome.similarities, outcome.truth)
    charts = [
        f"<div><h3>Similarity</h3><p>Separability {summary.number(outcome.separability)}, out of 1.</p>"
        f"{histograms(('to its own object', own), ('to other objects', others))}</div>"
    ]
    if outcome.named_right:
        enrolled = np.array([answer.score for answer in outcome.answers])
        foreign = np.array([answer.score for answer in outcome.left_out + outcome.strangers])
        charts.append(
            f"<div><h3>Score</h3><p>Sets are named from the strictness up: {strictness:g}, dashed.</p>"
            f"{histograms(('enrolled', enrolled), ('not enrolled', foreign), strictness)}</div>"
        )
    explanation = "The less the two colours overlap, the better. Each is scaled to its own tallest bar."
    return _section("Score distributions", explanation, f'<div class="cards charts">{"".join(charts)}</div>')


def _confusion(outcome: Outcome, picture: Picture) -> str:
    explanation = "Rows are the objects that were shown; columns are the nearest to each set."
    if len(outcome.names) > MOST_IN_MATRIX:
        explanation += f" These are the {MOST_IN_MATRIX} objects with most part in mistakes."
    return _section("Confusion matrix", explanation, confusion_matrix(outcome, picture))


def _objects(evaluation: Evaluation, picture: Picture) -> str:
    cards = "".join(
        f"<div>{picture(name)}<h3>{escape(name)}</h3>"
        f"<p>{_marked(f'{right} of {sets} right', right < sets) if sets else 'not tested'}</p>"
        f"<p>separation {summary.number(ratio)}</p></div>"
        for name, sets, right, ratio in summary.object_results(evaluation)
    )
    explanation = (
        "The weakest first. The separation ratio is the log of the distance to the nearest other object over "
        "the object's own width. Below 0 is usual for an object whose sides differ; the lowest need care."
    )
    return _section("Objects", explanation, f'<div class="cards objects">{cards}</div>')


def _marked(text: str, bad: bool) -> str:
    return f"<em>{text}</em>" if bad else text
