"""Measure accuracy on public photo sets with default settings, and compare the matching methods.

    python tools/measure_accuracy.py DATA [SET ...] [--features KIND]

Photos are enrolled as `import` does it and judged as `classify` does.
"""

import sys
from collections.abc import Mapping, Sequence

import numpy as np
from accuracy.fitting import left_out_rates, named_by
from accuracy.trials import NEAREST, Answers, Trial, parser_for, percent, run_trials

from rtrecog.errors import UserError
from rtrecog.evaluation.tables import markdown_table

METHODS = (NEAREST, "msm", "cmsm", "kmsm", "kcmsm")
WINDOW = 3


def with_defaults(sets: Mapping[str, Sequence[Trial]]) -> str:
    rows = []
    for title, trials in sets.items():
        answers = Answers.of(trials)
        named = named_by(trials[0].model.calibration[:4], answers)
        rows.append([title, len(trials[0].asked), *percent(answers.rates(named))])
    return markdown_table(["set", "photos", "ranked first", "named", "wrong"], rows)


def by_method(sets: Mapping[str, Sequence[Trial]]) -> str:
    """Means over the sets. Each method gets a score of its own, fitted without the set it is tried on."""
    rows = []
    for method in METHODS:
        row: list[object] = [method]
        for length in (1, WINDOW):
            rates = left_out_rates(
                {title: Answers.of(trials, length, method) for title, trials in sets.items()}
            )
            row.append(" / ".join(percent(np.mean(list(rates.values()), axis=0).tolist())))
        rows.append(row)
    return markdown_table(["method", "one view: first / named / wrong", f"up to {WINDOW} views"], rows)


def main() -> None:
    parser = parser_for(__doc__)
    sets = run_trials(parser, parser.parse_args())
    print(with_defaults(sets), by_method(sets), sep="\n\n")


if __name__ == "__main__":
    try:
        main()
    except (UserError, OSError) as failure:
        sys.exit(f"Error: {failure}")
