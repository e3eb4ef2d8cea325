"""What a person does on the page."""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def notice(page, text):
    return page.locator("#notices > li:not(.gone)", has_text=text)


def live(page):
    return page.locator("#live .stage")


def tile(page, name):
    return page.locator("#objects > li", has=page.get_by_role("heading", name=name, exact=True))


def wait_for_picture(page, expect):
    expect(page.locator("#status")).to_have_class("good")
    expect(live(page).locator("img")).not_to_have_js_property("naturalWidth", 0)


def answer(page, text):
    page.locator("#question input").fill(text)
    button(page, "OK").click()


def place_on(target, across=0.5, down=0.5):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def drag(target, start, end):
    """Places are shares of the target's width and height."""
    mouse = target.page.mouse
    mouse.move(*place_on(target, *start))
    mouse.down()
    mouse.move(*place_on(target, *end), steps=2)
    mouse.up()


def look_away(page):
    page.mouse.move(0, 0)


def drop(target, *paths):
    """Files and folders, as from a file manager."""
    session, (x, y) = target.page.context.new_cdp_session(target.page), place_on(target)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in "dragEnter", "dragOver", "drop":
        session.send("Input.dispatchDragEvent", {"type": kind, "x": x, "y": y, "data": data})
