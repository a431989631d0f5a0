"""Requests made from the OpenAPI description, and damaged manifests, never get a 500."""

import copy
import os
import random

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from schemathesis.checks import not_a_server_error

from confiqure.errors import HostUnreachable
from confiqure.host.outbound import Outbound
from confiqure.server import registry
from tests.server.classes import RENAMES, WHO, version
from tests.server.running import SANDBOX, manifest
from tests.support import both_databases

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 6))
SHOP = version({"type": "multi"}, **RENAMES)


@pytest.fixture
def server(serve, monkeypatch):
    async def stay_home(*_):
        raise HostUnreachable("A made-up URL is never called.")

    monkeypatch.setattr(Outbound, "post", stay_home)
    monkeypatch.setattr(registry, "FRESH_SECONDS", 0)
    server = serve(user_rate=0, address_rate=0)
    server.push(SHOP)
    return server


@both_databases
def test_schemathesis_finds_no_500(server):
    visitor, record = server.visitor(), server.client.update(SHOP, {"title": "Acme"}, **WHO)
    chat = visitor.url.rpartition("/")[2]
    real = {"id": chat, "key": record.key, "card": visitor.card("question")["id"], "slug": "shop"}
    operations = [
        found.ok() for found in schemathesis.openapi.from_dict(server.app.openapi()).get_all_operations()
    ]
    # The stream never ends, and pushes go last since they may remove the class.
    operations = [one for one in operations if not one.path.endswith("{id}/events")]
    operations.sort(key=lambda one: one.path.endswith(("/erase", "/versions", "/rollback")))
    assert len(operations) > 30
    accepted = set()

    def fuzz(operation, mode):
        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(operation.as_strategy(mode))
        def send(case):
            by_token = "chat" in operation.tags
            bearer = visitor.http.headers["authorization"] if by_token else f"Bearer {server.sandbox.api_key}"
            made_up = dict(case.path_parameters or {})
            # Made-up ids get no further than a 404, so each case is also sent with real ones.
            for ids in ({}, real):
                known = {name: value for name, value in {**ids, "ws": SANDBOX}.items() if name in made_up}
                case.path_parameters = made_up | known
                response = case.call(base_url=server.url, headers={"Authorization": bearer}, timeout=60)
                case.validate_response(response, checks=[not_a_server_error])
                accepted.update([operation.label] * (response.status_code < 300))

        send()

    for operation in operations:
        fuzz(operation, schemathesis.GenerationMode.POSITIVE)
        if operation.body or operation.query:
            fuzz(operation, schemathesis.GenerationMode.NEGATIVE)
    assert len(accepted) > len(operations) / 3


ODD = [None, True, -1, 1e300, "", "x", "a.b", "*", [], [[]], ["x"], {}, {"a": {}}, "object", "array", "null"]
KEYWORDS = "type enum const default items properties anyOf oneOf allOf format required x-cq title".split()  # noqa: SIM905


def containers(node):
    if isinstance(node, dict | list) and node:
        yield node
        for child in node.values() if isinstance(node, dict) else node:
            yield from containers(child)


def test_a_damaged_manifest_is_refused_or_else_serves_a_chat(server):
    whole, chance, outcomes = manifest(SHOP), random.Random(7), set()
    server.client.update(
        SHOP, {"title": "Acme", "people": [{"email": "a"}], "passphrase": "open sesame"}, **WHO
    )
    for n in range(EXAMPLES * 15):
        damaged = copy.deepcopy(whole)
        node = chance.choice(list(containers(damaged["endpoints"][0]["schema"])))
        spots = [*node, *KEYWORDS] if isinstance(node, dict) else range(len(node))
        node[chance.choice(spots)] = chance.choice(ODD)
        for route in ("diff", "versions"):
            status = server.ask(route, {"manifest": damaged}).status_code
            assert status in (200, 422), (n, node)
        outcomes.add(status)
        if status == 200:
            visitor = server.visitor()
            for action in ({"action": "tour"}, {"action": "edit", "path": "title", "value": f"Shop {n}"}):
                visitor.act(**action)
            visitor.http.get(f"{visitor.url}/view").raise_for_status()
    assert outcomes == {200, 422}
