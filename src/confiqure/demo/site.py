"""The seller's own web application, with the engine mounted in it."""

import secrets
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from pydantic import SecretStr
from rich.pretty import pretty_repr

import confiqure as cq
from confiqure.demo import tools
from confiqure.demo.settings import Marketplace, Notifications, Repricing, Supplier

STATIC = Path(__file__).with_name("static")
USER, ORG, ROLES = "demo-user", "demo-shop", ["owner"]
"""A real host takes these from its own session."""

PRODUCTS = [
    {"sku": "MUG-350", "name": "Stoneware mug, 350 ml", "price": 14.5},
    {"sku": "KET-120", "name": "Gooseneck kettle", "price": 49.0},
    {"sku": "GRD-200", "name": "Hand grinder", "price": 68.0},
    {"sku": "FLT-100", "name": "Paper filters, pack of 100", "price": 6.25},
    {"sku": "SCL-300", "name": "Pour-over scale", "price": 39.9},
]
PAGE = """<!doctype html><html lang="en"><title>Marketplace</title>
<body style="font: 18px system-ui; margin: 15vh auto; max-width: 26em">"""


def create_site(data: Path, base_url: str, model: Any = None) -> FastAPI:
    events: deque[cq.Event] = deque(maxlen=20)
    link = tools.MarketplaceLink(base_url)
    app = cq.App(
        configs=[Notifications, Supplier, Repricing],
        tools=[
            tools.list_channels,
            tools.send_test_alert,
            tools.rate_site,
            tools.pick_products,
            link.connect_marketplace,
        ],
        hook=events.appendleft,
        model=model,
        database=f"sqlite:///{data / 'demo.db'}",
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with app:
            yield

    site = FastAPI(lifespan=lifespan, openapi_url=None)
    site.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    site.mount("/confiqure", app)
    site.mount("/static", StaticFiles(directory=STATIC))

    @site.get("/")
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @site.get("/token")
    def token(end: str) -> dict[str, str]:
        try:
            return {"token": app.token(user=USER, org=ORG, roles=ROLES, end=end)}
        except cq.NotFound as error:
            raise HTTPException(404, str(error)) from None

    @site.get("/records")
    async def records() -> dict[str, Any]:
        suppliers = [record.value for record in await app.list(Supplier, user=USER, org=ORG)]
        return {
            "/notifications": _shown("get(Notifications", await app.get(Notifications, user=USER, org=ORG)),
            "/suppliers": _shown("list(Supplier", suppliers),
            "/repricing": _shown("get(Repricing", await app.get(Repricing, user=USER, org=ORG)),
        }

    @site.get("/events")
    def latest_events() -> list[cq.Event]:
        return list(events)

    @site.get("/products")
    def products() -> list[dict[str, Any]]:
        return PRODUCTS

    @site.get("/marketplace/authorize", response_class=HTMLResponse)
    def authorize(state: str) -> str:
        """Stands in for the marketplace's own sign-in page."""
        if state not in link.waiting:
            raise HTTPException(404, "This sign-in link has expired. Ask the chat for a new one.")
        allow = f'<a href="callback?state={state}">Allow</a>'
        return f"{PAGE}<h1>Marketplace</h1><p>Let this shop manage your listings?<p>{allow}"

    @site.get("/marketplace/callback", response_class=HTMLResponse)
    def signed_in(state: str) -> str:
        account = Marketplace(seller_name="Demo shop", access_token=SecretStr(secrets.token_urlsafe()))
        try:
            app.callback(link.waiting.pop(state, "")).reply(account)
        except cq.ConfiqureError:
            raise HTTPException(404, "This sign-in link has expired. Ask the chat for a new one.") from None
        return f"{PAGE}<h1>Connected</h1><p>You can close this tab."

    return site


def _shown(call: str, value: Any) -> dict[str, str | None]:
    return {
        "call": f"await app.{call}, user=user, org=org)",
        "repr": pretty_repr(value, max_width=56) if value else None,
    }
