"""A host with none of our code, when it answers well and when it does not."""

import logging

import httpx
import jwt
import pytest
from fastapi import FastAPI
from pydantic import BaseModel

import confiqure as cq
from tests.host.processes import free_port
from tests.host.shop import Site
from tests.support import serving


def test_the_body_is_the_input_and_the_key_signed_by_standard_webhooks(rig):
    chat = rig.visitor(url="wire", notes="private")
    assert chat.run("plain_ok") == ("done", '{"stars": 4}')
    sent = rig.seen("plain", "wire")
    assert (sent["body"], sent["genuine"]) == ({"url": "wire", "confiqureKey": chat.key}, True)
    assert sent["headers"]["x-confiqure-event"] == "tool.dispatch"
    assert "x-confiqure-reply-url" not in sent["headers"]
    claims = jwt.decode(sent["headers"]["x-confiqure-context"], options={"verify_signature": False})
    assert (claims["context"]["user"], "private" in str(claims)) == (chat.user, False)
    bearer = {"authorization": f"Bearer {sent['headers']['x-confiqure-context']}"}
    assert httpx.get(f"{rig.api}/tool-context/record", headers=bearer).status_code == 401


@pytest.mark.parametrize(
    ("path", "status", "text"),
    [
        ("text", "done", "42 étoiles"),
        ("empty", "done", ""),
        ("422", "failed", "The shop is closed."),
        ("500", "failed", "It failed."),
        ("redirect", "failed", "It failed."),
        ("junk", "failed", "It failed."),
        ("nan", "failed", "It failed."),
        ("endless", "failed", "It failed."),
        ("zipped", "failed", "It failed."),
        ("huge", "failed", "Its result was refused. It is over"),
        ("wrong", "failed", "Its result was refused."),
        ("slow", "failed", "It did not answer in time."),
        ("cut", "unknown", "Outcome unknown"),
        ("504", "unknown", "Outcome unknown"),
    ],
)
def test_each_kind_of_answer_ends_the_call_and_the_chat_goes_on(rig, path, status, text):
    chat = rig.visitor(url=path)
    outcome = chat.run(f"plain_{path}")
    assert (outcome[0], outcome[1][: len(text) or None]) == (status, text)
    assert [sent["path"] for sent in rig.entries("plain", path)] == [path]  # no redirect, no second try
    assert chat.act("edit", path="notes", value="next")["rejections"] == []
    assert rig.client.get(Site, **chat.who).rating is None
    assert "internal-detail" not in rig.server.log.read_text() + str(chat.events)


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ({"result": "Fine.", "error": " "}, ("done", "Fine.")),
        ({"result": "Fine.", "error": "Closed."}, ("failed", "Closed.")),
    ],
)
def test_it_replies_later_by_the_two_headers(rig, body, outcome):
    chat = rig.visitor(url=outcome[0])
    chat.start("plain_later")
    headers = rig.seen("plain", outcome[0])["headers"]
    url, beside = headers["x-confiqure-reply-url"], {"authorization": f"Bearer {rig.key}"}
    beside["x-confiqure-tool-call-id"] = headers["x-confiqure-tool-call-id"]
    assert httpx.post(url[:-1], json=body, headers=beside).status_code == 404
    assert httpx.post(url, content=b"junk").status_code == 400
    assert httpx.post(url, json=body, headers=beside if body["error"].strip() else {}).status_code == 200
    assert httpx.post(url, json=body).status_code == 409
    assert chat.outcome() == outcome
    assert url.rpartition(".")[2][:-1] not in rig.logs()


async def test_a_mounted_app_calls_a_tool_at_its_url_and_logs_no_reply_token(
    rig, make_app, caplog, monkeypatch
):
    @cq.config(tools=["rate"])
    class Page(BaseModel):
        url: str = "mounted"

    schema = {"properties": {"url": {"type": "string"}}, "required": ["url"]}
    tool = cq.Tool(
        "rate", "Rate.", schema, url=f"{rig.plain.url}/later", async_reply=True, skip_permission=True
    )
    monkeypatch.delenv("CONFIQURE_SIGNING_SECRET", raising=False)
    secret, port = rig.plain.env["CONFIQURE_SIGNING_SECRET"], free_port()
    for missing, given in (("signing_secret", {}), ("public_url", {"signing_secret": secret})):
        with pytest.raises(cq.DefinitionError, match=missing):
            await make_app([Page], [tool], **given)
    app = await make_app([Page], [tool], signing_secret=secret, public_url=f"http://127.0.0.1:{port}/cq")
    chat, site = await app.chat(Page, user="u1"), FastAPI()
    site.mount("/cq", app)
    await chat.act("run_tool", name="rate")
    await chat.say("mounted")
    sent = rig.seen("plain", "mounted")
    url = sent["headers"]["x-confiqure-reply-url"]
    with serving(site, port), caplog.at_level("INFO", "uvicorn.access"):
        monkeypatch.setattr(logging.getLogger("uvicorn.access"), "handlers", [caplog.handler])
        assert httpx.post(url, json={"result": "Four stars."}).status_code == 200
    assert ("Four stars." in (await chat.wait(30)).text, sent["genuine"]) == (True, True)
    assert f"{sent['headers']['x-confiqure-tool-call-id']}.hidden" in caplog.text
    assert url.rpartition(".")[2] not in caplog.text
