"""A shop whose buyers set up their suppliers by chat. One tool is in the Receiver, and one is a route."""

import logging
import os
from typing import Annotated

from fastapi import BackgroundTasks, Depends, FastAPI
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, EmailStr, HttpUrl

import confiqure as cq

log = logging.getLogger("uvicorn.error")


class Rating(BaseModel):
    secure: bool


@cq.config(end="/suppliers", type="multi", tools=["preview_order", "rate_site"])
class Supplier(BaseModel):
    """A wholesaler that we buy from."""

    name: Annotated[str, cq.Identity()]
    orders_email: EmailStr
    """Where purchase orders go."""
    site_url: HttpUrl | None = None
    rating: Annotated[Rating | None, cq.SystemOnly()] = None


@cq.tool("Show how a purchase order to this supplier would start", skip_permission=True)
async def preview_order(name: str, orders_email: EmailStr, ctx: cq.Context) -> str:
    return f"To {orders_email}: Dear {name}, {ctx.org} would like to order the following."


@cq.callback_hook
async def on_event(event: cq.Event) -> None:
    log.info("%s: %s", event.type, event.keys)


# These three read CONFIQURE_URL, CONFIQURE_API_KEY and CONFIQURE_SIGNING_SECRET.
client, signed = cq.AsyncClient(), cq.Signed()
receiver = cq.Receiver(configs=[Supplier], tools=[preview_order], hook=on_event)

site = FastAPI()
site.mount("/confiqure", receiver)


class Site(BaseModel):
    site_url: HttpUrl


@site.post("/tools/rate-site", dependencies=[Depends(signed)], status_code=202)
@cq.tool("Rate the supplier's site", async_reply=True, writes="rating")
def rate_site(
    asked: Site, tasks: BackgroundTasks, reply: Annotated[cq.Callback[Rating], Depends(signed.callback)]
) -> None:
    tasks.add_task(reply.reply, Rating(secure=asked.site_url.scheme == "https"))


def signed_in() -> dict[str, str]:
    """Put your own session look-up here. Never take the user from the request's query."""
    return {"user": "buyer-1", "org": "Corner Shop"}


Who = Annotated[dict[str, str], Depends(signed_in)]


@site.get("/", response_class=HTMLResponse)
def page() -> str:
    return f"""<!doctype html><html lang="en"><title>Suppliers</title>
    <script src="{os.environ["CONFIQURE_URL"]}/embed.js"></script>
    <confiqure-chat token-url="/chat-token" style="height: 640px"></confiqure-chat>
    <a href="/suppliers">What the shop reads</a>"""


@site.get("/chat-token")
async def chat_token(who: Who) -> dict[str, str]:
    return {"token": await client.token(end=Supplier, **who)}


@site.get("/suppliers")
async def suppliers(who: Who) -> list[Supplier]:
    return [record.value for record in await client.list(Supplier, **who)]
