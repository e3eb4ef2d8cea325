"""A GRBL or Marlin board on a pseudo-terminal, which answers as those firmwares' manuals say."""

import os
import re
import select
import time
import tty
from threading import Thread

BANNERS = {"grbl": "\r\nGrbl 1.1h ['$' for help]\r\n", "marlin": "start\necho:Marlin 2.1.2\n"}
WAITS = {"grbl": "G4 P0.01", "marlin": "M400"}


class Board:
    """`faults` maps the number of a move to what is sent in place of its end: None is an unplugging."""

    def __init__(self, firmware, faults=None, banner=True, busy=0, endstops=True):
        self._known = ("G21", "G91", *("M211 S0", "M211 S1") * (firmware == "marlin" and endstops))
        self.position, self.received = 0.0, []
        self._firmware, self._faults, self._banner, self._busy = firmware, faults or {}, banner, busy
        self._target, self._moves, self._relative, self._running = 0.0, 0, False, True
        self._board, self._host = os.openpty()
        tty.setraw(self._host)
        self.port = os.ttyname(self._host)
        os.close(self._host)
        self._thread = Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._running = False
        self._thread.join()

    def _serve(self):
        watch, pending = select.poll(), b""
        watch.register(self._board, select.POLLIN)
        while self._running and dict(watch.poll(0)).get(self._board, 0) & select.POLLHUP:
            time.sleep(0.005)  # until the port is opened, which resets the board
        time.sleep(0.1)
        self._say(BANNERS[self._firmware] if self._banner else "")
        while self._running:
            if dict(watch.poll(10)).get(self._board, 0) & select.POLLIN:
                *lines, pending = (pending + os.read(self._board, 999)).split(b"\n")
                for line in lines:
                    self._obey(line.decode())
            time.sleep(0.002)
        os.close(self._board)

    def _obey(self, line):
        self.received.append(line)
        self._relative |= line == "G91"
        if move := re.fullmatch(r"G1 X([\d.]+) F[\d.]+", line):
            self._target = float(move[1]) + self._target * self._relative
            self._moves += 1
        elif line == WAITS[self._firmware]:
            if self._moves in self._faults:
                self._running = self._faults[self._moves] is not None
                return self._say(self._faults[self._moves] or "")
            for _ in range(self._busy):
                self._say("echo:busy: processing\n")
                time.sleep(0.1)
            time.sleep(0.02)
            self.position = self._target
        elif line not in self._known:
            return self._say(
                "error:20\r\n" if self._firmware == "grbl" else f'echo:Unknown command: "{line}"\nok\n'
            )
        return self._say("ok\r\n")

    def _say(self, text):
        os.write(self._board, text.encode())
