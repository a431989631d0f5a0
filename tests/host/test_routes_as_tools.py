"""Ordinary FastAPI routes that carry `@cq.tool`."""

from typing import Annotated

import httpx
import pytest
from fastapi import Depends, FastAPI, Request
from pydantic import SecretStr

import confiqure as cq
from confiqure.declare.declarations import Declarations
from confiqure.declare.discover import discover
from confiqure.declare.routes import route_tools
from tests.host.shop import Login, Site, route_rate, signed


def test_the_url_is_found_and_fastapis_parameters_stay_out_of_the_schema():
    tools = Declarations(**vars(discover(["tests.host.shop"]))).tools
    rate, later = tools["route_rate"].spec, tools["route_later"].spec
    assert (rate.url, list(rate.parameters["properties"])) == ("/v1/tools/rate", ["url", "password"])
    assert (later.url, later.parameters["properties"], later.returns) == ("/v1/tools/later", {}, rate.returns)


def test_the_url_of_a_route_in_a_mounted_app_is_whole():
    outer, inner = FastAPI(), FastAPI(dependencies=[Depends(signed)])
    inner.post("/rate")(route_rate)
    outer.mount("/inner", inner)
    assert [tool.options["url"] for tool in route_tools(outer)] == ["/inner/rate"]


@pytest.mark.parametrize("notes", ["short", "x" * 50_000], ids=["small record", "large record"])
def test_a_route_gets_its_input_context_and_own_dependencies(rig, notes):
    chat = rig.visitor(notes=notes)
    assert chat.run("route_rate") == ("done", "")
    seen = rig.seen("route_rate", chat.user)
    assert (seen["password"], seen["notes"], seen["db"]) == ("hunter-22", notes, "a connection")
    assert rig.client.get(Site, **chat.who).rating.stars == 5


def test_a_route_replies_later(rig):
    chat = rig.visitor()
    assert chat.run("route_later") == ("done", "")
    assert rig.client.get(Site, **chat.who).rating.stars == 3


@pytest.mark.parametrize(("how", "text"), [("refuse", "Bad login [hidden]"), ("raise", "It failed.")])
def test_a_secret_that_a_route_raises_goes_nowhere(rig, how, text):
    assert rig.visitor(url=how).run("route_leak") == ("failed", text)
    assert "hunter-22" not in rig.logs()


def test_a_route_refuses_an_unsigned_call_and_one_signed_for_another_tool(rig):
    chat = rig.visitor(url="captured")
    chat.run("plain_ok")
    sent = rig.seen("plain", "captured")
    body, url = httpx.Request("POST", "/", json=sent["body"]).content, f"{rig.host.url}/v1/tools/leak"
    assert httpx.post(url, json={"url": "echo", "password": "x"}).status_code == 401
    moved = httpx.post(url, content=body, headers=sent["headers"])
    assert (moved.status_code, moved.json()["detail"]) == (401, "It was signed for another tool.")


def open_route(login: Login) -> str: ...
def plain_parameters(city: str, _: Annotated[None, Depends(signed)]) -> str: ...
def bare_context(ctx: cq.Context, _: Annotated[None, Depends(signed)]) -> str: ...
def secret_result(_: Annotated[None, Depends(signed)]) -> SecretStr: ...
def wants_request(request: Request, _: Annotated[None, Depends(signed)]) -> str: ...


@pytest.mark.parametrize(
    ("function", "method", "path", "message"),
    [
        (open_route, "POST", "/a", "is open to anyone"),
        (plain_parameters, "POST", "/a", "Take one model"),
        (bare_context, "POST", "/a", "signed.context"),
        (secret_result, "POST", "/a", "as stars"),
        (wants_request, "GET", "/a", "must be a POST route"),
        (wants_request, "POST", "/{a}", "no parameters in its path"),
    ],
)
def test_a_route_that_cannot_work_is_refused_by_name(function, method, path, message):
    site = FastAPI()
    site.add_api_route(path, cq.tool("Do it.")(function), methods=[method])
    with pytest.raises(cq.DefinitionError, match=f"{function.__name__}.*{message}"):
        route_tools(site)


def test_a_receiver_cannot_be_given_a_route():
    with pytest.raises(cq.DefinitionError, match="called at its route"):
        cq.Receiver(tools=[route_rate])
