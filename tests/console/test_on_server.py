"""The same console, on the server that hosts push to."""

import re
from contextlib import ExitStack

from pydantic import BaseModel

import confiqure as cq
from tests.server.running import Replica


def test_a_sandbox_key_sees_what_was_pushed_there(confiqure_database):
    @cq.config(end="/shop")
    class Shop(BaseModel):
        seats: int

    with ExitStack() as stack:
        server = Replica(stack, confiqure_database)
        page = server.http.get("/console")
        for address in re.findall(r'(?:href|src)="(.+?)"', page.raise_for_status().text):
            assert server.http.get(address).status_code == 200, address
        key = server.sandbox.api_key
        assert server.ask("console/workspace", key=key).json()["endpoints"] == []
        server.push(Shop)
        assert [e["end"] for e in server.ask("console/workspace", key=key).json()["endpoints"]] == ["/shop"]
        assert server.ask("console/workspace", workspace="default", key=key).status_code == 404
