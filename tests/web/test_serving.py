"""The real command, with a real browser and real sockets on loopback."""

import json
import re
import socket
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

import httpx2
import pytest

from rtrecog.demo.render import write_clip
from rtrecog.demo.script import FPS, enrollment_frames
from rtrecog.sources.sets import open_clip
from tests.enrollment.filming import empty, turning
from tests.rigs.processes import files_in, until, web_server
from tests.rigs.webcam import Webcam
from tests.web.bench import pngs
from tests.web.hands import button, drag, live, notice, wait_for_picture
from tools.accuracy.clips import boxes_of

pytestmark = pytest.mark.rig
TOKEN = "0123456789abcdef"
DIRECT = {"trust_env": False, "timeout": 90}


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def webcam(tmp_path):
    return Webcam(tmp_path / "webcam")


def test_a_webcam_is_mirrored_and_a_capture_outlasts_its_cable(serve, page, expect, webcam):
    webcam.film(empty(0.1))
    _, link = serve(source="0", environment=webcam.environment)
    page.goto(link)
    wait_for_picture(page, expect)
    button(page, "Region").click()
    with page.expect_response("**/settings") as dragged:
        drag(live(page), (0.8, 0.95), (0.1, 0.1))
    assert dragged.value.json()["roi"] == pytest.approx([64, 24, 224, 204], abs=1)
    stage, region = live(page).bounding_box(), live(page).locator(".areas > *").bounding_box()
    assert (region["x"] - stage["x"]) / stage["width"] == pytest.approx(0.1, abs=0.01)

    page.get_by_label("Name").fill("mug")
    button(page, "Start with the camera").click()
    expect(page.locator("#guidance")).to_contain_text("Put the object")
    half_turn = turning("mug", range(0, 160, 4))
    webcam.film(half_turn + half_turn[::-1])
    expect(page.locator("#capture-views img").nth(5)).to_be_visible()
    with webcam.fault("unplugged"):
        expect(page.locator("#status")).to_contain_text("No picture")
        expect(page.locator("#warning")).to_contain_text(re.compile("are safe|nothing new"))
        button(page, "Keep").click()
        expect(notice(page, "Learnt “mug”")).to_be_visible()
    expect(page.locator("#status")).not_to_contain_text("No picture")


def test_the_demos_vase_fills_the_ring_though_it_looks_alike_all_round(serve, page, expect, tmp_path):
    _, link = serve(source=write_clip(tmp_path / "vase.mp4", enrollment_frames("vase"), FPS))
    page.goto(link)
    page.get_by_label("Name").fill("vase")
    button(page, "Start with the camera").click()
    expect(page.locator("#ring .covered")).to_have_count(24, timeout=300_000)  # It takes several rounds.
    expect(page.locator("#warning")).to_contain_text("nothing new")
    button(page, "Keep").click()
    expect(notice(page, "Learnt “vase”")).to_contain_text("nothing new")


def test_teaching_by_hand_from_a_real_clip(serve, page, expect, webcam, shared_data):
    with open_clip(clip := shared_data / "real" / "shown" / "box.mp4", end=8) as frames:
        images = [frame.image for frame in frames]
    (height, width, _), box = images[0].shape, boxes_of(clip)[0]
    webcam.film(images[:2])
    _, link = serve(source="0", features="network", environment=webcam.environment)
    page.goto(link)
    wait_for_picture(page, expect)
    corners = (box.x, box.y), (box.x + box.width, box.y + box.height)
    drag(live(page), *((1 - x / width, y / height) for x, y in corners))
    expect(page.locator("#capture-views img").first).to_be_visible()
    webcam.film(images + images[::-1])
    expect(page.locator("#capture-views img").nth(11)).to_be_attached()
    button(page, "Review").click()
    expect(page.locator("#guidance")).to_have_text("Done.")
    page.get_by_label("Name").fill("box")
    button(page, "Keep").click()
    expect(live(page).locator("[data-kind=known]")).to_have_text("box")


def test_a_wrong_token_is_told_so_and_never_replaces_the_right_one(serve, page, expect):
    def unlock(tab, token):
        tab.get_by_label("token").fill(token)
        button(tab, "Unlock").click()

    _, link = serve("--token", TOKEN)
    assert TOKEN not in link
    assert httpx2.get(f"{link}api/picture.jpg", **DIRECT).status_code == 401
    page.goto(link)
    (second := page.context.new_page()).goto(link)
    unlock(page, "wrong")
    expect(page.locator("#token")).to_contain_text("not this station's token")
    expect(second.locator("#token")).to_be_visible()
    unlock(page, TOKEN)
    expect(second.locator("#token")).to_be_hidden()
    with second.expect_response(lambda response: response.status == 401):
        second.goto(f"{link}#token=wrong")
    second.reload()
    wait_for_picture(second, expect)

    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(f"{link}#token={TOKEN}")
    wait_for_picture(page, expect)
    assert page.url == link


def test_another_site_in_the_same_browser_sees_and_changes_nothing(serve, page, expect, tmp_path):
    _, link = serve()
    page.goto(link)
    wait_for_picture(page, expect)
    (tmp_path / "index.html").write_text(f'<img src="{link}api/picture.jpg">')
    with web_server(files_in(tmp_path)) as other:
        page.goto(f"http://{other}/")
    assert page.evaluate("document.images[0].naturalWidth") == 0
    page.evaluate(
        "url => fetch(url, {method: 'POST', mode: 'no-cors'}).catch(() => {})", f"{link}api/background"
    )
    assert not list(tmp_path.glob("gallery/.serve*"))
    httpx2.post(f"{link}api/background", **DIRECT).raise_for_status()
    assert list(tmp_path.glob("gallery/.serve*"))


def test_a_webhook_hears_of_what_was_taught_over_the_api(serve):
    heard = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            heard.append((event["event"], event["label"]))
            self.send_response(204)
            self.end_headers()

    with web_server(Receiver) as host:
        process, link = serve("--webhook", f"http://{host}/")
        files = [("files", ("mug.png", photo)) for photo in pngs("mug")]
        httpx2.post(f"{link}api/objects/upload", data={"name": "mug"}, files=files, **DIRECT)
        until(lambda: ("appeared", "mug") in heard)
        process.terminate()
        assert process.wait(60) == 0
    assert heard.count(("left", "mug")) == heard.count(("appeared", "mug"))


def test_events_flow_past_a_stalled_viewer_and_sigterm_ends_it_cleanly(serve, mug_clip):
    process, link = serve()
    with (
        httpx2.Client(base_url=f"{link}api/", **DIRECT) as client,
        socket.socket() as stalled,
    ):
        client.post("objects/upload", data={"name": "mug"}, files={"files": mug_clip.read_bytes()})
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", urlsplit(link).port))
        stalled.sendall(b"GET /api/picture.jpg HTTP/1.1\r\nHost: localhost\r\n\r\n" * 300)
        with client.stream("GET", "events") as stream:
            events = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: "))
            assert any((event["event"], event["label"]) == ("appeared", "mug") for event in events)
            process.terminate()
            assert process.wait(60) == 0
    assert "Traceback" not in process.stderr.read()
