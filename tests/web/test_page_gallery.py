"""Looking after the gallery from the page."""

import pytest

from tests.rigs.processes import until
from tests.web.bench import teach
from tests.web.hands import answer, button, look_away, notice, place_on, tile, wait_for_picture

pytestmark = pytest.mark.rig


def test_a_second_click_removes_no_neighbour_and_everything_can_be_restored(page, expect, site):
    teach(site, "can", "cube", "mug")
    aim = place_on(button(tile(page, "can"), "Remove"))
    page.mouse.dblclick(*aim)
    expect(notice(page, "Removed “can”")).to_be_visible()
    page.mouse.click(*aim)
    button(tile(page, "mug"), "Remove").click()
    expect(notice(page, "Removed “mug”")).to_be_visible()
    assert site.gallery.names == ["cube"] and not notice(page, "failed").count()
    look_away(page)
    expect(page.locator("#objects h3")).to_have_text(["cube"])
    expect(page.locator("#objects")).to_be_focused()

    button(notice(page, "Removed “can”"), "Undo").click()
    expect(page.locator("#objects h3")).to_have_text(["can", "cube"])
    page.reload()
    button(page, "Removed…").click()
    expect(page.locator("#removals h3")).to_have_text(["mug"])
    button(page, "Restore").click()
    until(lambda: site.gallery.names == ["can", "cube", "mug"])


def test_single_views_are_removed_and_an_open_dialog_follows_the_gallery(page, expect, site):
    teach(site, "mug", "mug")
    button(page, "Views of mug").click()
    expect(page.locator("#captures img").first).not_to_have_js_property("naturalWidth", 0)
    for number in 3, 4:
        button(page, f"Remove view {number}").first.click()
    expect(notice(page, "Removed from “mug”")).to_have_count(2)
    button(page, "Undo").first.click()
    expect(notice(page, "is back")).to_be_visible()
    assert site.gallery.folder.captures("mug")[0].numbers == [0, 1, 2, 3, *range(5, 12)]

    aim = place_on(button(page, "Remove these").last)
    page.mouse.move(*aim)
    site.gallery.remove("mug", 2)
    teach(site, "mug")
    expect(page.locator("#captures > li")).to_have_count(3)
    page.mouse.click(*aim)
    look_away(page)
    expect(page.locator("#captures > li")).to_have_count(2)
    assert [capture.id for capture in site.gallery.folder.captures("mug")] == [1, 3]


def test_a_refused_rename_keeps_what_was_typed_and_a_name_stays_text(phone, expect, site):
    teach(site, "can", "mug")
    button(tile(phone, "mug"), "Rename").tap()
    answer(phone, "can")
    expect(phone.locator("#question .problem")).to_contain_text("already an object")
    expect(phone.locator("#question input")).to_have_value("can")
    expect(notice(phone, "failed")).to_have_count(0)
    answer(phone, name := "<img src=x onerror=alert(1)> кружка/2")
    expect(tile(phone, name)).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") == 390


def test_a_capture_without_its_record_is_shown_and_so_is_everything_else(page, expect, site):
    teach(site, "can", "mug")
    (site.gallery.folder.captures("mug")[0].folder / "capture.json").unlink()
    page.reload()
    wait_for_picture(page, expect)
    expect(page.locator("#objects small")).to_have_text(["12 views", "12 views, damaged"])
    button(page, "Views of mug").click()
    expect(page.locator("#captures")).to_contain_text("capture.json")
    expect(page.locator("#captures img").first).not_to_have_js_property("naturalWidth", 0)
