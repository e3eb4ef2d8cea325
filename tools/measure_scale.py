"""Measure accuracy with the objects of all the public photo sets in one gallery.

    python tools/measure_scale.py DATA [SET ...] [--features KIND]

Every tenth object is kept out, as a stranger. The nearest neighbour ranks the same views.
"""

import sys

from accuracy.fitting import named_by
from accuracy.trials import NEAREST, Answers, enroll_sets, parser_for, percent

from rtrecog.errors import UserError
from rtrecog.evaluation.tables import markdown_table

STRANGER_EVERY = 10


def main() -> None:
    parser = parser_for(__doc__)
    sets = enroll_sets(parser, parser.parse_args())
    samples = {name: own for one in sets.values() for name, own in one.samples.items()}
    photos = [photo for one in sets.values() for photo in one.photos]
    together = next(iter(sets.values()))._replace(samples=samples, photos=photos)
    trial = together.trial([name for index, name in enumerate(samples, 1) if index % STRANGER_EVERY])
    answers, nearest = Answers.of([trial]), Answers.of([trial], method=NEAREST)
    rows = []
    for title in (*sets, "all"):
        chosen = [title in ("all", asked.name.partition("/")[0]) for asked in trial.asked]
        own, plain = (Answers(*(column[chosen] for column in both)) for both in (answers, nearest))
        rates = own.rates(named_by(trial.model.calibration[:4], own))
        rows.append([title, sum(chosen), *percent([*rates, plain.right[plain.enrolled].mean()])])
    print(f"{len(trial.model.names)} objects in the gallery.\n")
    print(markdown_table(["set", "photos", "ranked first", "named", "wrong", f"first by {NEAREST}"], rows))


if __name__ == "__main__":
    try:
        main()
    except (UserError, OSError) as failure:
        sys.exit(f"Error: {failure}")
