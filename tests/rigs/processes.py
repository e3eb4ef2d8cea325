"""Real processes for tests to watch: the command line, and servers on loopback."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

RTRECOG = [sys.executable, "-c", "from rtrecog.cli.program import program; program()"]


def until(condition, seconds=60):
    """Wait for something to come true, and give it. The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return outcome


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Watched(subprocess.Popen):
    """A process whose lines of output gather in `out` and `err`. It is killed on leaving the block."""

    def __init__(self, *command, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        super().__init__([str(word) for word in command], text=True, **pipes | options)
        self.out, self.err = [], []
        streams = (self.out, self.stdout), (self.err, self.stderr)
        self._readers = [Thread(target=_gather, args=pair, daemon=True) for pair in streams]
        for reader in self._readers:
            reader.start()

    @property
    def records(self):
        return [json.loads(line) for line in self.out]

    def said(self, words):
        return sum(words in line for line in self.err)

    def ended(self, by=None):
        """The exit status, after the signal `by` if one is given."""
        if by:
            self.send_signal(by)
        self.wait(60)
        for reader in self._readers:
            reader.join()
        return self.returncode

    def __exit__(self, *error):
        self.ended(signal.SIGKILL)
        print(*self.err, sep="")
        super().__exit__(*error)


def _gather(lines, stream):
    for line in stream or ():
        lines.append(line)


class Server:
    """A server on a loopback port, which can be stopped, frozen and started again."""

    def __init__(self, program, settings, port):
        found = shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        self._command = [found or pytest.fail(f"{program} is not on PATH; .ci/run installs it"), *settings]
        self.port = port

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        until(self._listening)

    def stop(self):
        self._process.terminate()
        self._process.wait()

    @contextmanager
    def stopped(self):
        self.stop()
        yield
        self.start()

    @contextmanager
    def frozen(self):
        self._process.send_signal(signal.SIGSTOP)
        yield
        self._process.send_signal(signal.SIGCONT)

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self._process.send_signal(signal.SIGCONT)
        self.stop()


def mosquitto(folder):
    """It keeps its subscribers' sessions across a restart."""
    port, settings = free_port(), folder / "mosquitto.conf"
    lines = [f"listener {port} 127.0.0.1", "allow_anonymous true", f"user {getpass.getuser()}"]
    settings.write_text("\n".join([*lines, "persistence true", f"persistence_location {folder}/", ""]))
    return Server("mosquitto", ["-c", settings], port)


def mediamtx(folder, clip, password, **more):
    """It loops an H.264 clip at /bench, for the user `viewer`."""
    port, settings = free_port(), folder / "mediamtx.yml"
    publish = f"ffmpeg -nostdin -re -stream_loop -1 -i {clip} -c copy -rtsp_transport tcp -f rtsp"
    options = {
        "rtspAddress": f"127.0.0.1:{port}",
        "readTimeout": "120s",  # Or it wakes from a freeze and drops its own publisher.
        "writeTimeout": "120s",
        "rtspTransports": ["tcp"],
        **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": "viewer", "pass": password, "permissions": [{"action": "read"}]},
        ],
        "paths": {
            "bench": {"runOnInit": f"{publish} rtsp://127.0.0.1:{port}/bench", "runOnInitRestart": True}
        },
    }
    settings.write_text(json.dumps(options | more))
    return Server("mediamtx", [settings], port)


def files_in(folder):
    """A handler that serves them whole: it takes no range requests."""

    class Files(SimpleHTTPRequestHandler):
        def __init__(self, *given):
            super().__init__(*given, directory=folder)

    return Files


@contextmanager
def web_server(handler, tls=None):
    """Gives its address, as HOST:PORT."""
    quiet = type("Quiet", (handler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), quiet) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
