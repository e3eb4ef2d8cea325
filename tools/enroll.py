"""Launch the enrollment tool. `python tools/enroll.py NAME` is `rtrecog enroll NAME`."""

import sys

from rtrecog.cli.program import program

if __name__ == "__main__":
    program(["enroll", *sys.argv[1:]])
