import json
import signal
import socket

import av

from tests.rigs.processes import RTRECOG, Watched, until
from tests.station.bench import teach, visits
from tests.station.scripted import write_video


def test_it_takes_the_outputs_that_run_does(tmp_path):
    places = "--gallery", tmp_path / "gallery", "--model", teach(tmp_path, "mug")
    outputs = (
        "--events",
        "-",
        "--jsonl",
        "a.jsonl",
        "--csv",
        "a.csv",
        "--record",
        "a.mp4",
        "--snapshots",
        "shots",
    )
    clip = write_video(tmp_path / "clip.mp4", visits("mug"))
    with Watched(*RTRECOG, "serve", "--source", clip, "--port", 0, *places, *outputs, cwd=tmp_path) as server:
        until(lambda: any('"mug"' in line for line in server.out) or server.poll())
        assert server.ended(signal.SIGTERM) == 0
    assert server.records[-1]["event"] == "left" and server.said("× mug")
    assert len(list((tmp_path / "shots").iterdir())) == len(server.records)
    assert ",known,mug," in (tmp_path / "a.csv").read_text()
    assert "clock" in json.loads((tmp_path / "a.jsonl").read_text().splitlines()[-1])
    with av.open(tmp_path / "a.mp4") as video:
        assert next(video.decode(video=0)).width == 320


def test_no_output_overwrites_its_source(cli, tmp_path):
    (tmp_path / "clip.mp4").write_text("precious")
    assert "an input" in cli("serve", "--source", "clip.mp4", "--record", "clip.mp4", fails=True).err


def test_a_busy_port_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = cli("serve", "--source", "clip.mp4", "--port", taken.getsockname()[1], fails=True).err
    assert "--port" in error


def test_a_missing_source_is_named(cli):
    assert (
        "clip.mp4"
        in cli("serve", "--source", "clip.mp4", "--port", 0, "--features", "classic", fails=True).err
    )


def test_without_the_extra_it_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr("rtrecog.cli.serve.find_spec", lambda name: None)
    assert ".[web]" in cli("serve", "--source", "clip.mp4", "--port", 0, fails=True).err
