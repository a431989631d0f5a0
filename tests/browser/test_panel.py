"""The live record, as a form of its own."""

from playwright.sync_api import expect

from tests.browser.widget import PHONE, Widget


def test_an_edit_is_read_as_people_type_it(widget):
    widget.with_delivery()
    expect(widget.panel).to_contain_text("Turn on insurance first.")
    expect(widget.field("cover")).to_have_count(0)
    widget.panel.get_by_role("switch", name="Insured").click()
    widget.edit("cover", "1,200.50")
    expect(widget.field("cover")).to_contain_text("200.5")
    assert float(widget.saved()["delivery"]["cover"]) == 1200.5


def test_a_refused_edit_says_why_and_keeps_the_old_value(widget):
    widget.with_supplier().edit("lead_days", "400")
    expect(widget.panel.get_by_role("alert")).to_contain_text("90")
    expect(widget.panel.locator(".editor input")).to_have_value("400")
    widget.page.keyboard.press("Escape")
    expect(widget.field("lead_days")).to_be_focused()
    assert widget.saved()["suppliers"][0]["lead_days"] == 7


def test_a_pending_change_shows_with_its_reason_until_it_is_discarded(widget):
    widget.with_delivery().edit("weights.lightest", "50")
    expect(widget.field("weights.lightest")).to_contain_text("Pending")
    expect(widget.panel).to_contain_text("cannot weigh more than the heaviest")
    assert widget.saved()["delivery"]["weights"]["lightest"] == 1
    widget.panel.get_by_role("button", name="Discard pending").click()
    expect(widget.panel).not_to_contain_text("Pending")


def test_lists_dicts_and_lists_of_objects_are_edited_in_place(widget):
    widget.with_delivery().field("tags").click()
    keys, editor = widget.page.keyboard, widget.panel.locator(".editor")
    keys.type("fragile, heavy")
    editor.get_by_role("button", name="Add another").click()
    keys.type("cold\n")
    expect(editor).to_have_count(0)
    widget.field("surcharges").click()
    keys.type("islands")
    keys.press("Tab")
    keys.type("12\n")
    expect(editor).to_have_count(0)
    widget.field("contacts").click()
    expect(widget.field("contacts.0.name")).to_contain_text("Needed")
    expect(widget.box).to_be_focused()
    widget.say("Front desk")
    expect(widget.field("contacts.0.name")).to_contain_text("Front desk")

    saved = widget.saved()["delivery"]
    assert (saved["tags"], saved["surcharges"]) == (["fragile, heavy", "cold"], {"islands": 12})
    assert saved["contacts"] == [{"name": "Front desk", "email": None}]
    widget.panel.get_by_role("button", name="Remove Contacts 1").click()
    expect(widget.field("contacts.0.name")).to_have_count(0)


def test_many_records_are_paged_searched_opened_and_deleted(widget):
    widget.add_suppliers(f"Wholesaler {number:02}" for number in range(25))
    rows = widget.open().panel.locator(".listed")
    expect(rows).to_have_count(20)
    widget.panel.get_by_role("button", name="Show more (5)").click()
    expect(rows).to_have_count(25)
    widget.panel.get_by_role("searchbox").fill("saler 17")
    expect(rows).to_have_count(1)
    rows.get_by_role("button").click()
    expect(widget.field("name")).to_contain_text("Wholesaler 17")

    widget.panel.get_by_role("button", name="All").click()
    widget.panel.get_by_role("searchbox").fill("saler 2")
    expect(rows.filter(has_text="Wholesaler 17")).to_have_count(0)
    widget.panel.get_by_label("Select Wholesaler 21").check()
    widget.panel.get_by_label("Select Wholesaler 22").check()
    widget.panel.get_by_role("button", name="Delete 2 selected").click()
    expect(widget.card("delete").get_by_role("listitem")).to_have_text(["Wholesaler 21", "Wholesaler 22"])
    widget.tap("Delete")
    expect(rows.filter(has_text="Wholesaler 21")).to_have_count(0)
    assert len(widget.saved()["suppliers"]) == 23


def test_history_is_one_tap_away(widget):
    widget.with_supplier().edit("lead_days", "14")
    expect(widget.field("lead_days")).to_contain_text("14")
    widget.panel.get_by_role("button", name="History").click()
    expect(widget.panel.locator(".revision ins")).to_have_text(["14", "Acme Tools"])


def test_a_member_without_the_role_can_only_look(widget):
    widget.with_delivery()
    viewer = Widget(widget.page.context.new_page(), widget.sites, widget.user).open(
        "/shop/delivery", roles=[]
    )
    expect(viewer.panel).to_contain_text("Express")
    expect(viewer.panel.get_by_role("button")).to_have_text(["Details", "History"])


def test_an_unlimited_chat_moves_to_another_endpoint(widget):
    widget.open("/notes").frame.get_by_label("Go to").select_option(label="Delivery")
    expect(widget.frame.get_by_role("heading", level=1)).to_have_text("Delivery")
    expect(widget.field("speed")).to_be_visible()


def test_on_a_phone_it_is_a_drawer_that_gives_way_to_a_card(widget):
    widget.page.set_viewport_size(PHONE)
    opener = widget.with_supplier().frame.locator(".opener")
    expect(widget.panel).to_be_hidden()
    opener.press("Enter")
    expect(widget.panel.get_by_role("button", name="Close")).to_be_focused()
    widget.page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    opener.click()
    widget.field("terms").click()
    expect(widget.panel).to_be_hidden()
    expect(widget.card("consent")).to_be_in_viewport()


def test_the_form_gives_back_the_digits_that_it_was_given(widget):
    held = {"insured": True, "cover": "2.375", "cutoff": "16:30:15", "surcharges": {"id": 2**60 + 1}}
    widget.with_delivery(more=held, locale="de-DE")
    editor = widget.panel.locator(".editor")
    for path, keys in (("cover", ["End", "Backspace", "6"]), ("cutoff", []), ("surcharges", [])):
        widget.field(path).click()
        for key in [*keys, "Enter"]:
            widget.page.keyboard.press(key)
        expect(editor).to_have_count(0)
    saved = widget.saved()["delivery"]
    assert {name: saved[name] for name in held} == held | {"cover": "2.376"}


def test_the_form_does_not_act_on_an_item_that_has_moved(widget):
    def contacts(*names):
        return [{"name": name, "email": None} for name in names]

    widget.with_delivery(more={"contacts": contacts("Ann", "Bob", "Cy", "Dee")})
    widget.field("contacts.1.email").click()
    widget.panel.get_by_role("button", name="Remove Contacts 1").click()
    expect(widget.field("contacts.0.name")).to_contain_text("Bob")
    expect(widget.panel.locator(".editor")).to_have_count(0)

    widget.write("Delivery", {"contacts": contacts("Cy", "Dee")})
    widget.panel.get_by_role("button", name="Remove Contacts 2").click()
    expect(widget.log).to_contain_text("changed elsewhere")
    expect(widget.field("contacts.0.name")).to_contain_text("Cy")
    assert widget.saved()["delivery"]["contacts"] == contacts("Cy", "Dee")
