"""`confiqure demo`, as a newcomer meets it."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.widget import WCAG_AA, Chat


@contextmanager
def demo(folder, port=0):
    """Gives its address. It ends as in a crash, with no chance to tidy up."""
    command = [sys.executable, "-c", "from confiqure.cli.main import main; main()", "demo"]
    with subprocess.Popen(
        [*command, f"--port={port}", f"--data={folder}"], stdout=subprocess.PIPE
    ) as process:
        try:
            yield re.search(r"http://[\d.:]+", process.stdout.readline().decode())[0]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def shop(browser, tmp_path_factory):
    with demo(tmp_path_factory.mktemp("demo")) as url:
        yield url


def reads_back(page, text):
    expect(page.locator("#record")).to_contain_text(text)


def answer(chat, *answers):
    for asked, text in answers:
        expect(chat.card(text=asked)).to_be_visible()
        chat.say(text)


def test_a_setup_survives_a_restart_and_shows_up_typed(page, tmp_path):
    chat = Chat(page)
    with demo(tmp_path) as url:
        page.goto(url)
        answer(chat, ("email", "alerts@example.com"))
        chat.tap("Weekly")
        expect(chat.card(text="SMS")).to_be_visible()
        reads_back(page, "None")
    expect(chat.banner).to_contain_text("Reconnecting")

    with demo(tmp_path, url.rpartition(":")[2]):
        expect(chat.banner).to_be_hidden(timeout=60_000)
        answer(chat, ("SMS", "nah"))
        chat.tap("Finish")
        chat.shows("Setup complete")
        page.reload()
        expect(chat.log.locator(".receipt ins")).to_have_text(["alerts@example.com", "Weekly", "Off"])
        reads_back(
            page, re.compile(r"Notifications\(\s*email='alerts@example.com',\s*digest='weekly',\s*sms=False")
        )
        expect(page.locator("#events")).to_contain_text("chat.completed")


def test_a_choices_field_and_a_sync_tool(page, shop):
    chat = Chat(page)
    page.goto(shop)
    answer(chat, ("email", "alerts@example.com"), ("digest", "daily"), ("SMS", "no"))
    chat.field("team_channel").click()
    chat.panel.get_by_role("searchbox").fill("ware")
    chat.panel.get_by_role("radio", name="#warehouse").check()
    chat.panel.get_by_role("button", name="Save").click()
    reads_back(page, "team_channel='C101'")
    chat.field("send_test_alert").click()
    chat.tap("Allow once")
    expect(chat.log.locator(".tool.done")).to_contain_text("would go to alerts@example.com")
    assert Axe().run(page, options={"runOnly": WCAG_AA}).generate_snapshot() == ""


def test_an_async_tool_with_a_consent_and_a_secret(page, shop):
    chat = Chat(page)
    page.goto(f"{shop}/#/suppliers")
    answer(chat, ("name", "Acme Tools"), ("email", "po@example.com"))
    reads_back(page, "name='Acme Tools'")
    chat.field("terms").click()
    chat.tap("Accept")
    answer(chat, ("site URL", "https://acme.example.com"))
    chat.card("secret").locator("input").fill("correct horse")
    chat.tap("Save securely")
    chat.field("rate_site").click()
    expect(chat.card("permission")).to_contain_text("https://acme.example.com")
    chat.tap("Allow once")
    reads_back(page, "rating=Rating(")
    assert "correct horse" not in page.content() + chat.inner().content()


def test_a_browser_tool_and_an_oauth_link(page, shop):
    chat = Chat(page)
    page.goto(f"{shop}/#/repricing")
    chat.tap("Match lowest")
    answer(chat, ("min price", "5"), ("max price", "49.90"))
    chat.tap("Pick products")
    page.get_by_label("Hand grinder").check()
    page.get_by_role("button", name="Use these products").click()
    reads_back(page, "products=['GRD-200']")

    chat.field("connect_marketplace").click()
    with page.context.expect_page() as opened:
        chat.card("link").get_by_role("link").click()
    opened.value.get_by_role("link", name="Allow").click()
    reads_back(page, "seller_name='Demo shop'")
    expect(chat.card("link")).to_have_count(0)
