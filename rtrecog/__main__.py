"""`python -m rtrecog` is the `rtrecog` command."""

from rtrecog.cli.program import program

if __name__ == "__main__":
    program()
