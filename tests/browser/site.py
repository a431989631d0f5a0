"""A host whose page and chat are on different sites, with every kind of field, card and tool."""

import asyncio
from datetime import date, time
from decimal import Decimal
from typing import Annotated, Literal

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, EmailStr, Field, SecretStr, model_validator
from pydantic_ai.models.function import FunctionModel

import confiqure as cq

PREFIX = "/deep/under/here"
MARKUP = "<img src=x onerror=alert(1)>"
CARRIERS = {"dhl": "DHL Express", "gls": "GLS Parcel", "ups": "UPS Ground"}


class Contact(BaseModel):
    name: str
    email: EmailStr | None = None


class Weights(BaseModel):
    lightest: int = Field(1, ge=0)
    heaviest: int = Field(30, ge=0)

    @model_validator(mode="after")
    def in_order(self):
        if self.lightest > self.heaviest:
            raise ValueError("The lightest parcel cannot weigh more than the heaviest.")
        return self


@cq.config(end="/shop/delivery", roles=["admin"])
class Delivery(BaseModel):
    """How parcels leave the warehouse."""

    speed: Literal["standard", "express"]
    first_day: date
    cutoff: time
    """Orders after this go out the next day."""
    days: list[Literal["monday", "wednesday", "friday"]]
    carrier: Annotated[str, cq.Choices("find_carriers")]
    insured: bool = False
    cover: Annotated[Decimal | None, cq.Gate("insured", message="Turn on insurance first.")] = None
    weights: Weights = Weights()
    tags: list[str] = []
    surcharges: dict[str, int] = {}
    contacts: list[Contact] = []


@cq.config(end="/suppliers", type="multi", tools=["log_in", "connect", "pick", "count"])
class Supplier(BaseModel):
    """A wholesaler that we buy from."""

    name: Annotated[str, cq.Identity()]
    lead_days: int = Field(7, ge=1, le=90)
    terms: Annotated[bool | None, cq.Consent(id="access", text="You may log in to this site for me.")] = None
    password: Annotated[SecretStr | None, cq.Gate("terms", message="Accept the terms first.")] = None
    skus: list[str] = []


@cq.config(end="/notes", scope="unlimited")
class Notes(BaseModel):
    note: str = Field(description=f"Shown as {MARKUP} it is.")


@cq.tool("Find a carrier")
def find_carriers(query: str) -> dict[str, str]:
    return {code: name for code, name in CARRIERS.items() if query.lower() in name.lower()}


@cq.tool("Try the supplier's login")
def log_in(password: SecretStr, attempts: int = 2) -> str:
    if password.get_secret_value() != "correct horse":
        raise cq.ToolError(f"The site said {MARKUP}.")
    return "Logged in."


callbacks = []


@cq.tool("Connect the supplier's account", async_reply=True, skip_permission=True)
def connect(reply: cq.Callback[str]) -> None:
    callbacks.append(reply)
    reply.open_url("https://login.example.com/authorize?state=1", "Sign in")


@cq.tool("Pick products in the page", server_side=False, skip_permission=True, writes="skus")
def pick() -> list[str]: ...


@cq.tool("Count the basket", server_side=False, skip_permission=True, idempotent=True)
def count() -> int: ...


REPLY = f"""Parcels go out in **two** ways, and the choice decides what a customer pays at the checkout.

- *Standard* takes up to five days
- Express takes `24h`

| Speed | Price |
|---|---|
| Standard | 4.90 |

See [the rates](https://example.com/rates), not [this](javascript:alert(1)) or {MARKUP}.
![A tracker](https://example.com/pixel.png)"""


async def scripted_reply(messages, info):
    """Streams `REPLY`. Asked to ramble, it never gets to the end."""
    yield REPLY[:210]
    await asyncio.sleep(0.2)
    yield REPLY[210:]
    while "ramble" in str(messages[-1].parts[-1]):
        await asyncio.sleep(0.2)
        yield " and"


def chat_app(folder, host_url, with_model=False, **options):
    return cq.App(
        configs=[Delivery, Supplier, Notes],
        tools=[find_carriers, log_in, connect, pick, count],
        model=FunctionModel(stream_function=scripted_reply) if with_model else None,
        database=f"sqlite:///{folder}/chat.db",
        allowed_origins=[host_url.upper() + "/"],
        translations={"ar": {"Details": "التفاصيل", "Send": "إرسال"}},
        **options,
    )


def chat_site(app):
    site = FastAPI()
    site.mount(PREFIX, app)

    @site.get("/saved/{user}")
    async def saved(user: str):
        """What the host reads back."""
        suppliers = [record.value for record in await app.list(Supplier, user=user)]
        return {"delivery": await app.get(Delivery, user=user), "suppliers": suppliers}

    @site.post("/saved/{user}/{config}")
    async def write(user: str, config: str, values: dict):
        return (await app.update({"Delivery": Delivery, "Supplier": Supplier}[config], values, user=user)).key

    return site


def host_site():
    site = FastAPI()

    @site.get("/", response_class=HTMLResponse)
    def page():
        return """<!doctype html><html lang="en"><title>Host</title>
            <meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
            <body style="margin: 0"><div id="chat" style="height: 100vh"></div>"""

    return site
