"""Tools whose handler is in the host's page."""

import pytest
from playwright.sync_api import expect

from tests.browser.widget import Widget

HELD = """{tools: Object.fromEntries(["pick", "count"].map((name) => [name, (input, context) => {
    (window.calls ??= []).push(context);
    return new Promise((resolve) => (window.answer = resolve));
}]))}"""
"""Handlers that wait until the test calls `answer`."""


def start_call(widget, name):
    widget.field(name).click()
    widget.page.wait_for_function("window.calls")


def test_progress_shows_and_the_result_is_written(widget):
    start_call(widget.with_supplier(HELD), "pick")
    widget.page.evaluate("calls[0].progress('Half way')")
    expect(widget.log.locator(".tool.running")).to_contain_text("Half way")
    widget.page.evaluate("answer(new Proxy(['A-1', 'B-2'], {}))")
    expect(widget.log.locator(".tool.done")).to_be_visible()
    assert widget.saved()["suppliers"][0]["skus"] == ["A-1", "B-2"]


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ("{tools: {pick() { throw new Error('The basket is empty.') }}}", "The basket is empty."),
        ("{tools: {pick: () => new Promise(() => {})}, toolTimeoutMs: 50}", "It took too long."),
        ("{tools: {pick: () => 42}}", "refused"),
        ("{tools: {pick: () => ['x'.repeat(2e6)]}}", "Failed"),
    ],
)
def test_a_handler_that_goes_wrong_fails_its_call(widget, options, shown):
    widget.with_supplier(options).field("pick").click()
    expect(widget.log.locator(".tool.failed")).to_contain_text(shown)
    assert widget.saved()["suppliers"][0]["skus"] == []


def test_a_missing_handler_is_warned_of_and_fails_at_once(widget):
    warnings = []
    widget.page.on("console", lambda line: line.type == "warning" and warnings.append(line.text))
    widget.with_supplier("{tools: {count: () => 1}}").field("pick").click()
    expect(widget.log.locator(".tool.failed")).to_contain_text("no handler for pick")
    assert warnings == ["confiqure: no handler for the browser tool pick."]


def test_cancelling_aborts_the_handler(widget):
    start_call(widget.with_supplier(HELD), "pick")
    widget.tap("Cancel")
    expect(widget.log.locator(".tool.failed")).to_contain_text("cancelled")
    widget.page.wait_for_function("calls[0].signal.aborted")


def test_after_a_reload_an_idempotent_call_is_sent_again_under_its_id(widget):
    ids = []
    widget.page.expose_function("seen", ids.append)
    widget.page.add_init_script(
        "addEventListener('message', ({data}) => data.toolName && seen(data.sessionId))"
    )
    start_call(widget.with_supplier(HELD), "count")
    widget.open(options="{tools: {count: () => 12}}")
    expect(widget.log.locator(".tool.done")).to_contain_text("12")
    widget.open(options=HELD).edit("lead_days", "9")
    expect(widget.field("lead_days")).to_contain_text("9")
    assert len(ids) == 2 and ids[0] == ids[1], "a call that has ended is not sent a third time"


def test_after_a_reload_any_other_call_ends_as_unknown_and_the_chat_goes_on(widget):
    start_call(widget.with_supplier(HELD), "pick")
    widget.open(options=HELD)
    expect(widget.log.locator(".tool.unknown")).to_be_visible()
    assert widget.page.evaluate("window.calls") is None
    widget.tap("Finish")
    widget.hears("complete")


def test_a_call_that_is_delivered_twice_runs_once(widget):
    widget.page.add_init_script(
        "addEventListener('message', (e) => e.data.toolName && (window.delivered ??= e))"
    )
    start_call(widget.with_supplier(HELD), "pick")
    widget.page.evaluate(
        "dispatchEvent(new MessageEvent('message', "
        "{data: delivered.data, origin: delivered.origin, source: delivered.source}))"
    )
    widget.page.evaluate("answer(['A-1'])")
    expect(widget.log.locator(".tool.done")).to_be_visible()
    assert widget.page.evaluate("calls.length") == 1


def copy_of_tab(widget):
    """A window opened by a page starts with a copy of its session storage, as a duplicated tab does."""
    with widget.page.expect_popup() as opened:
        widget.page.evaluate("void open(location.href)")
    copy = Widget(opened.value, widget.sites, widget.user).open(options=HELD)
    assert copy.hears("ready")["conversationId"] == widget.hears("ready")["conversationId"]
    return copy


def test_a_call_runs_only_in_the_tab_that_caused_it(widget):
    copy = copy_of_tab(widget.with_supplier(HELD))
    for tab, other, sku in [(widget, copy, "A-1"), (copy, widget, "B-2")]:
        tab.tap("Pick")
        tab.page.wait_for_function("window.calls")
        expect(other.log.locator(".tool.running")).to_be_visible()
        tab.page.evaluate("sku => answer([sku])", sku)
        expect(other.field("skus")).to_contain_text(sku)
    assert [tab.page.evaluate("calls.length") for tab in (widget, copy)] == [1, 1]


def test_a_tab_copied_during_a_call_leaves_it_alone(widget):
    start_call(widget.with_supplier(HELD), "pick")
    copy = copy_of_tab(widget)
    expect(copy.log.locator(".tool.running")).to_be_visible()
    widget.page.evaluate("answer(['A-1'])")
    expect(copy.field("skus")).to_contain_text("A-1")


def test_a_handler_that_destroys_the_widget_still_gets_its_result_stored(widget):
    handler = "pick() { chat.destroy(); document.querySelector('#chat').remove(); return ['A-1'] }"
    widget.with_supplier(f"{{tools: {{{handler}}}}}").field("pick").click()
    expect(widget.page.locator("iframe")).to_have_count(0)
    assert widget.open().field("skus").filter(has_text="A-1").is_enabled()
    assert widget.saved()["suppliers"][0]["skus"] == ["A-1"]


def test_a_widget_that_is_made_again_during_a_call_waits_for_its_result(widget):
    start_call(widget.with_supplier(HELD), "pick")
    widget.page.evaluate("chat.destroy()")
    widget.start(options=HELD)
    widget.hears("ready")
    widget.page.evaluate("answer(['A-1'])")
    expect(widget.page.locator("iframe")).to_have_count(1)
    expect(widget.field("skus")).to_contain_text("A-1")
