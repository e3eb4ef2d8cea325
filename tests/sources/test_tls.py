"""https:// and rtsps://, with an authority of the test's own."""

import ssl
import subprocess

import pytest

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings
from rtrecog.sources.opening import open_source
from tests.rigs.processes import files_in, free_port, mediamtx, until, web_server
from tests.station.scripted import picture, write_video

pytestmark = pytest.mark.rig


def certificate(folder, name, *more):
    files = folder / f"{name}.pem", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}", *more]
    subprocess.run([*command, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    authority, key = certificate(folder, "authority")
    here = "-addext", "subjectAltName=IP:127.0.0.1"
    certificate(folder, "signed", "-CA", authority, "-CAkey", key, *here)
    certificate(folder, "self-signed", *here)
    certificate(folder, "misnamed", "-addext", "subjectAltName=DNS:camera.invalid")
    write_video(folder / "clip.mkv", [picture(level) for level in range(30)])
    return folder


def served(folder, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / f"{name}.pem", folder / f"{name}.key")
    return web_server(files_in(folder), context)


def opens(address, **camera):
    try:
        with open_source(address, CameraSettings(**camera)) as source:
            return next(iter(source)).number >= 0
    except UserError as error:
        assert "camera.ca_file" in str(error)
        return False


@pytest.mark.parametrize(
    ("shown", "trusted", "accepted"),
    [
        ("signed", "authority", True),
        ("self-signed", "self-signed", True),
        ("self-signed", "authority", False),
        ("misnamed", "misnamed", False),
        ("signed", None, False),
    ],
)
def test_a_certificate_must_be_trusted_and_name_the_host(folder, shown, trusted, accepted):
    with served(folder, shown) as host:
        address = f"https://{host}/clip.mkv"
        assert opens(address, ca_file=trusted and folder / f"{trusted}.pem") == accepted
        assert opens(address, check_certificate=False)


def test_the_systems_authorities_are_trusted(folder, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "authority.pem"))
    with served(folder, "signed") as host:
        assert opens(f"https://{host}/clip.mkv")


def test_a_file_of_no_certificates_is_named(folder):
    with pytest.raises(UserError, match="no PEM file"):
        open_source(f"https://127.0.0.1:{free_port()}/", CameraSettings(ca_file=folder / "clip.mkv"))


def test_rtsps_is_checked_alike(folder):
    port = free_port()
    secure = {
        "rtspEncryption": "optional",
        "rtspsAddress": f"127.0.0.1:{port}",
        "rtspServerCert": str(folder / "signed.pem"),
        "rtspServerKey": str(folder / "signed.key"),
    }
    address = f"rtsps://viewer:hunter2@127.0.0.1:{port}/bench"
    with mediamtx(folder, folder / "clip.mkv", "hunter2", **secure) as server:
        plain = f"rtsp://viewer:hunter2@127.0.0.1:{server.port}/bench"
        until(
            lambda: not subprocess.run(["ffprobe", "-v", "quiet", "-rtsp_transport", "tcp", plain]).returncode
        )
        assert opens(address, ca_file=folder / "authority.pem") and opens(address, check_certificate=False)
        assert not opens(address)
