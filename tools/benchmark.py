"""Time every interface of rtrecog on rendered inputs, and hold each speed target to its baseline. Linux only.

python tools/benchmark.py [SUITE ...] [--quick] [--work DIR]
"""

import argparse
import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import get_args

from benchmarks import commands, library, matching, running, teaching
from benchmarks.inputs import FULL, QUICK, Inputs
from platformdirs import user_cache_path

from rtrecog.errors import UserError
from rtrecog.settings.recognition import FeatureKind

SUITES = {
    "train": commands.train,
    "commands": commands.others,
    "replay": running.replay,
    "live": running.live,
    "keep": teaching.keep,
    "update": library.update,
    "detect": library.detect,
    "estimators": library.estimators,
    "window": matching.window,
    "training": matching.training,
    "scale": matching.scale,
}
OPTIONAL = {"huge": matching.huge}


def parsed_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    choices = f"{', '.join(SUITES)} (the default is all of these); {', '.join(OPTIONAL)}"
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=choices)
    parser.add_argument("--quick", action="store_true", help="small sizes only")
    parser.add_argument("--features", choices=get_args(FeatureKind), default="network")
    parser.add_argument(
        "--work", type=Path, default=user_cache_path("rtrecog-benchmark"), help="keeps inputs between runs"
    )
    arguments = parser.parse_args()
    for name in set(arguments.suites) - {*SUITES, *OPTIONAL}:
        parser.error(f"There is no suite {name}: choose from {choices}.")
    return arguments


def main() -> None:
    arguments = parsed_arguments()
    cores, features = len(os.sched_getaffinity(0)), arguments.features
    print(f"{cores} cores, {platform.machine()}, Python {platform.python_version()}, {features} features.")
    if arguments.quick:
        print("Small sizes only: the goals are meant for the full ones.")
    with TemporaryDirectory() as scratch:
        inputs = Inputs(arguments.work, Path(scratch), QUICK if arguments.quick else FULL, features)
        print(inputs.explanation())
        for name in arguments.suites or SUITES:
            started, suite = monotonic(), (SUITES | OPTIONAL)[name]
            print(f"\n## {name}\n\n{' '.join(str(suite.__doc__).split())}")
            for table in suite(inputs):
                print(f"\n{table}", flush=True)
            print(f"{name} took {monotonic() - started:.0f} s.", file=sys.stderr)


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parents[1]))  # for the baseline, tests/transcription.py
    try:
        main()
    except (UserError, OSError) as failure:
        sys.exit(f"Error: {failure}")
