import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.site import chat_app, chat_site, host_site
from tests.browser.widget import DESKTOP, Widget
from tests.support import need, serving

FLAGS = ["--disable-background-networking", "--disable-gpu", "--disable-site-isolation-trials"]


@pytest.fixture(scope="module")
def browser():
    """For one module only: Playwright keeps an event loop running, which would break async tests."""
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    need(found, "Chromium")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test on an uncaught error, or on anything that the CSP had to block."""
    faults = []
    with browser.new_context(viewport=DESKTOP, locale="en-US", reduced_motion="reduce") as context:
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda line: "-src" in line.text and faults.append(line.text))
        yield context.new_page()
    assert faults == []


@contextmanager
def two_sites(folder, **options):
    with serving(host_site()) as host_url:
        host_url = host_url.replace("127.0.0.1", "localhost")
        app = chat_app(folder, host_url, **options)
        with serving(chat_site(app)) as chat_url:
            yield SimpleNamespace(app=app, host_url=host_url, chat_url=chat_url)


@pytest.fixture(scope="module")
def sites(browser, tmp_path_factory):
    with two_sites(tmp_path_factory.mktemp("chat")) as both:
        yield both


@pytest.fixture(scope="module")
def sites_with_model(browser, tmp_path_factory):
    with two_sites(tmp_path_factory.mktemp("chat"), with_model=True) as both:
        yield both


@pytest.fixture
def widget(sites, page):
    return Widget(page, sites)


@pytest.fixture
def impatient_widget(browser, page, tmp_path):
    with two_sites(tmp_path, idle_timeout=4) as both:
        yield Widget(page, both)


@pytest.fixture
def llm_widget(sites_with_model, page):
    return Widget(page, sites_with_model)
