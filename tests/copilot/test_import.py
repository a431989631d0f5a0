"""The Copilot SDK's tools in our conversations."""

import subprocess
import sys
import threading

import pytest
from copilot.tools import Tool, ToolInvocation, ToolResult, define_tool
from pydantic import BaseModel, Field

import confiqure as cq
from confiqure.declare.declarations import Declarations
from confiqure.host.local import LocalHost


class Place(BaseModel):
    city: str


class Lookup(BaseModel):
    sku: str = Field(description="The product's code")
    place: Place | None = None


async def call(tool, arguments):
    context = cq.Context("u1", call_id="call-1", conversation="chat-1")
    return await LocalHost(Declarations(tools=[tool])).call(tool.name, arguments, context, None)


def test_every_option_is_kept():
    options = {
        "overrides_built_in_tool": True,
        "skip_permission": True,
        "defer": "never",
        "metadata": {"a": 1},
    }
    tool = define_tool("undo", description="Look up", handler=lambda _: "", params_type=Lookup, **options)
    (spec,) = Declarations(tools=[tool]).manifest.tools
    assert spec.model_dump(include={"name", "description", *options}) == {
        "name": "undo",
        "description": "Look up",
        **options,
    }
    assert spec.parameters["properties"]["place"]["anyOf"][0]["required"] == ["city"]


async def test_a_chat_asks_for_permission_and_then_runs_it(tmp_path):
    seen = []

    @define_tool(description="Count the stock")
    async def count_stock(params: Lookup, invocation: ToolInvocation) -> str:
        seen.append((params.sku, invocation.session_id))
        return "There are 7."

    @cq.config(tools=["count_stock"])
    class Product(BaseModel):
        sku: str

    async with cq.App(configs=[Product], tools=[count_stock], database=f"sqlite:///{tmp_path}/db") as app:
        await app.update(Product, {"sku": "A1"}, user="u1")
        chat = await app.chat(Product, user="u1")
        await chat.say("count stock")
        (card,) = (await chat.say("A1")).cards
        assert (card.kind, seen) == ("permission", [])
        turn = await chat.answer(card.id, True)
    assert seen == [("A1", chat.id)]
    assert "There are 7." in turn.text


async def test_a_blocking_function_stays_off_the_event_loop():
    @define_tool()
    def thread_name() -> str:
        return threading.current_thread().name

    assert await call(thread_name, {}) != threading.current_thread().name


async def test_a_failure_is_shown_and_an_exception_is_not():
    refuses = Tool("refuses", "Refuse", lambda _: ToolResult("Out of stock.", "failure", "row 7 is locked"))
    with pytest.raises(cq.ToolError, match=r"^Out of stock\.$"):
        await call(refuses, {})

    @define_tool(description="Break")
    def breaks() -> str:
        raise OSError("disk full")

    with pytest.raises(RuntimeError, match="disk full"):
        await call(breaks, {})


def test_a_tool_with_no_handler_is_refused():
    with pytest.raises(cq.DefinitionError, match="has no handler"):
        Declarations(tools=[define_tool("lookup", description="Look up", params_type=Lookup)])


def test_an_app_does_not_import_the_sdk():
    code = "import sys, confiqure as cq; cq.App(tools=[cq.Tool('t', 'T', {}, lambda: 1)])"
    code += "; print('copilot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
