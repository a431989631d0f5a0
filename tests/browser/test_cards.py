"""Each kind of card, and what else the transcript shows. Host and chat are on different sites."""

from playwright.sync_api import expect

from tests.browser import site
from tests.browser.site import MARKUP


def accept_terms(widget):
    widget.field("terms").click()
    widget.tap("Accept")


def store_password(widget, password):
    accept_terms(widget)
    widget.card("secret").locator("input").fill(password)
    widget.tap("Save securely")
    expect(widget.field("password")).to_contain_text("••••")


def test_questions_have_the_right_input_for_each_type(widget):
    widget.open("/shop/delivery").tap("Express")
    widget.card().locator("input[type=date]").fill("2031-03-04")
    widget.tap("Continue")
    widget.card().locator("input[type=time]").fill("16:30")
    widget.tap("Continue")
    widget.card().get_by_role("checkbox", name="Monday").check()
    widget.card().get_by_role("checkbox", name="Friday").check()
    widget.tap("Continue")
    widget.card().get_by_role("searchbox").fill("parcel")
    expect(widget.card().get_by_role("radio")).to_have_count(1)
    widget.card().get_by_role("radio", name="GLS Parcel").check()
    widget.tap("Continue")
    widget.tap("Finish")

    assert len(widget.hears("complete")["confiqureKeys"]) == 1
    wanted = {"speed": "express", "first_day": "2031-03-04", "cutoff": "16:30:00", "carrier": "gls"}
    assert widget.saved()["delivery"].items() >= (wanted | {"days": ["monday", "friday"]}).items()


def test_a_receipt_shows_old_and_new_and_can_be_undone(widget):
    widget.with_supplier().edit("lead_days", "14")
    receipt = widget.log.locator(".receipt", has_text="Lead days")
    expect(receipt.locator("del")).to_have_text("7")
    expect(receipt.locator("ins")).to_have_text("14")
    receipt.get_by_role("button", name="Undo").click()
    expect(widget.field("lead_days")).to_contain_text("7")
    assert widget.saved()["suppliers"][0]["lead_days"] == 7


def test_a_consent_shows_its_wording_and_survives_a_reload(widget):
    widget.with_supplier().field("terms").click()
    expect(widget.card("consent")).to_be_visible()
    widget.open()
    expect(widget.card("consent").locator("blockquote")).to_have_text("You may log in to this site for me.")
    assert widget.saved()["suppliers"][0]["terms"] is None
    widget.tap("Accept")
    expect(widget.field("terms")).to_contain_text("Accepted")
    assert widget.saved()["suppliers"][0]["terms"] is True


def test_the_second_half_of_a_double_click_accepts_nothing(widget):
    widget.with_supplier().field("terms").click()
    widget.card("consent").get_by_role("button", name="Accept").dispatch_event("click", {"detail": 2})
    widget.tap("Decline")
    expect(widget.mine("Decline")).to_be_visible()
    assert widget.saved()["suppliers"][0]["terms"] is False


def test_a_secret_is_masked_and_takes_the_keyboard(widget):
    accept_terms(widget.with_supplier())
    expect(widget.card("secret").locator("input[type=password]")).to_be_focused()
    widget.page.keyboard.type("correct horse\n")
    expect(widget.field("password")).to_contain_text("••••")
    expect(widget.log.locator("input")).to_have_count(0)
    assert "correct horse" not in widget.frame.locator("body").inner_html()


def test_a_secret_typed_in_the_message_box_is_hidden(widget):
    widget.with_supplier().say("my password is tr0ub4dor")
    widget.shows("A possible secret was hidden.")
    assert "tr0ub4dor" not in widget.frame.locator("body").inner_html()


def test_a_suggestion_is_taken_with_one_tap(widget):
    store_password(widget.with_supplier(), "correct horse")
    widget.field("terms").click()
    widget.tap("Withdraw")
    expect(widget.card("suggestion").locator("dt")).to_have_text("Password")
    widget.tap("Yes")
    expect(widget.log.locator(".receipt").last).to_contain_text("Password")
    assert widget.saved()["suppliers"][0]["password"] is None


def test_permission_is_asked_and_names_the_secret_but_not_its_text(widget):
    store_password(widget.with_supplier(), "correct horse")
    widget.field("log_in").click()
    expect(widget.card("permission")).to_contain_text("It will use your stored Password.")
    widget.tap("Don't allow")
    expect(widget.log.locator(".tool.denied")).to_be_visible()
    widget.field("log_in").click()
    widget.tap("Allow once")
    expect(widget.log.locator(".tool.done")).to_contain_text("Logged in.")


def test_deleting_names_the_record_first(widget):
    widget.with_supplier().panel.get_by_role("button", name="Delete").click()
    expect(widget.card("delete")).to_contain_text("Acme Tools")
    assert len(widget.saved()["suppliers"]) == 1
    widget.tap("Delete")
    expect(widget.mine("Delete")).to_be_visible()
    assert widget.saved()["suppliers"] == []


def test_a_link_says_where_it_leads_and_closes_with_its_call(widget):
    widget.with_supplier().field("connect").click()
    expect(widget.card("link")).to_contain_text("login.example.com")
    link = widget.card("link").get_by_role("link", name="Sign in")
    expect(link).to_have_attribute("href", "https://login.example.com/authorize?state=1")
    expect(link).to_have_attribute("rel", "noopener noreferrer")
    site.callbacks[-1].reply("Connected.")
    expect(widget.log.locator(".tool.done")).to_contain_text("Connected.")
    expect(link).to_have_count(0)


def test_text_from_users_classes_and_tools_stays_text(widget):
    widget.open("/notes").shows(f"Shown as {MARKUP} it is.")
    widget.edit("note", f"**{MARKUP}**")
    expect(widget.log.locator(".receipt ins")).to_have_text(f"**{MARKUP}**")
    expect(widget.frame.locator("img, strong")).to_have_count(0)
    store_password(widget.with_supplier(), "wrong")
    widget.field("log_in").click()
    widget.tap("Allow once")
    expect(widget.log.locator(".tool.failed")).to_contain_text(MARKUP)
    expect(widget.frame.locator("img")).to_have_count(0)


def test_a_models_markdown_is_drawn_and_loads_nothing(llm_widget):
    widget, fetched = llm_widget.with_supplier(), []
    widget.page.on("request", lambda request: fetched.append(request.url))
    widget.say("why would a parcel be late, do you think?")
    reply = widget.log.locator(".items .said", has_text="Parcels go out")
    expect(reply.locator("strong, em, code")).to_have_text(["two", "Standard", "24h"])
    expect(reply.get_by_role("cell")).to_have_text(["Standard", "4.90"])
    expect(reply.get_by_role("link")).to_have_attribute("href", "https://example.com/rates")
    expect(reply).to_contain_text("the rates (example.com)")
    expect(reply).to_contain_text(MARKUP)
    assert [url for url in fetched if not url.startswith(widget.base)] == []


def test_a_streaming_reply_can_be_stopped(llm_widget):
    widget = llm_widget.with_supplier()
    widget.say("why not ramble on for a while?")
    widget.shows("and and")
    widget.frame.get_by_role("button", name="Stop").click()
    widget.shows("Stopped.")
    expect(widget.log).not_to_contain_text("and and")
    expect(widget.frame.get_by_role("button", name="Send")).to_be_visible()
