"""The real command, with a real browser and real sockets on loopback."""

import json
import shutil
import socket
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import httpx2
import pytest

pytestmark = pytest.mark.rig
TOKEN = "0123456789abcdef"


@pytest.fixture(scope="module")
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=90_000)
    return expect


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_loopback])
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(90_000)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        browser.close()
    assert not errors


def answer(page, text):
    page.locator("#question input").fill(text)
    page.get_by_role("button", name="OK").click()


def drag_region(page):
    page.get_by_role("button", name="Set region").click()
    stage = page.locator("#stage").bounding_box()
    page.mouse.move(stage["x"] + 0.7 * stage["width"], stage["y"] + 0.9 * stage["height"])
    page.mouse.down()
    page.mouse.move(stage["x"] + 0.1 * stage["width"], stage["y"] + 0.1 * stage["height"])
    with page.expect_response("**/settings") as dragged:
        page.mouse.up()
    return dragged.value.json()["roi"]


def test_enroll_recognise_rename_remove_and_undo(serve, page, expect):
    _, link = serve()
    page.goto(link)
    page.get_by_label("Name").fill("mug")
    page.get_by_role("button", name="Start with the camera").click()
    expect(page.locator("#guidance")).to_have_text("Done.")
    expect(page.locator("#ring .covered")).to_have_count(24)
    expect(page.locator("#capture-views img").first).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("button", name="Keep").click()
    expect(page.locator("#toast")).to_contain_text("Learnt")
    expect(page.locator("#in-view h3")).to_have_text(["mug"])
    expect(page.locator("#sightings h3").first).to_have_text("mug")

    page.locator("#toast").evaluate("toast => toast.hidden = true")  # Its Undo is the capture's.
    page.locator("#sightings li").last.get_by_role("button", name="mug").click()
    expect(page.locator("#sightings")).to_contain_text("Added to the gallery")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#sightings")).not_to_contain_text("Added to the gallery")

    name = "<img src=x onerror=alert(1)> кружка/2"
    page.get_by_role("button", name="Rename").click()
    answer(page, name)
    expect(page.locator("#objects h3")).to_have_text([name])
    expect(page.locator("#in-view h3")).to_have_text([name])
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.locator("#objects li")).to_have_count(0)
    expect(page.locator("#toast")).to_contain_text(f"Removed “{name}”")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#objects h3")).to_have_text([name])


def test_upload_region_and_strictness_behind_a_token(serve, page, expect, mug_clip):
    _, link = serve("--token", TOKEN)
    assert TOKEN not in link
    assert httpx2.get(f"{link}api/picture.jpg", trust_env=False).status_code == 401
    page.goto(link)
    answer(page, TOKEN)
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 480)

    page.locator("#files").set_input_files(mug_clip)
    answer(page, "mug")
    page.get_by_role("button", name="Views of mug").click()
    expect(page.locator("#captures img").first).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("button", name="Close").click()

    assert drag_region(page) == pytest.approx([48, 36, 288, 288], abs=1)
    with page.expect_response("**/settings"):
        page.get_by_label("Strictness").fill("0.65")

    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(f"{link}#token={TOKEN}")
    expect(page.locator("#strictness-value")).to_have_text("0.65")
    expect(page.locator("#region")).to_be_visible()
    assert page.url == link


def test_a_region_dragged_on_a_mirrored_picture_is_in_the_cameras_pixels(serve, page, expect):
    def as_a_webcam(route):
        route.fulfill(json=state | {"picture": {"width": 480, "height": 360, "mirrored": True}})

    _, link = serve()
    state = httpx2.get(f"{link}api/state", trust_env=False, timeout=60).json()
    page.route("**/api/state", as_a_webcam)
    page.goto(link)
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 480)
    expect(page.locator("#strictness-value")).to_have_text("0.50")
    assert drag_region(page) == pytest.approx([144, 36, 288, 288], abs=1)


def test_another_site_in_the_same_browser_sees_and_changes_nothing(serve, page, expect, tmp_path):
    _, link = serve()
    page.goto(link)
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 480)
    (tmp_path / "index.html").write_text(f'<img src="{link}api/picture.jpg">')
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as other:
        Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    assert page.evaluate("document.images[0].naturalWidth") == 0
    page.evaluate(
        "url => fetch(url, {method: 'POST', mode: 'no-cors'}).catch(() => {})", f"{link}api/background"
    )
    assert not list(tmp_path.glob("gallery/.serve*"))
    httpx2.post(f"{link}api/background", trust_env=False, timeout=60).raise_for_status()
    assert list(tmp_path.glob("gallery/.serve*"))


def test_events_flow_past_a_stalled_viewer_and_sigterm_ends_it_cleanly(serve, mug_clip):
    process, link = serve()
    with (
        httpx2.Client(base_url=f"{link}api/", timeout=90, trust_env=False) as client,
        socket.socket() as stalled,
    ):
        client.post("objects/upload", data={"name": "mug"}, files={"files": mug_clip.read_bytes()})
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", urlsplit(link).port))
        stalled.sendall(b"GET /api/picture.jpg HTTP/1.1\r\nHost: localhost\r\n\r\n" * 300)
        with client.stream("GET", "events") as stream:
            events = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: "))
            assert next(event for event in events if event["event"] == "appeared")["label"] == "mug"
            process.terminate()
            assert process.wait(60) == 0
    assert process.stderr.read() == ""
