"""Fit the score and the thresholds of one kind of features, on real photos.

    python tools/calibrate.py DATA [SET ...] [--features KIND] [--write]

It reports each set under a score that was fitted on the others, and then the fit on all of them.
"""

import json
import sys

from accuracy.fitting import fit_calibration, left_out_rates
from accuracy.trials import Answers, parser_for, percent, run_trials

from rtrecog.errors import UserError
from rtrecog.evaluation.tables import markdown_table
from rtrecog.model.calibration import FILE


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--write", action="store_true", help=f"keep the fit in {FILE.name}")
    arguments = parser.parse_args()
    sets = run_trials(parser, arguments)
    rates = left_out_rates({title: Answers.of(trials) for title, trials in sets.items()})
    rows = [[title, *percent(own)] for title, own in rates.items()]
    print(markdown_table(["left out of the fit", "ranked first", "named", "wrong"], rows), end="\n\n")
    print(json.dumps(fitted := fit_calibration(sets)))
    if arguments.write:
        FILE.write_text(
            json.dumps(json.loads(FILE.read_bytes()) | {arguments.features: fitted}, indent=1) + "\n"
        )


if __name__ == "__main__":
    try:
        main()
    except (UserError, OSError) as failure:
        sys.exit(f"Error: {failure}")
