"""GitHub's real Copilot runtime calls our tools. It runs offline, and its model is a loopback stand-in."""

import json
import os
from pathlib import Path
from typing import Annotated

import pytest
from copilot import CopilotClient, RuntimeConnection
from copilot.rpc import PermissionDecisionApproveOnce, PermissionDecisionReject

import confiqure as cq
from confiqure.copilot import tools
from confiqure.testing.script import calls, says
from tests.standin import StandIn
from tests.support import need, serving

PACKAGES = Path(__file__).parents[2] / "node_modules" / "@github"
OFFLINE = {
    "COPILOT_SKIP_CLI_DOWNLOAD": "1",
    "COPILOT_OFFLINE": "true",
    "COPILOT_GITHUB_TELEMETRY_DISABLED": "true",
}


@pytest.fixture
async def client(tmp_path):
    installed = next(PACKAGES.glob("copilot-sdk-*/prebuilds/*/copilot-runtime"), None)
    runtime = os.environ.get("COPILOT_CLI_PATH") or installed
    need(runtime, "the Copilot runtime (see docs/copilot.md)")
    async with CopilotClient(
        connection=RuntimeConnection.for_stdio(path=str(runtime)),
        mode="empty",
        use_logged_in_user=False,
        base_directory=str(tmp_path),
        working_directory=str(tmp_path),
        env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), **OFFLINE},
    ) as started:
        yield started


async def test_the_runtime_calls_our_tools_and_asks_only_where_we_would(client):
    ran, asked = [], []

    @cq.tool("Count what is in stock", skip_permission=True, defer="never", metadata={"acme:tier": "free"})
    def count_stock(sku: Annotated[str, "The product's code"]) -> dict[str, int]:
        ran.append(f"count {sku}")
        return {sku: 7}

    @cq.tool("Order more of a product")
    async def reorder(sku: str, units: int = 10) -> str:
        ran.append(f"order {units} {sku}")
        return "Ordered."

    @cq.tool("Ask the warehouse", skip_permission=True)
    def ask_warehouse() -> str:
        raise ConnectionError("postgres://app:hunter2@db")

    def on_permission_request(request, _):
        asked.append((request.tool_name, request.args["sku"]))
        return (
            PermissionDecisionApproveOnce() if request.args["sku"] == "A1" else PermissionDecisionReject("No")
        )

    model = StandIn(
        calls("count_stock", sku="A1"),
        calls("reorder", sku="A1", units=None),
        calls("ask_warehouse"),
        calls("reorder", sku="B2"),
        says("Done."),
    )
    with serving(model.api) as url:
        session = await client.create_session(
            model="stand-in",
            provider={"type": "openai", "base_url": f"{url}/v1", "api_key": "none"},
            streaming=True,
            tools=tools(count_stock, reorder, ask_warehouse),
            available_tools=["custom:*"],
            on_permission_request=on_permission_request,
        )
        await session.send_and_wait("Restock A1 and B2.", timeout=120)

    assert ran == ["count A1", "order 10 A1"]
    assert asked == [("reorder", "A1"), ("reorder", "B2")]
    offered = {tool["function"]["name"]: tool["function"] for tool in model.requests[0]["tools"]}
    assert offered["count_stock"]["description"] == "Count what is in stock"
    assert offered["count_stock"]["parameters"]["properties"]["sku"]["description"] == "The product's code"
    results = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool"]
    assert results[:2] == ['{"A1": 7}', "Ordered."]
    assert "It failed." in results[2]
    assert "hunter2" not in json.dumps(model.requests)
    assert "acme:tier" not in json.dumps(model.requests)
