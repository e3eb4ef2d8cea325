"""Teaching from the page: with the camera, from files, and from Recent."""

import shutil

import cv2
import pytest

from rtrecog.demo.render import Pose
from tests.rigs.processes import until
from tests.web.bench import hidden_mug, png, pngs, teach
from tests.web.hands import (
    answer,
    button,
    drag,
    drop,
    live,
    look_away,
    notice,
    place_on,
    tile,
    wait_for_picture,
)

pytestmark = pytest.mark.rig


def photos_in(folder, shape, count=4):
    folder.mkdir(parents=True)
    for number, photo in enumerate(pngs(shape)[:count]):
        (folder / f"{number}.png").write_bytes(photo)
    return sorted(folder.iterdir())


def views(site):
    return {o.name: sum(len(c.numbers) for c in o.captures()) for o in site.gallery.folder.objects()}


def start(page, expect, camera, shape):
    camera.showing = None
    page.get_by_label("Name").fill(shape)
    button(page, "Start with the camera").press("Enter")
    expect(page.locator("#guidance")).to_contain_text("Put the object")
    camera.showing = shape


def visit(site, camera, shape):
    before, camera.showing = len(site.state()["sightings"]), shape
    until(lambda: len(site.state()["sightings"]) > before)
    camera.pass_seconds(1.5)
    camera.showing = None
    until(lambda: not site.state()["objects"])


def test_a_capture_is_looked_over_on_a_phone_and_bad_views_are_left_out(phone, expect, site, camera):
    start(phone, expect, camera, "mug")
    expect(phone.locator("#teach:focus-within")).to_have_count(1)
    keep_at = button(phone, "Keep").bounding_box()
    expect(phone.locator("#guidance")).to_have_text("Done.")
    assert button(phone, "Keep").bounding_box() == keep_at
    for part in live(phone), button(phone, "Keep"), button(phone, "Discard"):
        expect(part).to_be_in_viewport(ratio=0.99)
    live(phone).tap()  # which must not start it again

    keys = site.state()["enrollment"]["views"]
    assert site.teaching.draft.picture(keys[0])[0, 0].max() < 100  # the bench is light, unless it is dimmed
    for index in 0, 1, 2, 1:
        button(phone, "Leave this view out").nth(index).tap()
    expect(phone.locator("#view-count")).to_have_text(str(len(keys) - 2))
    button(phone, "Keep").press("Enter")
    expect(notice(phone, "Learnt “mug”")).to_be_visible()
    expect(phone.locator("#teach:focus-within")).to_have_count(1)
    assert views(site) == {"mug": len(keys) - 2}


def test_a_click_starts_a_capture_whose_outline_follows_and_whose_name_can_wait(page, expect, site, camera):
    def outline_at(x):
        outline = site.teaching.draft and site.teaching.draft.lesson.guidance.outline
        return outline and abs(cv2.boundingRect(outline[0])[0] - camera.bench.box(Pose("can", x=x)).x) < 20

    camera.showing, camera.x = "can", 0.3
    wait_for_picture(page, expect)
    page.mouse.click(*place_on(live(page), 0.3, 0.54))
    until(lambda: outline_at(0.3))
    camera.x = 0.45
    until(lambda: outline_at(0.45))
    button(page, "Keep").click()
    answer(page, "x" * 300)
    expect(page.locator("#question .problem")).to_contain_text("shorter")
    answer(page, name := "🏺 花瓶 <b> with a name that is long")
    expect(label := live(page).locator("[data-kind=known] span")).to_have_text(name)
    page.set_viewport_size({"width": 390, "height": 720})
    expect(label).to_be_in_viewport(ratio=0.99)


def test_work_is_queued_and_shown_until_it_ends(page, expect, site, camera, tmp_path, mug_clip):
    page.clock.install()
    page.reload()
    with site.gallery.changing():  # so that the clip is still being read
        for name, files in ("mug", [mug_clip]), ("can", photos_in(tmp_path / "can", "can")):
            page.get_by_label("Name").fill(name)
            drop(live(page), *files)
            expect(notice(page, f"Teaching “{name}”").locator("progress")).to_be_visible()
        for shape in "cube", "carton":
            start(page, expect, camera, shape)
            expect(page.locator("#capture-views img").nth(3)).to_be_visible()
            button(page, "Keep").click()
            expect(notice(page, f"Teaching “{shape}”")).to_contain_text("Waiting")
        page.clock.fast_forward("05:00")
        page.wait_for_event("response", lambda response: response.url.endswith("state"))
        expect(notice(page, "Teaching")).to_have_count(4)
        page.reload()
        expect(notice(page, "Teaching")).to_have_count(4)
        page.locator("#notices").hover()
    expect(notice(page, "Learnt")).to_have_count(4)
    assert views(site).keys() == {"mug", "can", "cube", "carton"}


def test_a_clip_that_needs_pointing_at_shows_its_first_picture(page, expect, site, tmp_path):
    clip, (x, y, width, height) = hidden_mug(tmp_path)
    drop(live(page), clip)
    answer(page, "mug")
    expect(page.locator("#pointing img")).to_have_js_property("naturalWidth", 320)
    button(page, "Not now").click()
    button(page, "Point at it").click()
    drag(page.locator("#pointing .stage"), (x / 320, y / 240), ((x + width) / 320, (y + height) / 240))
    button(page, "Teach this").click()
    expect(notice(page, "Learnt “mug”").locator("img")).to_be_visible()
    mask = site.gallery.folder.captures("mug")[0].views()[0].mask
    assert cv2.boundingRect(mask)[2:] == pytest.approx((width, height), rel=0.25)


def test_a_folder_and_a_zip_teach_and_a_photo_is_tried(page, expect, site, camera, tmp_path):
    for tree, shape in ("set", "mug"), ("set", "can"), ("more", "cube"), ("more", "carton"):
        photos_in(tmp_path / tree / shape, shape, 12)
    drop(live(page), tmp_path / "set", shutil.make_archive(tmp_path / "more", "zip", tmp_path / "more"))
    expect(page.locator("#objects h3")).to_have_count(4)
    expect(notice(page, "Learnt 2 objects from 24 views")).to_have_count(2)
    until(lambda: len(site.station.recognizer.model.names) == 4)

    (photo := tmp_path / "desk.png").write_bytes(png(camera.bench.frame(Pose("can", 40))))
    drop(page.locator("#matches"), photo)
    expect(page.locator("dialog [data-kind=known]")).to_have_text(["can"])
    button(page, "Close").click()
    drop(live(page), photo)
    button(page, "Just try it").click()
    expect(page.locator("dialog [data-kind=known]")).to_have_text(["can"])
    assert views(site) == dict.fromkeys(["mug", "can", "cube", "carton"], 12)


def test_thirty_skipped_files_make_a_small_message_that_closes(phone, expect, tmp_path):
    files = photos_in(tmp_path / "mug", "mug")
    for number in range(30):
        files.append(tmp_path / f"minutes of meeting {number}.txt")
        files[-1].write_text(f"meeting {number}")
    phone.get_by_label("Name").fill("mug")
    phone.locator("#files").set_input_files(files)
    phone.get_by_text("30 warnings").tap()
    expect(phone.get_by_text("minutes of meeting 0.txt")).to_be_visible()
    assert phone.locator("#notices").bounding_box()["height"] < 720 / 3
    button(phone, "Dismiss").tap()
    expect(phone.locator("#notices > li")).to_have_count(0)


def test_the_first_object_is_named_from_the_row_that_was_aimed_at(page, expect, site, camera):
    visit(site, camera, "cube")
    page.mouse.move(*(aim := place_on(button(page, "Name it…"))))
    visit(site, camera, "mug")
    expect(button(page, "Show 1 new")).to_be_visible()
    page.mouse.click(*aim)
    expect(page.locator("#question img")).not_to_have_js_property("naturalWidth", 0)
    answer(page, "cube")
    look_away(page)
    expect(page.locator("#sightings .taught")).to_have_text(["", "Added to “cube”"])
    camera.showing = "cube"
    expect(page.locator("#in-view h3")).to_have_text(["cube"])


def test_new_visits_wait_while_a_phone_shows_the_list(phone, expect, site, camera):
    visit(site, camera, "cube")
    phone.locator("#sightings li").scroll_into_view_if_needed()
    visit(site, camera, "mug")
    button(phone, "Show 1 new").tap()
    expect(phone.locator("#sightings li")).to_have_count(2)


def test_undo_and_add_to_follow_a_rename_and_a_sighting_can_be_refused(page, expect, site, camera):
    teach(site, "mug")
    until(lambda: site.station.recognizer.model.names)
    visit(site, camera, "mug")
    row = page.locator("#sightings li").last
    row.get_by_title("Add to mug").click()
    expect(row).to_contain_text("Added to “mug”")
    page.locator("#notices").hover()
    site.gallery.rename("mug", "cup")
    expect(tile(page, "cup")).to_be_visible()
    button(page, "Undo").click()
    expect(row.get_by_title("Add to cup")).to_be_visible()
    assert views(site) == {"cup": 12}
    row.get_by_title("Add to cup").click()
    expect(row).to_contain_text("Added to “cup”")
    assert views(site).keys() == {"cup"}
    button(notice(page, "Learnt “cup”"), "Undo").click()
    button(row, "Not this").click()
    expect(row).to_contain_text("Marked “not this”")
    assert views(site).keys() == {"cup", "(not this)"}
