"""Our tools as the Copilot SDK's."""

import asyncio
import json
from typing import Annotated

import pytest
from copilot.tools import Tool, ToolInvocation
from pydantic import BaseModel, Field, SecretStr

import confiqure as cq
from confiqure.copilot import tools


class Search(BaseModel):
    query: Annotated[str, cq.Aliases("words")] = Field(description="What to look for")
    limit: int = Field(5, le=10)
    confiqure_key: str | None = None


@cq.tool(
    "Search",
    name="grep",
    overrides_built_in_tool=True,
    skip_permission=True,
    defer="auto",
    metadata={"a": [1]},
)
def search(body: Search) -> list[str | None]:
    return [body.query, str(body.limit), body.confiqure_key]


@cq.tool("Close the shop", roles=["admin"])
def close_shop(ctx: cq.Context) -> str:
    return f"{ctx.user} {ctx.org} {ctx.call_id}"


@cq.config(tools=["grep"])
@cq.tool_gate("grep", requires="open")
class Shop(BaseModel):
    open: bool = False


async def call(tool, arguments=None):
    result = await tool.handler(ToolInvocation("session", "call-1", tool.name, arguments))
    return result.result_type, result.text_result_for_llm


def test_every_option_is_kept_and_our_own_parts_are_not_shown():
    (tool,) = tools(search)
    assert tool == Tool(
        "grep",
        "Search",
        tool.handler,
        {
            "title": "Search",
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "What to look for"},
                "limit": {"type": "integer", "default": 5, "maximum": 10},
            },
            "required": ["query"],
        },
        overrides_built_in_tool=True,
        skip_permission=True,
        defer="auto",
        metadata={"a": [1]},
    )


async def test_a_model_cannot_name_a_record_and_its_nulls_clear_nothing():
    (tool,) = tools([search])
    answer = await call(tool, {"query": "bolt", "limit": None, "confiqure_key": "someone-elses"})
    assert answer == ("success", '["bolt", "5", null]')


@pytest.mark.parametrize("arguments", [None, {}, [], "{", {"query": "a", "limit": 11}, {"query": None}])
async def test_bad_arguments_never_reach_a_handler(arguments):
    ran = []
    schema = {"properties": {"query": {"type": "string"}, "limit": {"maximum": 10}}, "required": ["query"]}
    by_schema = cq.Tool("by_schema", "Search", schema, lambda given: ran.append(given))
    for tool in tools(search, by_schema):
        kind, text = await call(tool, arguments)
        assert (kind, "arguments" in text, ran) == ("failure", True, [])


async def test_only_a_tool_error_is_shown_to_the_model(caplog):
    def fail(shown: bool) -> None:
        raise cq.ToolError("The site is down.") if shown else KeyError("internal")

    (tool,) = tools(cq.Tool("fail", "Fail", handler=fail))
    assert await call(tool, {"shown": True}) == ("failure", "The site is down.")
    assert await call(tool, {"shown": False}) == ("failure", "It failed.")
    assert "internal" in caplog.text


async def test_a_secret_in_a_result_is_hidden():
    class Login(BaseModel):
        token: SecretStr
        note: str

    def connect() -> Login:
        return Login(token="tok-123456", note="Use tok-123456")

    kind, text = await call(*tools(cq.Tool("connect", "Connect", handler=connect)))
    assert (kind, json.loads(text)["token"], "tok-123456" in text) == ("success", None, False)


async def test_the_timeout_holds():
    async def wait():
        await asyncio.sleep(60)

    (tool,) = tools(cq.Tool("wait", "Wait", {}, wait, timeout=0.01))
    assert await call(tool) == ("timeout", "It did not answer in time.")


def later(reply: cq.Callback[str]) -> None: ...
def with_secret(password: SecretStr) -> None: ...
def with_key(confiqure_key: str) -> None: ...
def with_context(ctx: cq.Context) -> None: ...


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ([search, Shop], "grep has a gate on Shop"),
        (close_shop, "needs one of the roles admin"),
        (cq.Tool("t", "T", {}, server_side=False), "does not run in this process"),
        (cq.Tool("t", "T", handler=later, async_reply=True), "replies later"),
        (cq.Tool("t", "T", handler=lambda: 1, writes="rating"), "writes rating"),
        (cq.Tool("t", "T", handler=with_secret), "takes a secret"),
        (cq.Tool("t", "T", handler=with_key), "or a key"),
        (cq.Tool("t", "T", handler=with_context), "takes a cq.Context"),
        (cq.Tool("t", "T", handler=lambda: 1, metadata=[1]), "not a JSON object"),
    ],
)
def test_a_tool_whose_rules_cannot_be_kept_is_refused(source, why):
    with pytest.raises(cq.DefinitionError, match=why):
        tools(source)


async def test_roles_are_those_of_the_given_user():
    with pytest.raises(cq.DefinitionError, match="roles admin"):
        tools(close_shop, context=cq.Context("u1", "acme", ("viewer",)))
    (tool,) = tools(close_shop, context=cq.Context("u1", "acme", ("admin",)))
    assert await call(tool) == ("success", "u1 acme call-1")


@pytest.mark.parametrize(("answer", "kind"), [("ask", "success"), ("deny", "denied"), ("raise", "failure")])
async def test_an_app_brings_its_gates_and_its_policy(tmp_path, answer, kind):
    app = cq.App(
        configs=[Shop],
        tools=[search, close_shop],
        on_permission=lambda request: {"ask": "ask", "deny": "deny"}[answer],
        database=f"sqlite:///{tmp_path}/db",
    )
    admin = cq.Context("u1", roles=("admin",))
    with pytest.raises(cq.DefinitionError, match="grep has a gate on Shop"):
        tools(app, context=admin)
    (tool,) = tools(app, only=["close_shop"], context=admin)
    assert (await call(tool))[0] == kind
