"""A stepped turntable on a serial port, driven by GRBL or Marlin."""

import time
from contextlib import suppress
from threading import Lock
from typing import NamedTuple, Self

from rtrecog.errors import UserError
from rtrecog.settings.enrollment import TurntableSettings

BOOT = 3.0  # seconds for the banner of a board that resets when its port is opened
LONGEST_BUSY = 120.0  # seconds beyond a move that a board may go on saying that it is busy


class Dialect(NamedTuple):
    banner: str
    setup: tuple[str, ...]
    wait: str
    """The command that is answered only when the move before it has ended."""
    faults: tuple[str, ...]


DIALECTS = {
    "grbl": Dialect("grbl", ("G21", "G91"), "G4 P0.01", ("error", "alarm")),
    # M211 S0 turns off the software endstops, which would silently clip the turn.
    "marlin": Dialect(
        "start", ("G21", "G91", "M211 S0"), "M400", ("error", "!!", "echo:unknown command", "echo:home")
    ),
}


class Turntable:
    """Use it in a `with` block."""

    def __init__(self, settings: TurntableSettings) -> None:
        try:
            import serial
        except ImportError:
            raise UserError("A serial turntable needs pyserial: install rtrecog's `serial` extra.") from None
        self._settings, self._dialect, self._pending = settings, DIALECTS[settings.firmware], b""
        self._moving = Lock()  # a capture that starts again may ask before the last move has ended
        try:
            self._port = serial.Serial(
                settings.port, settings.baud, timeout=0.05, write_timeout=settings.timeout
            )
        except (OSError, ValueError) as error:
            raise UserError(
                f"Cannot open {settings.port}: {error}. Check the cable and the port's name."
            ) from error

    def __enter__(self) -> Self:
        try:
            self._await_boot()
            for command in self._dialect.setup:
                self._send(command)
        except BaseException:
            self._port.close()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError):
            if self._settings.firmware == "marlin":
                self._port.write(b"M211 S1\n")
        self._port.close()

    def turn(self, degrees: float) -> None:
        """Return once the platter has stopped."""
        axis, scale, speed = self._settings.axis, self._settings.units_per_degree, self._settings.speed
        with self._moving:
            self._send(f"G1 {axis}{degrees * scale:.4f} F{60 * speed * scale:.2f}", abs(degrees) / speed)
            self._send(self._dialect.wait, abs(degrees) / speed)

    def _await_boot(self) -> None:
        """Boards with native USB do not reset, and send no banner."""
        deadline = time.monotonic() + min(BOOT, self._settings.timeout)
        while (line := self._read(deadline)) is not None:
            if line.lower().startswith(self._dialect.banner):
                deadline = time.monotonic() + 0.3  # for the greetings that follow it

    def _send(self, command: str, duration: float = 0.0) -> None:
        timeout = self._settings.timeout
        try:
            self._port.write(f"{command}\n".encode())
        except OSError as error:
            raise self._fault("was disconnected", "Check its cable") from error
        deadline = time.monotonic() + duration + timeout
        latest = deadline + LONGEST_BUSY
        while (line := self._read(deadline)) is not None:
            reply = line.lower()
            if reply.startswith("ok"):
                return
            if reply.startswith(self._dialect.banner):
                raise self._fault("reset in mid-turn, and lost its place", "Check its power supply")
            if "unknown command" in reply and command.startswith("M211"):
                continue  # built without software endstops, so there are none to turn off
            if reply.startswith(self._dialect.faults):
                remedy = "Clear the fault on the board, and check the `turntable` settings"
                raise self._fault(f"answered {line!r} to {command}", remedy)
            if "busy" in reply:
                deadline = min(max(deadline, time.monotonic() + timeout), latest)
        raise self._fault(f"did not answer {command}", "Check turntable.baud and turntable.firmware")

    def _read(self, deadline: float) -> str | None:
        while time.monotonic() < deadline:
            try:
                self._pending += self._port.read_until(b"\n", 256)
            except (OSError, TypeError) as error:  # pyserial's TypeError is for a port closed meanwhile
                raise self._fault("was disconnected", "Check its cable") from error
            if self._pending.endswith(b"\n"):
                line, self._pending = self._pending, b""
                return line.decode("ascii", "ignore").strip("\0\r\n ")
        return None

    def _fault(self, what: str, remedy: str) -> UserError:
        return UserError(f"The turntable on {self._settings.port} {what}. {remedy}, then enroll again.")
