"""WCAG 2.2 AA, the keyboard, screen readers and right-to-left text."""

import pytest
from playwright.sync_api import expect

from tests.browser.widget import DESKTOP, PHONE


def states(widget, theme):
    """Walks through each state of the page, and gives its name while it shows."""
    options = f"{{theme: '{theme}', tools: {{pick: () => new Promise(() => {{}})}}}}"
    opener, narrow = widget.frame.locator(".opener"), widget.page.viewport_size == PHONE

    def panel():
        if narrow and opener.get_attribute("aria-expanded") == "false":
            opener.click()
        return widget

    widget.open("/shop/delivery", options).tap("Express")
    widget.card().locator("input[type=date]").wait_for()
    yield "a draft and a date question"
    panel().field("carrier").click()
    widget.panel.get_by_role("radio", name="GLS Parcel").check()
    yield "a searchable editor"
    widget.with_delivery(options)
    panel().edit("weights.lightest", "50")
    widget.field("weights.lightest").filter(has_text="Pending").wait_for()
    widget.edit("weights.heaviest", "-1")
    widget.panel.get_by_role("alert").wait_for()
    yield "a pending change and a refused edit"
    widget.panel.get_by_role("button", name="History").click()
    widget.panel.locator(".revision").first.wait_for()
    yield "history"

    widget.with_supplier(options).say("why would a parcel be late, do you think?")
    widget.shows("A tracker")
    widget.say("show my settings")
    widget.log.locator(".summary").last.wait_for()
    yield "a summary and a model's reply"
    panel().field("terms").click()
    widget.card("consent").wait_for()
    yield "a consent"
    widget.tap("Accept")
    widget.card("secret").locator("input").fill("correct horse")
    yield "a secret"
    widget.tap("Save securely")
    for name, kind in [("log_in", "permission"), ("connect", "link")]:
        panel().field(name).click()
        widget.card(kind).wait_for()
    panel().field("pick").click()
    widget.log.locator(".tool.running button").wait_for()
    yield "a permission, a link and running tools"
    panel().panel.get_by_role("button", name="All").click()
    widget.panel.get_by_role("checkbox").check()
    yield "the list of records"
    widget.panel.get_by_role("button", name="Delete 1 selected").click()
    widget.card("delete").wait_for()
    widget.page.route("**/messages", lambda route: route.abort())
    widget.say("never mind")
    widget.banner.wait_for()
    yield "a deletion and a failed message"
    widget.page.goto(widget.sites.host_url)
    widget.load()
    widget.start(options=f"{{theme: '{theme}', token: token.slice(0, -8) + 'AAAAAAAA'}}")
    widget.frame.get_by_role("alert").wait_for()
    yield "a failed start"


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_no_state_breaks_wcag_or_scrolls_sideways(llm_widget, theme, size):
    llm_widget.page.set_viewport_size(size)
    sideways = (
        "[...document.querySelectorAll('body, .log, .body')].some((e) => e.scrollWidth > e.clientWidth)"
    )
    for state in states(llm_widget, theme):
        assert llm_widget.violations() == [], state
        assert not llm_widget.inner().evaluate(sideways), state


@pytest.mark.parametrize(("theme", "accent"), [("light", "#ffe600"), ("light", "lime"), ("dark", "navy")])
def test_any_brand_colour_keeps_its_contrast(widget, theme, accent):
    widget.with_supplier(f"{{theme: '{theme}', accent: '{accent}'}}")
    painted = {"#ffe600": "rgb(255, 230, 0)", "lime": "rgb(0, 255, 0)", "navy": "rgb(0, 0, 128)"}[accent]
    expect(widget.mine("Acme Tools")).to_have_css("background-color", painted)
    assert widget.violations() == []


def test_the_keyboard_follows_the_questions(widget):
    keys = widget.open("/shop/delivery").page.keyboard
    widget.log.get_by_role("button", name="Express").press("Enter")
    expect(widget.card().locator("input[type=date]")).to_be_focused()
    keys.type("03042031\n")
    expect(widget.card().locator("input[type=time]")).to_be_focused()
    keys.type("0430P\n")
    expect(widget.card().get_by_role("checkbox", name="Monday")).to_be_focused()
    keys.type(" \n")
    expect(widget.card().get_by_role("searchbox")).to_be_focused()
    expect(widget.card().get_by_role("radio")).to_have_count(3)
    keys.press("Tab")
    keys.type(" \n")
    expect(widget.card(text="Finish")).to_be_focused()
    keys.press("Tab")
    keys.press("Enter")
    widget.hears("complete")
    assert widget.saved()["delivery"]["cutoff"] == "16:30:00"


def test_loading_leaves_the_keyboard_with_the_host(widget):
    widget.open("/shop/delivery").tap("Express")
    widget.card().locator("input[type=date]").wait_for()
    assert widget.open("/shop/delivery").page.evaluate("document.activeElement.localName") == "body"


def test_new_replies_are_announced_but_history_is_not(widget):
    announcer = widget.with_supplier().open().frame.locator("[aria-live=polite]")
    assert announcer.text_content() == ""
    widget.edit("lead_days", "14")
    expect(announcer).to_contain_text("7 changed to 14")


def test_a_right_to_left_locale_mirrors_the_page_and_uses_its_phrases(widget):
    widget.open(locale="ar-EG")
    expect(widget.frame.locator("html")).to_have_attribute("lang", "ar-EG")
    expect(widget.frame.get_by_role("button", name="إرسال")).to_be_visible()
    assert widget.panel.bounding_box()["x"] < widget.log.bounding_box()["x"]
