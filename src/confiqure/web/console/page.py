"""The console's page and its static files."""

from __future__ import annotations

from pathlib import Path
from string import Template

from fastapi import APIRouter, Request, Response

from confiqure.errors import NotFound
from confiqure.store import tables
from confiqure.web import pages
from confiqure.web.chat_routes import engine_of

router = APIRouter(include_in_schema=False)

STATIC = Path(__file__).with_name("static")
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": f"{pages.POLICY}; frame-src 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",  # no page that opened it can reach into it
}
CLOSED = (
    "The console is closed until an API key exists. "
    "Make one with app.create_api_key(), or on a server with `confiqure workspaces create`."
)


def _version() -> str:
    return pages.version() + pages.version(STATIC)


@router.get("/console")
async def console_page(request: Request) -> Response:
    keys = tables.api_keys.select().where(tables.api_keys.c.revoked.is_(None)).limit(1)
    if not await engine_of(request).store.read(lambda tx: tx.execute(keys).first()):
        raise NotFound(CLOSED)
    page = Template(pages.assets(STATIC)["console.html"].body.decode())
    filled = page.substitute(folder=f"console/assets/{_version()}")
    return pages.Asset.of(".html", filled.encode()).response(request, HEADERS)


# The addresses mirror the folders, so that the console's modules can import the widget's.


@router.get("/console/assets/{wanted}/console/static/{name}")
async def own_file(request: Request, wanted: str, name: str) -> Response:
    return pages.file_response(request, STATIC, name, wanted == _version())


@router.get("/console/assets/{wanted}/static/{name}")
async def widget_file(request: Request, wanted: str, name: str) -> Response:
    return pages.file_response(request, pages.STATIC, name, wanted == _version())
