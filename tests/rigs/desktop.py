"""Finding rtrecog's window and typing in it."""

import subprocess


def window():
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "^rtrecog"]
    found = subprocess.check_output(search, text=True, timeout=60).split()[0]
    subprocess.run(["xdotool", "windowactivate", "--sync", found], check=True, timeout=60)
    return found


def press(*keys):
    subprocess.run(["xdotool", "key", "--delay", "150", *keys], check=True)
