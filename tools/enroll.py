"""Launch the enrollment tool. `python tools/enroll.py NAME` is `rtrecog enroll NAME`."""

import sys

from rtrecog.cli.app import main

if __name__ == "__main__":
    sys.exit(main(["enroll", *sys.argv[1:]]))
