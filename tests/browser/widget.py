"""The chat as a test drives it: embedded in the host's page, by one user."""

import re
import uuid

import httpx
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.site import PREFIX

PHONE, DESKTOP = {"width": 320, "height": 640}, {"width": 1100, "height": 760}
WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]

START = """([options, token]) => {
    window.heard = [];
    window.chat = confiqure.open({target: "#chat", token, ...options});
    for (const name of ["ready", "complete", "error", "closed"])
        chat.on(name, (detail) => heard.push({name, ...detail}));
}"""


class Chat:
    """The inside of the frame."""

    def __init__(self, page):
        self.page = page
        self.frame = page.frame_locator("iframe")
        self.log = self.frame.get_by_role("log")
        self.panel = self.frame.get_by_role("complementary")
        self.box = self.frame.locator(".composer textarea")
        self.banner = self.frame.locator(".banner")

    def say(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def tap(self, label):
        self.log.get_by_role("button", name=label, exact=True).last.click()

    def card(self, kind="question", text=None):
        return self.log.locator(f".card[data-kind={kind}]:not(.closed)", has_text=text)

    def field(self, path):
        return self.panel.locator(f"button[name='{path}']")

    def edit(self, path, text):
        self.field(path).click()
        self.panel.locator(".editor input").fill(text)
        self.page.keyboard.press("Enter")

    def shows(self, text):
        expect(self.log).to_contain_text(text)

    def inner(self):
        return self.page.locator("iframe").element_handle().content_frame()

    def violations(self):
        found = Axe().run(self.inner(), options={"runOnly": WCAG_AA, "resultTypes": ["violations"]})
        return [(v["id"], [node["html"] for node in v["nodes"]]) for v in found.response["violations"]]


class Widget(Chat):
    def __init__(self, page, sites, user=None):
        super().__init__(page)
        self.sites, self.user = sites, user or uuid.uuid4().hex
        self.base = sites.chat_url + PREFIX

    def token(self, end="/suppliers", **claims):
        return self.sites.app.token(user=self.user, end=end, **{"roles": ["admin"], **claims})

    def load(self, url=None):
        self.page.goto(url or self.sites.host_url)
        self.page.add_script_tag(url=f"{self.base}/embed.js")

    def start(self, end="/suppliers", options="{}", **claims):
        """`options` is JavaScript, so that it can hold handlers."""
        self.page.evaluate(f"(token) => ({START})([{options}, token])", self.token(end, **claims))

    def open(self, end="/suppliers", options="{}", **claims):
        """Loads the host's page, or loads it again, and waits for the chat."""
        self.load()
        self.start(end, options, **claims)
        self.hears("ready")
        return self

    def with_supplier(self, options="{}", **claims):
        self.open("/suppliers", options, **claims).say("Acme Tools")
        expect(self.frame.locator(".badge.live")).to_be_attached()
        return self

    def with_delivery(self, options="{}", more=None, **claims):
        values = {
            "speed": "express",
            "first_day": "2031-03-04",
            "cutoff": "16:30",
            "days": [],
            "carrier": "gls",
        }
        self.write("Delivery", values | (more or {}))
        return self.open("/shop/delivery", options, **claims)

    def add_suppliers(self, names):
        return [self.write("Supplier", {"name": name}) for name in names]

    def write(self, config, values):
        url = f"{self.sites.chat_url}/saved/{self.user}/{config}"
        return httpx.post(url, json=values).raise_for_status().json()

    def hears(self, name):
        return self.page.wait_for_function("name => heard.find(e => e.name === name)", arg=name).json_value()

    def saved(self):
        return httpx.get(f"{self.sites.chat_url}/saved/{self.user}").json()

    def mine(self, text):
        """The user's own stored messages with this text."""
        return self.log.locator(".mine:not(.unsent)", has_text=re.compile(re.escape(text)))
