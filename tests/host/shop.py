"""A remote host: a Receiver, signed FastAPI routes, and the URLs of a host with none of our code."""

import asyncio
import os
import threading
import time
from typing import Annotated, Literal

from fastapi import APIRouter, BackgroundTasks, Depends, FastAPI, Header, Request
from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator

import confiqure as cq
from tests.host.journal import note, wait_for_release

PLAIN = os.environ.get("PLAIN_HOST", "http://127.0.0.1:1")
PLAIN_PATHS = [
    "ok",
    "text",
    "empty",
    "later",
    "500",
    "422",
    "504",
    "redirect",
    "junk",
    "nan",
    "wrong",
    "huge",
    "endless",
    "zipped",
    "cut",
    "slow",
]
FREE = {"skip_permission": True}


class Rating(BaseModel):
    stars: Annotated[int, Field(ge=1, le=5)]


class Login(BaseModel):
    model_config = ConfigDict(extra="forbid")
    url: str
    password: SecretStr


@cq.tool("Rate the site.", writes="rating", **FREE)
def rate(login: Login, ctx: cq.Context) -> Rating:
    thread = threading.current_thread().name
    seen = {"password": login.password.get_secret_value(), "notes": ctx.record.notes, "thread": thread}
    note("rate", ctx.user, org=ctx.org, roles=ctx.roles, key=ctx.key, held=ctx.values["password"], **seen)
    return Rating(stars=4)


@cq.tool("Rate it later.", async_reply=True, writes="rating", **FREE)
def rate_later(login: Login, reply: cq.Callback[Rating], ctx: cq.Context) -> None:
    note("rate_later", ctx.user, token=reply.token)


@cq.tool("Rate it in a task.", async_reply=True, writes="rating", **FREE)
async def rate_soon(reply: cq.Callback[Rating]) -> None:
    asyncio.get_running_loop().call_later(0.05, reply.reply, Rating(stars=2))


@cq.tool("Reply too late.", async_reply=True, timeout=1, **FREE)
def dawdle(reply: cq.Callback[str], ctx: cq.Context) -> None:
    note("dawdle", ctx.user, token=reply.token)


@cq.tool("Leak the password.", **FREE)
def leak(password: SecretStr, url: str) -> str:
    said = f"Bad login {password.get_secret_value()}"
    if url == "echo":
        return said
    raise cq.ToolError(said) if url == "refuse" else RuntimeError(said)


@cq.tool("Hang until released.", **FREE)
def hang(ctx: cq.Context) -> str:
    note("hang", ctx.user, call=ctx.call_id)
    wait_for_release(ctx.user)
    return "released"


hang_safely = cq.Tool("hang_safely", "The same, and safe to repeat.", handler=hang, idempotent=True, **FREE)


@cq.tool("Ask the policy.", metadata={"cost": 3})
def guarded(ctx: cq.Context) -> str:
    note("guarded", ctx.user)
    return "ran"


@cq.tool("List the channels.", **FREE)
def channels(query: str = "") -> list[str]:
    return ["general", "orders"]


def plain(url: str): ...


for path in set(PLAIN_PATHS) - {"text", "wrong"}:
    options = {
        "url": f"{PLAIN}/{path}",
        "async_reply": path == "later",
        "timeout": 3 if path == "slow" else None,
    }
    globals()[f"plain_{path}"] = cq.Tool(f"plain_{path}", "A plain host's.", handler=plain, **options, **FREE)


@cq.tool("A plain host's text.", url=f"{PLAIN}/text", **FREE)
def plain_text(url: str) -> str: ...


@cq.tool("A plain host's result of the wrong type.", url=f"{PLAIN}/wrong", writes="rating", **FREE)
def plain_wrong(url: str) -> Rating: ...


OWN = [rate, rate_later, rate_soon, dawdle, leak, hang, hang_safely, guarded, channels]
ROUTED = ["route_rate", "route_later", "route_leak"]


def veto(new, old, ctx):
    if new.url == "veto":
        raise cq.Rejected(f"Not after {old.url}, {ctx.user}.", path="url")
    if new.url == "crash":
        raise RuntimeError(f"No luck with {new.password.get_secret_value()}")


@cq.config(check=veto, tools=[*OWN, *ROUTED, *(f"plain_{path}" for path in PLAIN_PATHS)])
class Site(BaseModel):
    url: str
    password: SecretStr | None = None
    notes: str = ""
    channel: Annotated[str | None, cq.Choices("channels")] = None
    rating: Annotated[Rating | None, cq.SystemOnly()] = None

    @field_validator("url")
    @classmethod
    def lowered(cls, url):
        return url.lower()

    @field_validator("password")
    @classmethod
    def strong(cls, password):
        if password and password.get_secret_value().startswith("weak"):
            raise ValueError(f"{password.get_secret_value()} is too weak")
        return password


@cq.config(type="multi")
class Product(BaseModel):
    name: Annotated[str, cq.Identity()]
    size: Literal["s", "m"] = "s"


def policy(request: cq.PermissionRequest) -> str:
    note("policy", request.context.user, tool=request.tool, metadata=request.metadata)
    return {"a.example.com": "allow", "ask": "ask", "deny": "deny"}[request.context.record.url]


def on_event(event: cq.Event) -> None:
    earlier = note("event", event.user, id=event.id, type=event.type, keys=event.keys)
    if event.user.startswith("flaky") and not earlier:
        raise RuntimeError("Not now.")


receiver = cq.Receiver([Site, Product], OWN, on_event, policy)
signed = cq.Signed(configs=[Site])
router = APIRouter(prefix="/tools", dependencies=[Depends(signed)])


def database() -> str:
    return "a connection"


@router.post("/rate")
@cq.tool("Rate it at a route.", writes="rating", **FREE)
def route_rate(
    login: Login,
    request: Request,
    ctx: Annotated[cq.Context, Depends(signed.context)],
    user_agent: Annotated[str, Header()],
    db: str = Depends(database),
) -> Rating:
    seen = {"password": login.password.get_secret_value(), "notes": ctx.record.notes}
    note("route_rate", ctx.user, db=db, agent=user_agent, path=request.url.path, **seen)
    return Rating(stars=5)


@cq.tool("Rate it later, at a route.", async_reply=True, writes="rating", **FREE)
@router.post("/later")
def route_later(
    tasks: BackgroundTasks, reply: Annotated[cq.Callback[Rating], Depends(signed.callback)]
) -> None:
    tasks.add_task(lambda: time.sleep(0.05) or reply.reply(Rating(stars=3)))


@router.post("/leak")
@cq.tool("Leak the password at a route.", **FREE)
def route_leak(login: Login) -> str:
    return leak(login.password, login.url)


site = FastAPI()
site.include_router(router, prefix="/v1")
site.mount("/confiqure", receiver)
