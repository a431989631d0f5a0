"""How the page and its files are served. These need no browser."""

import logging
import re
from urllib.parse import urljoin

import httpx
import pytest

import confiqure as cq
from confiqure.web import pages
from tests.browser.site import Notes


@pytest.fixture
def fetch(make_app):
    async def get(url, headers=None, **options):
        transport = httpx.ASGITransport(await make_app(configs=[Notes], **options))
        async with httpx.AsyncClient(transport=transport, base_url="http://chat.example.com") as client:
            return await client.get(url, headers=headers)

    return get


def ancestors(response):
    return response.headers["content-security-policy"].partition("frame-ancestors ")[2].split()


async def test_the_loader_and_the_page_keep_to_their_budgets(fetch):
    page, loader = await fetch("/default/notes"), await fetch("/embed.js")
    names = {urljoin("/default/notes", name) for name in re.findall(r'(?:href|src)="([^"]+)"', page.text)}
    files = [await fetch(name) for name in names]
    assert {file.headers["cache-control"] for file in files} == {"public, max-age=31536000, immutable"}
    assert len(files) == len([*pages.STATIC.glob("*.js"), *pages.STATIC.glob("*.css")]) - 1
    assert int(loader.headers["content-length"]) <= 5_000
    assert sum(int(file.headers["content-length"]) for file in [loader, page, *files]) <= 40_000


async def test_the_page_is_strict_and_never_holds_its_query(fetch):
    page = await fetch('/default/notes?t=eyJ.canary.x&theme="><script>')
    assert "canary" not in page.text and 'data-theme="auto"' in page.text
    assert page.headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert page.headers["referrer-policy"] == "no-referrer"
    assert page.headers["cache-control"] == "no-store"


async def test_loopback_may_frame_it_only_in_development(fetch):
    local = "http://127.0.0.1:8000/default/notes"
    assert ancestors(await fetch("/default/notes")) == ["'self'"]
    assert "http://localhost:*" in ancestors(await fetch(local))
    assert ancestors(await fetch(local, {"X-Forwarded-For": "203.0.113.9"})) == ["'self'"]
    listed = await fetch(local, allowed_origins=[" HTTPS://App.Example.com:443/"])
    assert ancestors(listed) == ["'self'", "https://app.example.com"]


@pytest.mark.parametrize("origin", ["example.com", "https://example.com/app", "https://a.example; img-src *"])
def test_what_is_not_an_origin_is_refused(origin):
    with pytest.raises(cq.DefinitionError, match="not an origin"):
        pages.checked_origins([origin])


@pytest.mark.parametrize(
    "url", ["/other/notes", "/default/other", "/assets/1/chat.html", "/assets/1/..%2Fpages.py"]
)
async def test_anything_else_is_not_found(fetch, url):
    assert (await fetch(url)).status_code == 404


async def test_an_unchanged_loader_is_not_sent_again(fetch):
    etag = (await fetch("/embed.js")).headers["etag"]
    assert (await fetch("/embed.js", {"If-None-Match": etag})).status_code == 304


def test_a_token_stays_out_of_the_access_log():
    arguments = ("127.0.0.1:1", "GET", "/default/notes?theme=dark&t=eyJhbGci.eyJzdWIi.c2ln&tab=1", "1.1", 200)
    record = logging.makeLogRecord({"msg": '%s - "%s %s HTTP/%s" %d', "args": arguments})
    assert logging.getLogger("uvicorn.access").filter(record)
    assert "/default/notes?theme=dark&t=hidden&tab=1" in record.getMessage()
