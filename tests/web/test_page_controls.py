"""Areas, totals and strictness, and the page when the station is gone."""

import pytest

from rtrecog.web.api import create_app
from rtrecog.web.server import link_to, listen, serving
from tests.rigs.processes import until
from tests.web.hands import answer, button, drag, live, look_away, notice, place_on, wait_for_picture

pytestmark = pytest.mark.rig


@pytest.mark.parametrize("mirrored", [False, True])
def test_areas_are_drawn_and_what_follows_a_lines_arrow_goes_forward(page, expect, site, camera, mirrored):
    def as_filmed(across):
        return 1 - across if mirrored else across

    camera.mirrored = mirrored
    page.reload()
    wait_for_picture(page, expect)
    for tool, start, end, name in [
        ("Ignore", (0.05, 0.05), (0.25, 0.15), None),
        ("Zone", (0.6, 0.2), (0.95, 0.9), "出口"),
        ("Line", (0.5, 0.1), (0.5, 0.9), "gate"),
    ]:
        button(page, tool).click()
        drag(live(page), start, end)
        if name:
            answer(page, name)
        expect(button(page, tool)).to_have_attribute("aria-pressed", "false")
    expect(live(page).locator(".areas span")).to_have_text(["", "出口", "gate"])
    assert site.controls.settings.recognition.ignore == ((240 if mirrored else 16, 12, 64, 24),)

    # The arrow stands on the line's upper side, before the line is turned.
    turned = live(page).locator(".areas [data-kind=line]").evaluate("line => getComputedStyle(line).rotate")
    places = [0.25 + step / 40 for step in range(21)][:: {"90deg": 1, "-90deg": -1}[turned]]
    camera.x, camera.showing = as_filmed(places[0]), "can"
    expect(page.locator("#visits")).to_have_text("Visits 1 (unknown 1)")
    for across in places:
        camera.x = as_filmed(across)
        camera.pass_seconds(0.1)
    rows = page.locator("#areas p")
    expect(rows.nth(1)).to_have_text("Entered 1 (unknown 1)")
    expect(rows.nth(2)).to_have_text("Forward 1 (unknown 1) Backward 0")
    expect(page.locator("#sightings li").first).to_contain_text("in view")
    button(page, "Reset totals").click()
    expect(rows.nth(2)).to_have_text("Forward 0 Backward 0")

    button(page, "Remove gate").click()
    expect(live(page).locator(".areas > *")).to_have_count(2)
    button(page, "Undo").click()
    until(lambda: site.controls.settings.counting.lines == {"gate": (160, 24, 160, 216)})


def test_long_totals_are_shown_whole_but_move_no_button_under_the_pointer(page, expect, site, monkeypatch):
    site.station.call(lambda: site.controls.change({"zones": {"shelf": [0, 0, 99, 99]}})).result()
    (remove := button(page, "Remove shelf")).hover()
    aimed_at, visits = remove.bounding_box(), page.locator("#visits")
    totals = site.station.counter.totals() | {"visits": {f"object {n}": 1 for n in range(30)}}
    monkeypatch.setattr(site.station.counter, "totals", lambda: totals)
    expect(visits).to_contain_text("object 29")
    assert remove.bounding_box() == aimed_at
    look_away(page)
    until(
        lambda: visits.evaluate("p => p.scrollHeight === p.clientHeight && p.scrollWidth === p.clientWidth")
    )


def test_escape_leaves_drawing_even_in_the_middle_of_a_drag(page, expect, site):
    wait_for_picture(page, expect)
    button(page, "Region").click()
    page.mouse.move(*place_on(live(page), 0.2, 0.2))
    page.mouse.down()
    page.mouse.move(*place_on(live(page), 0.8, 0.8))
    page.keyboard.press("Escape")
    page.mouse.up()
    expect(button(page, "Region")).to_have_attribute("aria-pressed", "false")
    button(page, "Relearn background").click()
    expect(notice(page, "empty scene")).to_be_visible()
    assert site.controls.settings.recognition.roi is None and site.teaching.draft is None


@pytest.fixture
def cube_from_the_start(camera):
    camera.showing, camera.degrees_a_frame = "cube", 0


def test_the_first_frame_does_not_come_back_as_the_empty_scene(
    cube_from_the_start, page, expect, site, camera
):
    camera.showing = None
    camera.pass_seconds(20)
    camera.showing = "cube"
    expect(page.locator("#in-view h3")).to_have_text(["Unknown"])
    button(page, "Region").click()
    drag(live(page), (0.1, 0.1), (0.9, 0.95))
    until(lambda: site.controls.settings.recognition.roi)
    camera.pass_seconds(3)
    assert len(site.state()["objects"]) == 1


def test_strictness_follows_another_tab_after_a_drag_that_changed_nothing(page, expect, link):
    slider, shown = page.get_by_label("Strictness"), page.locator("#strictness-value")
    expect(shown).to_have_text("0.50")
    page.mouse.move(*place_on(slider))
    page.mouse.down()
    page.mouse.move(*place_on(slider, 0.9))
    expect(shown).not_to_have_text("0.50")
    page.mouse.move(*place_on(slider))
    page.mouse.up()
    (other := page.context.new_page()).goto(link)
    expect(other.locator("#strictness-value")).to_have_text("0.50")
    other.get_by_label("Strictness").fill("0.62")
    expect(shown).to_have_text("0.62")
    expect(slider).to_have_value("0.62")


def test_a_dead_camera_is_shown_and_gives_no_empty_scene(page, expect, site, camera):
    camera.showing = "cube"
    expect(page.locator("#sightings")).to_contain_text("in view")
    camera.unplug()
    button(page, "Relearn background").click()
    expect(notice(page, "No picture is coming")).to_be_visible()
    expect(page.locator("#status")).to_have_text("No picture from bench")
    expect(page.locator("#sightings")).not_to_contain_text("in view")
    assert not list(site.gallery.folder.root.glob(".serve*"))


def test_with_the_server_down_nothing_is_in_view_and_controls_say_why(new_page, expect, site, camera):
    page, camera.showing = new_page(), "cube"
    with listen("127.0.0.1", 0) as listener, serving(create_app(site, None), listener):
        page.goto(link_to(listener, None))
        expect(page.locator("#sightings")).to_contain_text("in view")
    expect(page.locator("#status")).to_have_text("The station does not answer")
    expect(page.locator("#sightings")).not_to_contain_text("in view")
    expect(live(page).locator(".objects > *")).to_have_count(0)
    button(page, "Relearn background").click()
    expect(notice(page, "Check that `rtrecog serve` is running")).to_be_visible()
