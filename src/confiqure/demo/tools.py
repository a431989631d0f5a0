"""The demo's tools, one of each kind. The shop has no outside world, so they work on made-up data."""

import asyncio
import secrets
import zlib

from pydantic import BaseModel, HttpUrl, SecretStr

import confiqure as cq
from confiqure.demo.settings import Marketplace, Notifications, Rating

CHANNELS = {
    "C100": "#orders",
    "C101": "#warehouse",
    "C102": "#returns",
    "C103": "#finance",
    "C104": "#general",
}


@cq.tool(idempotent=True, skip_permission=True)
def list_channels(query: str) -> dict[str, str]:
    """List the team chat's channels."""
    return {key: name for key, name in CHANNELS.items() if query.lower() in f"{key} {name}".lower()}


@cq.tool("Send a test alert, to check that alerts arrive.")
def send_test_alert(context: cq.Context) -> str:
    settings: Notifications | None = context.record
    if settings is None:
        raise cq.ToolError("Finish the setup first, so that I know where to send it.")
    return f"This demo sends no mail, but the alert would go to {settings.email}."


class SiteLogin(BaseModel):
    site_url: HttpUrl
    password: SecretStr
    confiqure_key: str | None = None


@cq.tool("Log in to the supplier's site and rate its catalog.", async_reply=True, writes="rating", timeout=60)
async def rate_site(login: SiteLogin, reply: cq.Callback[Rating]) -> None:
    seed = zlib.crc32(str(login.site_url).encode())
    rating = Rating(stars=3 + seed % 3, products=200 + seed % 4000)
    loop = asyncio.get_running_loop()
    loop.call_later(2, loop.run_in_executor, None, reply.reply, rating)  # a real host would use its job queue


@cq.tool(
    "Pick the products to reprice from the shop's catalog.",
    server_side=False,
    writes="products",
    skip_permission=True,
    idempotent=True,
)
def pick_products(query: str = "") -> list[str]:
    raise NotImplementedError("The handler is in the host's page.")


class MarketplaceLink:
    """The host's half of OAuth: it sends the user to sign in, and replies when they come back."""

    def __init__(self, base_url: str) -> None:
        self.base_url = base_url
        self.waiting: dict[str, str] = {}
        """Each sign-in's `state`, to its callback token."""

    @cq.tool(
        "Connect the shop's marketplace account.",
        async_reply=True,
        writes="marketplace",
        skip_permission=True,
    )
    def connect_marketplace(self, reply: cq.Callback[Marketplace]) -> None:
        state = secrets.token_urlsafe()
        self.waiting[state] = reply.token
        reply.open_url(f"{self.base_url}/marketplace/authorize?state={state}", "Sign in to the marketplace")
