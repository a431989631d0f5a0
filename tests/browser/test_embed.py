"""The embed script: tokens, the hand-off, origins and lost connections."""

import re
import time

import httpx
import pytest
from playwright.sync_api import Error, expect

from confiqure.web import stream
from tests.browser.widget import Widget


def token_route(widget, *answers):
    """Serves the host's `/token`: these tokens in turn, and a 500 for None. Gives the requests' URLs."""
    asked = []

    def answer(route):
        token = answers[min(len(asked), len(answers) - 1)]
        asked.append(route.request.url)
        route.fulfill(status=200 if token else 500, json={"token": token})

    widget.page.route(re.compile(r"/token\b"), answer)
    return asked


def open_and_expire(widget, *later_tokens):
    """Leaves the frame with an expired token, and a stream that has not noticed, as after a sleep."""
    expired, expiry = widget.token(ttl=1), time.time() + 2
    asked = token_route(widget, *later_tokens)
    widget.with_supplier("{tokenUrl: '/token'}").box.focus()
    widget.page.wait_for_timeout(max(expiry - time.time(), 0.5) * 1000)
    widget.page.evaluate(
        "token => frames[0].postMessage({type: 'confiqure:token-refresh', token}, '*')", expired
    )
    return asked


def test_a_message_on_an_expired_token_causes_one_refresh_and_is_stored_once(widget):
    asked = open_and_expire(widget, widget.token())
    widget.say("show my settings")
    expect(widget.mine("show my settings")).to_have_count(1)
    expect(widget.open().mine("show my settings")).to_have_count(1)
    assert len(asked) == 1


def test_if_the_refresh_fails_the_text_stays_in_the_box(widget):
    open_and_expire(widget, None, widget.token())
    widget.say("show my settings")
    expect(widget.banner).to_contain_text("expired")
    expect(widget.box).to_have_value("show my settings")
    expect(widget.log).not_to_contain_text("show my settings")
    widget.banner.get_by_role("button", name="Try again").click()
    expect(widget.mine("show my settings")).to_have_count(1)
    expect(widget.box).to_have_value("")


def test_a_stream_that_ends_with_its_token_goes_on_with_the_next(widget):
    token_route(widget, widget.token())
    widget.load()
    with widget.page.expect_request("**/token"):
        widget.start(options="{tokenUrl: '/token'}", ttl=3)
    widget.say("Acme Tools")
    expect(widget.log.locator(".receipt ins")).to_have_text("Acme Tools")


def test_a_message_whose_answer_was_lost_is_stored_once(widget):
    widget.with_supplier().page.route("**/messages", lambda route: (route.fetch(), route.abort()), times=1)
    widget.say("show my settings")
    with widget.page.expect_response(lambda response: response.status == 202):
        widget.banner.get_by_role("button", name="Try again").click()
    expect(widget.open().mine("show my settings")).to_have_count(1)


def test_an_idle_stream_sends_a_byte_at_once_and_then_heartbeats(widget, monkeypatch):
    assert stream.HEARTBEAT_SECONDS == 15
    monkeypatch.setattr(stream, "HEARTBEAT_SECONDS", 0.05)
    headers = {"Authorization": f"Bearer {widget.token()}"}
    opened = httpx.post(url := f"{widget.base}/api/default/conversations", headers=headers).json()
    headers["Last-Event-ID"] = str(opened["lastEventId"])
    with httpx.stream("GET", f"{url}/{opened['id']}/events", headers=headers) as response:
        lines = filter(None, response.iter_lines())
        assert [next(lines)[0] for _ in range(3)] == [":"] * 3


def test_reconnecting_loses_and_repeats_nothing(widget):
    conversation = widget.with_supplier().hears("ready")["conversationId"]
    widget.page.route("**/events", lambda route: route.abort())
    widget.inner().evaluate("stop()")  # cuts the open stream
    expect(widget.banner).to_contain_text("Reconnecting")
    for days in (11, 12):
        httpx.post(
            f"{widget.base}/api/default/conversations/{conversation}/actions",
            headers={"Authorization": f"Bearer {widget.token()}"},
            json={"id": f"edit-{days}", "action": "edit", "path": "lead_days", "value": days},
        ).raise_for_status()
    widget.page.unroute("**/events")
    expect(widget.log.locator(".receipt ins")).to_have_text(["Acme Tools", "11", "12"])
    expect(widget.banner).to_be_hidden()
    expect(widget.field("lead_days")).to_contain_text("12")


def test_reactive_data_arrives_as_plain_json(widget):
    data = "new Proxy({name: 'Acme Tools', skus: new Proxy(['A-1', 'B-2'], {})}, {})"
    result = widget.open(options=f"{{data: {data}}}").page.evaluate("chat.submission")
    assert (result["ok"], result["itemCount"]) == (True, 3) and result["confiqureKey"]
    assert widget.saved()["suppliers"][0]["skus"] == ["A-1", "B-2"]


@pytest.mark.parametrize("value", ["window", "() => 1", "new Map()", "10n", "NaN", "'x'.repeat(11e6)"])
def test_data_that_cannot_be_sent_rejects(widget, value):
    widget.open(options=f"{{data: {{name: 'Acme Tools', skus: {value}}}}}")
    with pytest.raises(Error, match=r"JSON|BigInt|10 MB"):
        widget.page.evaluate("chat.submission")
    assert widget.hears("error")["code"] == "hand_off"
    assert widget.saved()["suppliers"] == []


def test_a_reload_does_not_hand_the_same_data_over_again(widget):
    options = "{data: {name: 'Acme Tools', lead_days: 5}}"
    first = widget.open(options=options).page.evaluate("chat.submission")
    widget.edit("lead_days", "9")
    expect(widget.field("lead_days")).to_contain_text("9")
    assert widget.open(options=options).page.evaluate("chat.submission") == first
    assert [supplier["lead_days"] for supplier in widget.saved()["suppliers"]] == [9]


def test_data_that_breaks_a_rule_is_refused_whole(widget):
    result = widget.open(options="{data: {name: 'Acme Tools', terms: true}}").page.evaluate("chat.submission")
    assert not result["ok"] and [rejection["fieldId"] for rejection in result["rejections"]] == ["terms"]
    assert widget.saved()["suppliers"] == []


def test_an_intent_is_about_the_record_that_the_page_names(widget):
    _, key = widget.add_suppliers(["Acme Tools", "Bolt Supply"])
    widget.open(options=f"{{intent: 'show my settings', referentKeys: ['{key}']}}")
    expect(widget.log.locator(".summary").last).to_contain_text("Bolt Supply")


@pytest.mark.parametrize("cause", ["base URL", "origin"])
def test_a_frame_that_does_not_load_gives_a_visible_error_within_ten_seconds(widget, cause):
    widget.page.clock.install()
    widget.load(widget.sites.host_url.replace("localhost", "127.0.0.1") if cause == "origin" else None)
    with widget.page.expect_event("framenavigated"):
        widget.start(options="{baseUrl: '/nowhere'}" if cause == "base URL" else "{}")
    widget.page.clock.run_for(9000)
    expect(widget.page.get_by_role("alert")).to_contain_text("could not be loaded", timeout=500)
    assert widget.hears("error")["code"] == "unreachable"


def test_a_forged_token_is_explained(widget):
    widget.load()
    widget.start(options="{token: token.slice(0, -8) + 'AAAAAAAA'}")
    expect(widget.frame.get_by_role("heading")).to_have_text("The chat could not start")
    assert widget.hears("error")["code"] == "unauthorized"


def test_messages_from_any_other_window_are_ignored(widget):
    widget.with_supplier().page.evaluate(
        "postMessage({type: 'confiqure:complete', confiqureKeys: ['x']}, '*')"
    )
    widget.inner().evaluate("postMessage({type: 'confiqure:submit', data: {name: 'Forged'}}, '*')")
    widget.tap("Finish")
    assert widget.hears("complete")["confiqureKeys"] != ["x"]
    assert [supplier["name"] for supplier in widget.saved()["suppliers"]] == ["Acme Tools"]


def test_each_tab_has_its_own_conversation_and_a_reload_resumes_it_quietly(widget):
    first = widget.with_supplier().hears("ready")
    widget.tap("Finish")
    widget.hears("complete")
    assert widget.open().hears("ready") == first | {"resumed": True}
    widget.shows("Setup complete")
    assert widget.page.evaluate("heard.map((event) => event.name)") == ["ready"]
    other = Widget(widget.page.context.new_page(), widget.sites, widget.user).open()
    assert other.hears("ready")["conversationId"] != first["conversationId"]


def test_a_conversation_that_timed_out_says_so_and_offers_a_new_one(impatient_widget):
    widget = impatient_widget.open()
    assert widget.hears("closed")["reason"] == "timed_out"
    expect(widget.box).to_be_disabled()
    first = widget.hears("ready")["conversationId"]
    widget.page.evaluate("heard.length = 0")
    widget.banner.get_by_role("button", name="Start a new one").click()
    assert widget.hears("ready")["conversationId"] != first


def test_the_element_embeds_the_chat_and_takes_it_away(widget):
    asked = token_route(widget, widget.token())
    widget.load()
    widget.page.evaluate("""() => {
        addEventListener("confiqure:ready", ({detail}) => (window.ready = detail));
        document.querySelector("#chat").innerHTML =
            '<confiqure-chat token-url="/token" config-end="/suppliers" theme="dark"></confiqure-chat>';
        document.querySelector("confiqure-chat").tools = {count: () => 12};
    }""")
    widget.page.wait_for_function("window.ready")
    assert asked == [f"{widget.sites.host_url}/token?configEnd=%2Fsuppliers"]
    expect(widget.frame.locator("html")).to_have_css("color-scheme", "dark")
    widget.field("count").click()
    expect(widget.log.locator(".tool.done")).to_contain_text("12")
    widget.page.evaluate("document.querySelector('confiqure-chat').remove()")
    expect(widget.page.locator("iframe")).to_have_count(0)


def test_auto_resize_grows_with_the_conversation(widget):
    frame = widget.open(options="{autoResize: true}").page.locator("iframe")
    expect(frame).to_have_css("height", "420px")
    for text in ["Acme Tools", *["show my settings"] * 4]:
        widget.say(text)
    expect(frame).to_have_css("height", "684px")  # 90% of the window


def test_a_token_in_the_address_is_taken_out_and_still_survives_a_reload(widget):
    widget.page.goto(f"{widget.base}/default/suppliers?t={widget.token()}")
    expect(widget.page.get_by_role("log")).to_contain_text("name")
    assert widget.page.url == f"{widget.base}/default/suppliers"
    widget.page.reload()
    expect(widget.page.get_by_role("log")).to_contain_text("name")


def test_a_host_can_speak_the_wire_without_our_script(widget):
    widget.page.goto(widget.sites.host_url)
    result = widget.page.evaluate(
        """(src) => new Promise((resolve) => {
            const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {src}));
            addEventListener("message", ({data, origin}) => {
                if (data.type === "confiqure:submit-ready")
                    frame.contentWindow.postMessage({type: "confiqure:submit", data: {name: "Acme"}}, origin);
                if (data.type === "confiqure:submit-result") resolve(data);
            });
        })""",
        f"{widget.base}/default/suppliers?ps=1&tab=1&t={widget.token()}",
    )
    assert result["ok"] and widget.saved()["suppliers"][0]["name"] == "Acme"
