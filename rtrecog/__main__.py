"""`python -m rtrecog` is the `rtrecog` command."""

from rtrecog.cli.app import main

if __name__ == "__main__":
    raise SystemExit(main())
