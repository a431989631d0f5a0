"""What a Receiver refuses."""

import subprocess
import sys
import time
from types import SimpleNamespace

import httpx
import pytest

import confiqure as cq
from confiqure.host import signing
from confiqure.host.signing import TOOL, Signer, new_secret

SECRET, BODY = new_secret(), b'{"count":1,"confiqureKey":null}'
CLAIMS = {"event": TOOL, "tool": "ping", "context": vars(cq.Context("u1")), "server": "https://cq.example"}


def signed(body=BODY, secret=SECRET, **claims):
    return Signer(secret).headers("msg_1", body, CLAIMS | claims)


@pytest.fixture(params=["asgi", "wsgi"])
def host(request, monkeypatch):
    monkeypatch.delenv("CONFIQURE_SIGNING_SECRET", raising=False)
    monkeypatch.delenv("CONFIQURE_URL", raising=False)
    ran = []

    def later(reply: cq.Callback[str]) -> None:
        reply.reply("pong")

    def make(secret=f" {SECRET}\n", **options):
        tools = [
            cq.Tool(
                "ping", "Ping.", {"properties": {"count": {"type": "integer"}}}, lambda sent: ran.append(sent)
            ),
            cq.Tool("later", "Later.", handler=later, async_reply=True),
        ]
        receiver = cq.Receiver(tools=tools, secret=secret, **options)

        async def post(headers, body=BODY):
            if request.param == "wsgi":
                client = httpx.Client(transport=httpx.WSGITransport(receiver.wsgi))
                return client.post("http://host/", headers=headers, content=body).status_code
            client = httpx.AsyncClient(transport=httpx.ASGITransport(receiver))
            return (await client.post("http://host/", headers=headers, content=body)).status_code

        return SimpleNamespace(post=post, ran=ran)

    return make


async def test_a_genuine_call_runs_once_and_its_replay_does_not(host):
    host, headers = host(), signed()
    assert [await host.post(headers), await host.post(headers), await host.post(signed())] == [200, 401, 200]
    assert host.ran == [{"count": 1}] * 2


@pytest.mark.parametrize(("answer", "status"), [("deny", 422), ("ask", 200)])
async def test_a_policy_that_the_server_never_learnt_of_still_decides(host, answer, status):
    host = host(on_permission=lambda request: request.arguments == {"count": 1} and answer)
    assert (await host.post(signed(unpoliced=True)), bool(host.ran)) == (status, status == 200)


async def test_a_forged_changed_or_stale_call_runs_nothing(host, monkeypatch):
    host, good, context = host(), signed(), signing.CONTEXT_HEADER
    refused = [
        await host.post({}),
        await host.post(signed(secret=new_secret())),
        await host.post(good, b'{"count":2}'),
        await host.post(good, b"\xff"),
        await host.post(good | {"webhook-signature": "junk"}),
        await host.post(good | {"webhook-timestamp": "nan"}),
        await host.post(good | {context: signed(secret=new_secret())[context]}),
        await host.post(good | {context: signed(b"{}")[context]}),
        await host.post({name: value for name, value in good.items() if name != context}),
    ]
    for shift in (-310, 310):
        with monkeypatch.context() as patch:
            patch.setattr(signing, "time", SimpleNamespace(time=lambda shift=shift: time.time() + shift))
            shifted = signed()
        refused.append(await host.post(shifted))
    assert (set(refused), host.ran) == ({401}, [])


async def test_with_no_secret_it_refuses_everything(host, caplog):
    assert await host(secret=None).post(signed()) == 401
    assert "CONFIQURE_SIGNING_SECRET" in caplog.text


async def test_what_it_was_not_given_is_not_acknowledged(host):
    assert await host().post(signed(tool="other")) == 404
    assert await host().post(signed(event="config.saved")) == 404


@pytest.mark.parametrize(
    ("server", "origin"), [(None, "cq.example"), ("https://inner.example/", "inner.example")]
)
async def test_a_reply_goes_only_to_the_server(host, monkeypatch, server, origin):
    sent = []

    def request(method, url, **_):
        sent.append(url)
        return httpx.Response(200, json={"ok": True})

    monkeypatch.setattr(httpx, "request", request)
    headers = signed(tool="later", reply="call_1.abc") | {"x-confiqure-reply-url": "https://other.example/"}
    assert await host(server=server).post(headers) == 202
    assert sent == [f"https://{origin}/api/default/replies"]


def test_the_hosts_side_does_not_load_the_engine():
    code = "import sys, confiqure as cq; cq.Client(); cq.AsyncClient(); cq.Receiver(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sqlalchemy", "onnxruntime", "numpy", "fastapi", "jsonschema_rs"} & set(loaded.split())
