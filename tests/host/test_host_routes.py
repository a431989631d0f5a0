"""The host routes as a host in any language sees them."""

from typing import Literal

import httpx
import pytest
from pydantic import BaseModel, SecretStr

import confiqure as cq
from confiqure.store import api_keys, tables
from confiqure.web.host_routes import router
from tests.support import both_databases

pytestmark = both_databases
ACME = {"configEnd": "/supplier", "organizationId": "acme"}
ROUTES = [(method, route.path) for route in router.routes for method in route.methods]
BODY = {"values": {"name": "Taken over"}}


@cq.config(type="multi")
class Supplier(BaseModel):
    name: str
    plan: Literal["basic", "pro"] = "basic"
    password: SecretStr | None = None


def http_of(app, key, workspace="default"):
    base, headers = f"http://cq/api/{workspace}", {"authorization": f"Bearer {key}"} if key else {}
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url=base, headers=headers)


@pytest.fixture
async def app(make_app):
    return await make_app([Supplier])


@pytest.fixture
async def http(app):
    return http_of(app, await app.create_api_key("tests"))


async def create(http, **values):
    return (await http.post("/objects", params=ACME, json={"values": {"name": "Acme"} | values})).json()


async def statuses(http, key="cq_1", params=None, routes=ROUTES):
    found = set()
    for method, path in routes:
        path = path.removeprefix("/api/{ws}").format(key=key)
        body = BODY if method == "PATCH" else None
        found.add((await http.request(method, path, params=params, json=body)).status_code)
    return found


async def test_every_route_is_closed_without_a_live_key(app):
    assert await statuses(http_of(app, None)) == {401}
    key = await app.create_api_key("deploy")
    for wrong in (key[:-1], app.token(user="u1", end=Supplier)):
        assert await statuses(http_of(app, wrong)) == {401}
    assert 401 not in await statuses(http_of(app, key))
    (listed,) = await app.api_keys()
    assert key[-40:] not in str(await app._store.read(lambda tx: tx.all(tables.api_keys)))
    await app.revoke_api_key(listed["id"])
    assert await statuses(http_of(app, key)) == {401}
    assert (listed["name"], bool((await app.api_keys())[0]["revoked"])) == ("deploy", True)


async def test_another_tenants_key_or_record_gets_404_and_changes_nothing(app, http):
    made, by_key = await create(http), [route for route in ROUTES if "{key}" in route[1]]
    key = made["confiqureKey"]
    rival = await app._store.write(lambda tx: api_keys.create(tx, "rival", ""))
    assert await statuses(http_of(app, rival), key, ACME) == {404}
    for who in ({"organizationId": "rival"}, {"endUserHandle": "acme"}, ACME | {"organizationId": "rival"}):
        assert await statuses(http, key, who, by_key) == {404}
    foreign, unknown = [await http.get(f"/objects/{k}?organizationId=rival") for k in (key, "cq_1")]
    assert (foreign.json(), (await http.get(f"/objects/{key}")).json()) == (unknown.json(), made)

    await app._store.write(lambda tx: tx.update(tables.records, {"key": key}, workspace="rival"))
    for who in (None, ACME):
        assert await statuses(http, key, who, by_key) == {404}
    assert (await http.get("/objects?configEnd=/supplier&allOwners=true")).json()["items"] == []
    assert (await http.post("/privacy/erase?organizationId=acme")).json()["records"] == 0


async def test_a_key_alone_names_a_record_which_comes_with_its_defaults(http):
    url = f"/objects/{(await create(http, password='hunter-22'))['confiqureKey']}"
    read = await http.get(url)
    assert read.json()["data"] == {"name": "Acme", "plan": "basic", "password": "hunter-22"}
    assert read.headers["cache-control"] == "no-store"
    change = {"values": {"plan": "pro"}, "ifRevision": 1}
    assert (await http.patch(url, json=change)).json()["revision"] == 2
    stale = await http.patch(url, json=change)
    assert (stale.status_code, stale.headers["content-type"]) == (409, "application/problem+json")
    assert [(await http.delete(url)).status_code, (await http.get(url)).status_code] == [204, 404]
    assert (await http.post(f"{url}/restore")).json()["data"]["plan"] == "pro"
    assert len((await http.get(f"{url}/history")).json()["items"]) == 4


async def test_pages(http):
    keys = [(await create(http, name=name))["confiqureKey"] for name in "abcd"]
    first = (await http.get("/objects", params=ACME | {"limit": 2, "since": "2020-01-01T00:00:00Z"})).json()
    last = (await http.get("/objects", params=ACME | {"limit": 2, "after": first["next"]})).json()
    assert ([item["confiqureKey"] for item in first["items"] + last["items"]], last["next"]) == (keys, None)


async def test_a_record_that_no_longer_fits_its_schema_is_never_given_as_data(http, make_app):
    @cq.config(end="/supplier", type="multi")
    class Changed(Supplier):
        plan: Literal["basic"] = "basic"

    key = (await create(http, plan="pro", password="hunter-22"))["confiqureKey"]
    newer = await make_app([Changed])
    http = http_of(newer, await newer.create_api_key())
    read, page = await http.get(f"/objects/{key}"), (await http.get("/objects", params=ACME)).json()
    assert (read.status_code, read.json()["problems"][0]["path"], "hunter" in read.text) == (
        409,
        "plan",
        False,
    )
    assert (page["items"], page["needsRepair"][0]["stored"]["plan"]) == ([], "pro")


@pytest.mark.parametrize(
    ("request_line", "body", "named"),
    [
        ("POST /embed-tokens", {"endUserHandle": "", "configEnd": "/supplier"}, "user"),
        ("POST /embed-tokens", {"endUserHandle": "u", "configEnd": "/nowhere"}, "/nowhere"),
        ("POST /embed-tokens", {"endUserHandle": "u", "configEnd": "/supplier", "org": "acme"}, "org"),
        ("POST /privacy/erase?endUserHandle=u&organisationId=acme", None, "organisationId"),
        ("POST /privacy/erase?endUserHandle=u", {"organizationId": "acme"}, "organizationId"),
        ("POST /failed-events/replay", {"id": "\x00"}, "printable"),
        ("POST /objects", BODY, "configEnd"),
        ("GET /objects?configEnd=/supplier", None, "user"),
        ("GET /objects?configEnd=/supplier&allOwners=true&after=%00", None, "printable"),
        ("GET /objects?configEnd=/supplier&allOwners=true&limit=501", None, "500"),
        ("GET /objects/%00", None, "no such record"),
        ("GET /consents/export?format=xml", None, "csv"),
    ],
)
async def test_a_bad_request_is_refused_with_its_cause(http, request_line, body, named):
    answer = await http.request(*request_line.split(), json=body)
    assert (answer.is_client_error, named in answer.json()["detail"]) == (True, True)
