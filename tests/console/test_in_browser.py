"""The console in Chromium, mounted deep in a host's site."""

import asyncio
import itertools
from types import SimpleNamespace
from typing import Annotated

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.routing import Mount

import confiqure as cq
from confiqure.records import outbox
from confiqure.store import api_keys
from confiqure.web.console import paging
from tests.browser.conftest import browser, page  # noqa: F401
from tests.browser.widget import PHONE, WCAG_AA, Chat
from tests.console.shop import PASSWORD, answer, declared, fill, supplier_with_password, time_everyone_out
from tests.support import eventually, serving

PREFIX = "/apps/shop one/setup"
MARKUP = "<img src=x onerror=alert(1)> & <b>Co</b>"


class Schedule(BaseModel):
    nightly: bool = False
    hour: Annotated[int, cq.Gate("schedule.nightly")] = 2


@cq.config
@cq.tool_gate("finish", requires="pro && (schedule.hour > 0 || by_post) && !by_courier")
class Tangle(BaseModel):
    """Gates that exclude each other, skip columns, and stand inside a gated section."""

    pro: bool = False
    by_post: Annotated[bool, cq.Gate("!by_courier")] = False
    by_courier: Annotated[bool, cq.Gate("!by_post")] = False
    schedule: Annotated[Schedule | None, cq.SectionGate("pro")] = None
    a_field_whose_name_goes_on_for_longer_than_any_box: Annotated[str, cq.Gate("pro && schedule.nightly")] = (
        ""
    )


async def seed(app, site):
    async with app:
        chat, site.record = await supplier_with_password(app, MARKUP, user=MARKUP)
        await chat.act("finish")
        site.chat = chat.id
        for user in ("ann", "bob", "cy"):
            chat = await app.chat("/suppliers", user=user, roles=["owner"])
            await fill(chat, name="Acme Tools")
            await answer(chat, "terms", "consent", False)
        await time_everyone_out(app)
        await eventually(app.failed_events)
        site.key = await app.create_api_key()


@pytest.fixture(scope="module")
def seeded(tmp_path_factory):
    site = SimpleNamespace(hook_is_down=True, delivered=[])

    def hook(event):
        if site.hook_is_down:
            raise ConnectionError
        site.delivered.append(event.id)

    options = declared(hook=hook, database=f"sqlite:///{tmp_path_factory.mktemp('console') / 'shop.db'}")
    site.app = cq.App(**options | {"configs": [*options["configs"], Tangle]})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(outbox, "ATTEMPTS", 1)
        asyncio.run(seed(site.app, site))
    site.hook_is_down = False
    with serving(Starlette(routes=[Mount(PREFIX, site.app)])) as url:
        site.url = f"{url}{PREFIX}/console"
        yield site


@pytest.fixture
def console(seeded, page):  # noqa: F811
    """Signed in. Fails the test if the key is ever in an address, or the console gets a secret."""
    requests = []
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto(seeded.url + "/")
    page.get_by_label("API key").fill(f'  "{seeded.key}" ')
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Overview")
    yield page
    assert not [request.url for request in requests if seeded.key[-20:] in request.url]
    assert not [request.url for request in requests if "/objects" in request.url]
    assert PASSWORD not in page.content()


def heading(tab):
    return tab.get_by_role("heading", level=1)


def visit(tab, address, title):
    tab.evaluate("address => location.hash = address", address)
    expect(heading(tab)).to_have_text(title)


def test_every_page_keeps_text_as_text_and_passes_axe(seeded, console):
    pages = {
        "/endpoints?end=/suppliers": "Endpoints",
        "/records?end=/suppliers": "Records",
        f"/record?key={seeded.record}": MARKUP,
        "/conversations": "Conversations",
        f"/conversation?id={seeded.chat}": "Transcript",
        "/consents": "Consents",
        "/events": "Failed events",
        "/overview": "Overview",
    }
    for address, title in pages.items():
        visit(console, address, title)
        if title not in ("Endpoints", "Overview"):
            expect(console.locator(".page")).to_contain_text(MARKUP)
        assert console.locator("img").count() == 0 and PASSWORD not in console.content()
        for scheme, size in (("dark", PHONE), ("light", {"width": 1280, "height": 800})):
            console.emulate_media(color_scheme=scheme)
            console.set_viewport_size(size)
            found = Axe().run(console, options={"runOnly": WCAG_AA, "resultTypes": ["violations"]})
            assert found.violations_count == 0, f"{address}, {scheme}: {found.generate_report()}"
            assert console.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth"), address


def test_from_a_drop_off_to_its_transcript_by_keyboard(console, monkeypatch):
    monkeypatch.setattr(paging, "PAGE", 2)
    console.locator(".chart").first.press("ArrowLeft")
    expect(console.locator(".legend").first).not_to_contain_text("Total")
    console.get_by_role("link", name="orders_email").press("Enter")
    expect(heading(console)).to_be_focused()
    expect(console.locator("tbody tr")).to_have_count(2)
    console.get_by_role("button", name="Show more").press("Enter")
    expect(console.locator("tbody tr").nth(2)).to_be_focused()
    console.get_by_role("searchbox").fill(" BOB ")
    console.keyboard.press("Enter")
    expect(console.locator("tbody tr")).to_have_count(1)
    expect(console.get_by_role("searchbox")).to_be_focused()
    console.locator("tbody a").press("Enter")
    expect(console.locator(".transcript li").last).to_contain_text("Timed out")
    console.get_by_role("link", name="Revision 1").press("Enter")
    expect(console.locator(".refused")).to_have_text("orders_email This is needed.")


def test_the_key_outlives_a_reload_but_not_signing_out(seeded, console):
    visit(console, "/consents", "Consents")
    console.reload()
    with console.expect_download() as download:
        console.get_by_role("button", name="Export all as CSV").click()
    assert download.value.path().read_text().count("site-access") == 4
    assert seeded.key[-20:] not in console.evaluate(
        "JSON.stringify([sessionStorage, localStorage, history.state])"
    )
    console.get_by_role("button", name="Sign out").click()
    console.go_back()
    console.reload()
    for typed, cause in (("hunter2", "starts with cqk_"), ("cqk_default_00", "unknown or revoked")):
        console.get_by_label("API key").fill(typed)
        console.keyboard.press("Enter")
        expect(console.get_by_role("alert")).to_contain_text(cause)


def test_a_key_that_is_revoked_takes_the_data_off_the_screen(seeded, console):
    write = seeded.app._store.database.write_now
    key = write(lambda tx: api_keys.create(tx, "default", ""))
    console.get_by_role("button", name="Sign out").click()
    console.get_by_label("API key").fill(key)
    console.keyboard.press("Enter")
    expect(heading(console)).to_have_text("Overview")
    write(lambda tx: api_keys.revoke(tx, "default", key))
    console.get_by_role("link", name="Records").click()
    expect(console.get_by_role("alert")).to_contain_text("revoked")
    expect(console.locator(".page")).to_have_count(0)


def test_replay_one_event_and_then_all(seeded, console):
    visit(console, "/events", "Failed events")
    failed = [text.split('"')[3] for text in console.locator("tbody pre").all_text_contents()]
    console.get_by_role("button", name="Replay", exact=True).first.click()
    expect(console.locator("tbody")).to_contain_text("queued again")
    while not set(failed) & set(seeded.delivered):
        console.wait_for_timeout(50)
    assert set(failed) & set(seeded.delivered) == {failed[0]}
    console.get_by_role("button", name="Replay all").click()
    expect(console.locator(".empty")).to_contain_text("No event has failed.")
    while set(failed) - set(seeded.delivered):
        console.wait_for_timeout(50)


def test_no_node_of_a_tangled_graph_is_overlapped_or_crossed(console):
    visit(console, "/endpoints?end=/tangle", "Endpoints")
    boxes = [node.bounding_box() for node in console.locator(".node rect").all()]
    assert len(boxes) == 8
    for a, b in itertools.permutations(boxes, 2):
        assert not (abs(a["x"] - b["x"]) < a["width"] and a["y"] <= b["y"] < a["y"] + a["height"])
    faults = """graph => [...graph.querySelectorAll(".node")].filter((node) => {
        const [{e: x, f: y}, rect] = [node.transform.baseVal[0].matrix, node.querySelector("rect").getBBox()];
        const within = (p) => p.x > x + 1 && p.x < x + rect.width - 1 && p.y > y && p.y < y + rect.height;
        const crosses = (edge) => Array.from(
            {length: 99}, (_, n) => edge.getPointAtLength(edge.getTotalLength() * n / 99)).some(within);
        return node.getBBox().width > rect.width || [...graph.querySelectorAll(".edge")].some(crosses);
    }).map((node) => node.textContent)"""
    assert console.locator(".graph").evaluate(faults) == []


def test_the_playground_saves_a_record_and_answers_for_a_browser_tool(console):
    visit(console, "/playground?end=/repricing", "Playground")
    chat = Chat(console)
    chat.tap("Match lowest")
    for question, price in (("min price", "5"), ("max price", "20")):
        expect(chat.card(text=question)).to_be_visible()
        chat.say(price)
    chat.tap("Pick products")
    for typed in ("MUG-350", '["MUG-350"]'):
        console.get_by_label("Result, as JSON").fill(typed)
        console.get_by_role("button", name="Send result").click()
    expect(chat.log.locator(".receipt").last).to_contain_text("MUG-350")
    chat.tap("Finish")
    console.get_by_role("link", name="Record", exact=True).click()
    expect(console.locator(".timeline li").first).to_contain_text("by a browser tool")
    expect(console.get_by_role("row", name="products")).to_contain_text("MUG-350")
    expect(console.get_by_role("row", name="marketplace")).to_have_text("marketplaceNot set")
