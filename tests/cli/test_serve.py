import socket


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
