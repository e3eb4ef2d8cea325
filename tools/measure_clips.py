"""Measure enrolling from real clips and finding the object again, with default settings.

    python tools/measure_clips.py FOLDER

FOLDER holds clips at 30 fps, and beside each a CSV file with the object's x,y,width,height in every frame.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from accuracy.clips import measure_clips

from rtrecog.errors import UserError
from rtrecog.evaluation.tables import markdown_table
from rtrecog.gallery import Gallery


def main(folder: Path) -> None:
    rows = []
    for pointed in (True, False):
        with TemporaryDirectory() as scratch:
            for name, seen in measure_clips(sorted(folder.glob("*.mp4")), Gallery(scratch), pointed).items():
                rows.append(
                    [
                        name,
                        "--box" if pointed else "nothing",
                        f"{seen.named:.0%}",
                        f"{seen.wrong:.1%}",
                        seen.visits,
                    ]
                )
    print(markdown_table(["clip", "pointed at by", "frames named", "frames wrong", "visits"], rows))


if __name__ == "__main__":
    try:
        typer.run(main)
    except (UserError, OSError) as failure:
        sys.exit(f"Error: {failure}")
