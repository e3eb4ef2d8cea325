"""An evaluation in words, tables and JSON. The terminal and the HTML report show the same ones."""

from math import isfinite
from typing import Any, NamedTuple

from rtrecog.evaluation.metrics import Outcome, Rate
from rtrecog.evaluation.tables import markdown_table
from rtrecog.evaluation.trials import Evaluation
from rtrecog.sinks.narration import counted

RATES = {
    "recognition": "recognition rate",
    "named_right": "named right",
    "named_wrong": "named wrong",
    "left_out_named": "left-out object named",
    "strangers_named": "stranger named",
    "backgrounds_named": "background named",
}
"""The rates of an `Outcome`, and what each is called."""
NAMES_IN_A_SENTENCE = 5


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]


class ObjectResult(NamedTuple):
    name: str
    sets: int
    right: int
    separation_ratio: float


def notes(evaluation: Evaluation) -> list[str]:
    """What was measured, and how far it can be trusted."""
    source = "from the test tree" if evaluation.on_test_tree else "held out from the gallery in turn"
    sets, objects = len(evaluation.outcomes[0].answers), len(evaluation.names)
    said = [f"{counted(objects, 'object')}, {evaluation.features} features, {counted(sets, 'set')} {source}."]
    if evaluation.estimated:
        said.append(
            f"This is an estimate, and a hopeful one. Short arcs were held out of the only capture of "
            f"{_listed(evaluation.estimated)}, and they share its light and background. For a real test, "
            "enroll again somewhere else, or give a test tree."
        )
    if evaluation.untested:
        reason = "nothing in the test tree" if evaluation.on_test_tree else "a single view"
        said.append(f"Not tested, having {reason}: {_listed(evaluation.untested)}.")
    if objects == 1:
        said.append("A lone object is always the nearest. To see what else gets its name, test on strangers.")
    if rooms := evaluation.outcomes[0].rooms_learnt:
        said.append(
            f"The room has been learnt with {_listed(rooms)}: the background alone gets the name, so the "
            "other figures mean little. Remove such a capture, and enroll it again with --box."
        )
    if advice := evaluation.outcomes[0].advice:
        said.append(
            f"Recommended strictness: {advice.strictness}. On this tree, that names {advice.named_right:.0%} "
            f"of the enrolled sets and {advice.strangers_named:.0%} of the strangers'."
        )
    return said


def methods_table(evaluation: Evaluation) -> Table:
    shown = [key for key in RATES if any(getattr(outcome, key) for outcome in evaluation.outcomes)]
    rows = [
        [outcome.method, *(percent(getattr(outcome, key)) for key in shown), number(outcome.separability)]
        for outcome in evaluation.outcomes
    ]
    return Table(["method", *(RATES[key] for key in shown), "separability"], rows)


def object_results(evaluation: Evaluation) -> list[ObjectResult]:
    """The weakest first."""
    confusion = evaluation.outcomes[0].confusion
    columns = evaluation.names, confusion.sum(axis=1).tolist(), confusion.diagonal().tolist()
    results = map(ObjectResult, *columns, evaluation.separation, strict=True)
    return sorted(
        results, key=lambda r: (r.right / r.sets if r.sets else 2, _finite(r.separation_ratio) or 0)
    )


def objects_table(evaluation: Evaluation) -> Table:
    rows = [
        [
            result.name,
            f"{result.right} of {result.sets}" if result.sets else "–",
            number(result.separation_ratio),
        ]
        for result in object_results(evaluation)
    ]
    return Table(["object", "sets right", "separation ratio"], rows)


def pairs_table(outcome: Outcome) -> Table:
    rows = [[p.first, p.second, str(p.mistakes), number(p.margin)] for p in outcome.confused_pairs()]
    return Table(["most easily confused", "with", "mistakes", "margin"], rows)


def as_text(evaluation: Evaluation) -> str:
    """The totals come last, where a terminal leaves them in sight."""
    tables = objects_table(evaluation), pairs_table(evaluation.outcomes[0]), methods_table(evaluation)
    shown = [markdown_table(*table) for table in tables if table.rows]
    return "\n\n".join([*shown, "\n".join(["In brackets: the 95% confidence interval.", *notes(evaluation)])])


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "protocol": "test tree" if evaluation.on_test_tree else "held out",
        "estimate": bool(evaluation.estimated),
        "estimated": evaluation.estimated,
        "untested": evaluation.untested,
        "features": evaluation.features,
        "objects": [
            {**result._asdict(), "separation_ratio": _finite(result.separation_ratio)}
            for result in object_results(evaluation)
        ],
        "methods": [_outcome_json(outcome) for outcome in evaluation.outcomes],
    }


def _outcome_json(outcome: Outcome) -> dict[str, Any]:
    rates: dict[str, Rate | None] = {key: getattr(outcome, key) for key in RATES}
    cells = zip(*outcome.confusion.nonzero(), strict=True)
    return {
        "method": outcome.method,
        **{key: rate and rate._asdict() for key, rate in rates.items()},
        "rooms_learnt": outcome.rooms_learnt,
        "recommended": outcome.advice and outcome.advice._asdict(),
        "separability": _finite(outcome.separability),
        "confused_pairs": [pair._asdict() for pair in outcome.confused_pairs()],
        "confusion": [
            {
                "shown": outcome.names[row],
                "nearest": outcome.names[col],
                "sets": int(outcome.confusion[row, col]),
            }
            for row, col in cells
        ],
    }


def percent(rate: Rate | None) -> str:
    return "–" if rate is None else f"{rate.rate:.1%} ({100 * rate.low:.1f}–{100 * rate.high:.1f})"


def number(value: float) -> str:
    return f"{value:.2f}" if isfinite(value) else "–"


def _finite(value: float) -> float | None:
    return value if isfinite(value) else None


def _listed(names: list[str]) -> str:
    more = len(names) - NAMES_IN_A_SENTENCE
    return ", ".join(names[:NAMES_IN_A_SENTENCE]) + (f" and {more} more" if more > 0 else "")
