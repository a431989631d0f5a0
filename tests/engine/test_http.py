import json

import httpx
import jwt
import pytest
from fastapi import FastAPI

import confiqure as cq
from tests.engine.shop import WHO, Alerts, Prices
from tests.support import both_databases, serving

pytestmark = both_databases


@pytest.fixture
def site(confiqure_database):
    """Mounted under a prefix, so it gets no lifespan. Gives the app, and a client on an open conversation."""
    app, host = cq.App([Prices, Alerts], database=confiqure_database, secret_key="key"), FastAPI()
    host.mount("/setup", app)
    bearer = {"authorization": f"Bearer {app.token(**WHO, end='/prices')}"}
    with (
        serving(host) as url,
        httpx.Client(base_url=f"{url}/setup/api/default", headers=bearer, timeout=60) as http,
    ):
        http.chat = f"/conversations/{http.post('/conversations').json()['id']}"
        yield app, http


def events_until(http, turn, after=0):
    found, number = [], None
    with http.stream("GET", f"{http.chat}/events", headers={"last-event-id": str(after)}) as stream:
        for line in stream.iter_lines():
            number = int(line[4:]) if line.startswith("id: ") else number
            if line.startswith("data: "):
                found.append((number, event := json.loads(line[6:])))
                if (event["type"], event.get("id")) == ("turn", turn):
                    return found


async def test_a_message_is_stored_once_and_the_stream_resumes(site):
    app, http = site
    opening = events_until(http, "opening")
    for _ in range(2):
        assert (
            http.post(f"{http.chat}/messages", json={"id": "m1", "text": "set low to 5"}).status_code == 202
        )
    http.post(f"{http.chat}/messages", json={"id": "m2", "text": "show my settings"})
    rest = events_until(http, "m2", after=opening[-1][0])
    assert [number for number, _ in opening + rest] == list(range(1, len(opening + rest) + 1))
    assert [event["id"] for _, event in rest if event["type"] == "user"] == ["m1", "m2"]
    assert (await app.get(Prices, **WHO)).low == 5


def test_a_tab_resumes_its_conversation(site):
    _, http = site
    first, again, other = (http.post("/conversations", json={"tab": tab}).json() for tab in "aab")
    assert (again["id"], again["resumed"], other["id"] != first["id"]) == (first["id"], True, True)


def test_a_form_edit_shows_in_the_view_and_the_history(site):
    _, http = site
    for _ in range(2):
        http.post(
            f"{http.chat}/actions", json={"id": "a1", "action": "edit", "path": "low", "value": "1,000"}
        )
    answer = http.post(
        f"{http.chat}/actions", json={"id": "a2", "action": "edit", "path": "nope", "value": 1}
    )
    assert answer.json()["rejections"][0]["rule"] == "unknown"
    http.post(f"{http.chat}/actions", json={"id": "a3", "action": "edit", "path": "low", "value": 5})
    rows = {
        row["path"]: (row["value"], row["state"])
        for row in http.get(f"{http.chat}/view").json()["record"]["fields"]
    }
    assert (rows["low"], rows["high"]) == ((5, "set"), (100, "default"))
    assert http.get(f"{http.chat}/history").json()["revisions"][0]["changes"][0]["newText"] == "5"


async def test_a_hand_off_is_all_or_nothing(site):
    app, http = site
    refused = http.post(f"{http.chat}/submit", json={"data": {"low": 5, "high": "tall"}}).json()
    assert (refused["ok"], refused["rejections"][0]["fieldId"], await app.get(Prices, **WHO)) == (
        False,
        "high",
        None,
    )
    assert http.post(f"{http.chat}/submit", json={"referentKeys": ["cq_other"]}).status_code == 404
    taken = http.post(f"{http.chat}/submit", json={"data": {"low": 5, "high": 6}}).json()
    assert (taken["itemCount"], taken["confiqureKey"]) == (2, (await app.list(Prices, **WHO))[0].key)


def test_bad_input_gets_a_problem_and_stores_nothing(site):
    _, http = site
    before = events_until(http, "opening")
    for route, body, status, cause in [
        ("messages", b'{"id": "m", "text": ', 400, "not valid JSON"),
        ("messages", b'{"id": "m", "text": "\\ud800"}', 400, "not valid JSON"),
        ("messages", b'{"id": "m", "text": 5}', 422, "text"),
        ("messages", b'{"id": "m", "text": " "}', 400, "empty"),
        ("messages", b"[]", 422, "body"),
        ("messages", json.dumps({"id": "m", "text": "x" * 16_001}), 413, "16,000"),
        ("messages", b" " * 2_000_000, 413, "1 MB"),
        (
            "actions",
            '{"id": "a", "action": "edit", "path": "note", "value": ' + "[" * 40 + "]" * 40 + "}",
            400,
            "nested",
        ),
        ("actions", b'{"id": "a", "action": "explode"}', 422, "action"),
        ("cards/card_none", b'{"value": 1}', 404, "card"),
    ]:
        answer = http.post(f"{http.chat}/{route}", content=body, headers={"content-type": "application/json"})
        assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
        assert cause in answer.json()["detail"]
    http.post(f"{http.chat}/messages", json={"id": "good", "text": "help"})
    assert events_until(http, "good", after=len(before))[0][1]["id"] == "good"


def test_tokens(site):
    app, http = site
    token = app.token(**WHO, end="/prices")
    claims = jwt.decode(token, options={"verify_signature": False})
    assert (claims["workspaceKey"], claims["configEnd"]) == ("default", "/prices")
    for bad, status in [
        (app.token(**WHO, end="/prices", ttl=-1), 401),
        (jwt.encode(claims, "another key, of thirty-two bytes or more"), 401),
        (jwt.encode(claims, None, "none"), 401),
        ("junk", 401),
        (app.token(**WHO, end="/alerts"), 404),
    ]:
        assert http.get(f"{http.chat}/view", headers={"authorization": f"Bearer {bad}"}).status_code == status
    assert (
        http.get("/chat/prices/frontend-tools", params={"t": token}, headers={"authorization": ""}).json()
        == []
    )
    with pytest.raises(cq.BadInput, match="time zone"):
        app.token(**WHO, end="/prices", timezone="Mars/Olympus")


async def test_json_without_its_content_type_is_told_so(site):
    _, http = site
    answer = http.post(f"{http.chat}/messages", content=json.dumps({"id": "m1", "text": "hi"}))
    assert (answer.status_code, "Content-Type" in answer.json()["detail"]) == (422, True)
