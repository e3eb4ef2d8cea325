"""macOS and Windows, through stand-ins that behave as OpenCV's sources for them read."""

import subprocess
from types import SimpleNamespace

import cv2
import pytest

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings
from rtrecog.sources import devices, permission, webcam
from rtrecog.sources.permission import ALLOWED, DENIED, UNDECIDED
from tests.station.scripted import picture

AVFOUNDATION = """
#include <string.h>
void *AVMediaTypeVideo = "vide";
const char *objc_getClass(const char *name) { return strdup(name); }
const char *sel_registerName(const char *name) { return strdup(name); }
long objc_msgSend(const char *class, const char *selector, void *type) {
    if (strcmp(class, "AVCaptureDevice") || strcmp(selector, "authorizationStatusForMediaType:")) return -1;
    return type == AVMediaTypeVideo ? 3 : -1;
}
"""


def capture(opens=True, backend="AVFOUNDATION", refuses=()):
    return SimpleNamespace(
        isOpened=lambda: opens,
        grab=lambda: opens,
        read=lambda: (opens, picture(9) if opens else None),
        set=lambda key, value: key not in refuses,
        get=lambda key: -6.0,
        getBackendName=lambda: backend,
        release=lambda: None,
    )


@pytest.fixture(autouse=True)
def _not_linux(monkeypatch):
    monkeypatch.setattr(webcam, "LINUX", False)


@pytest.fixture
def dialog(monkeypatch):
    """`dialog(answer)` is a Mac whose one camera opens only once the user has given that answer."""

    def ask(answer):
        states = [UNDECIDED] * 4 + [answer]
        for module in permission, devices:
            monkeypatch.setattr(module, "sys", SimpleNamespace(platform="darwin"))
        monkeypatch.setattr(permission, "_status", lambda: states.pop(0) if states[1:] else states[0])
        monkeypatch.setattr(cv2, "VideoCapture", lambda index: capture(index == 0 and states == [ALLOWED]))

    return ask


def test_macos_is_given_time_to_ask(dialog, caplog):
    dialog(ALLOWED)
    with webcam.open_webcam("0", CameraSettings(warm_up=0)) as camera:
        assert next(iter(camera)).image.max() == 9 and "Waiting for your answer" in caplog.text
    with pytest.raises(UserError, match="Cannot open camera 1"):
        webcam.open_webcam("1", CameraSettings())


def test_the_list_of_cameras_waits_too(dialog):
    dialog(ALLOWED)
    assert [camera.source for camera in devices.attached_cameras()] == ["0"]


@pytest.mark.parametrize("answer", [DENIED, UNDECIDED])
def test_without_a_yes_the_setting_is_named(dialog, monkeypatch, answer):
    dialog(answer)
    monkeypatch.setattr(permission, "PATIENCE", 0.3)
    with pytest.raises(UserError, match="Privacy & Security"):
        webcam.open_webcam("0", CameraSettings())


@pytest.mark.rig
def test_the_question_reaches_avfoundation(tmp_path, monkeypatch):
    library = tmp_path / "AVFoundation"
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "-o", library, "-xc", "-"], input=AVFOUNDATION.encode(), check=True
    )
    monkeypatch.setattr(permission, "FRAMEWORK", str(library))
    assert permission._status() == ALLOWED


def test_media_foundation_is_believed_and_not_read_back(monkeypatch, caplog):
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: capture(backend="MSMF", refuses=[cv2.CAP_PROP_FOCUS]))
    webcam.open_webcam("0", CameraSettings(exposure=-4, focus=30)).close()
    assert caplog.messages == ["camera.focus is set to 30, but the camera refuses that."]
