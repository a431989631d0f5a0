import json
import logging

import pytest
import sqlalchemy as sa
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import confiqure as cq
from confiqure.server import engine, middleware, workspaces
from confiqure.server.settings import open_store
from confiqure.server.telemetry import JsonLines, Telemetry
from confiqure.store.vault import Vault
from confiqure.testing.script import Script, updates
from tests.server.classes import WHO, WORDY, version
from tests.server.running import SANDBOX
from tests.support import both_databases

V1 = version()


def say(visitor, text):
    sent = f"m{len(visitor.events)}"
    visitor.post("messages", id=sent, text=text)
    visitor.next(lambda event: event["type"] == "turn" and event["id"] == sent)


def test_a_short_secret_key_is_refused(confiqure_database):
    with pytest.raises(cq.DefinitionError, match="at least 32"):
        open_store(confiqure_database, "short")


def test_signing_secrets_are_encrypted_and_survive_a_new_key(serve):
    server, new = serve(), Vault("another key that is long enough for this")
    secret, file = server.sandbox.signing_secret, server.store.database.file
    stored = b"".join(path.read_bytes() for path in file.parent.glob(file.name + "*"))
    assert secret.encode() not in stored
    assert server.sandbox.api_key.encode() not in stored
    server.write(lambda tx: server.store.vault.rotate(tx, new))
    assert server.write(lambda tx: workspaces.signing_secret(tx, new, SANDBOX)) == secret


async def test_a_mounted_apps_database_can_be_served(deploy, serve):
    app = await deploy(V1)
    await app.update(V1, {"name": "Acme", "password": "open sesame"}, **WHO)
    await app.__aexit__()
    server = serve()
    with cq.Client(server.url, server.production.api_key) as client:
        assert client.get(V1, **WHO).password.get_secret_value() == "open sesame"


def test_a_rate_limit_answers_429_to_its_user_alone(serve, monkeypatch):
    monkeypatch.setattr(middleware, "WINDOW_SECONDS", 3600)
    server = serve(user_rate=3, address_rate=5)
    server.push(V1)
    eager, other = server.visitor(), server.visitor(user="u2")
    answers = [eager.http.get(f"{eager.url}/view", headers={"origin": "http://localhost"}) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 0 < int(answers[-1].headers["retry-after"]) <= 3600
    assert answers[-1].headers["access-control-allow-origin"] == "*"
    assert other.http.get(f"{other.url}/view").status_code == 200
    assert [server.ask("status", key="wrong").status_code for _ in range(3)] == [401, 401, 429]
    assert server.http.get("/healthz").status_code == 200


@both_databases
def test_past_its_model_budget_a_tenant_goes_on_without_the_model(serve, monkeypatch):
    model = Script(*(updates({"name": name}) for name in ("One", "Two", "Three")))
    one, two = serve(model=model, tenant_budget=1), serve(model=model, tenant_budget=1)
    one.push(V1)
    say(one.visitor(), WORDY)
    colleague = two.visitor(user="u2")
    say(colleague, WORDY)
    assert len(model.requests) == 1
    assert not colleague.act("edit", path="name", value="By hand")["rejections"]

    say(two.visitor(org="other"), WORDY)
    assert len(model.requests) == 2
    tomorrow = engine._today() + 1
    monkeypatch.setattr(engine, "_today", lambda: tomorrow)
    say(colleague, WORDY)
    assert one.client.get(V1, **WHO).name == "Three"
    model.assert_done()


def test_a_workspace_has_a_budget_of_its_own(serve):
    model = Script(updates({"name": "One"}))
    server = serve(model=model)
    server.write(lambda tx: workspaces.configure(tx, SANDBOX, workspace_budget=1))
    server.push(V1)
    for org in ("acme", "other"):
        say(server.visitor(org=org), WORDY)
    model.assert_done()
    assert server.ask("status").json()["modelTokensToday"] > 0


def test_logs_metrics_and_spans_hold_no_content(serve, caplog):
    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    model = Script(updates({"name": "Zanzibar"}), RuntimeError("Zanzibar failed"))
    server = serve(model=model, telemetry=Telemetry(provider))
    caplog.set_level(logging.INFO, "confiqure")
    server.push(V1)
    visitor, token = server.visitor(user="zanzibar"), server.client.token(end="/shop", **WHO)
    for _ in range(2):
        say(visitor, f"Zanzibar: {WORDY}")
    server.http.get(f"/{SANDBOX}/shop", params={"t": token}).raise_for_status()
    server.http.post(f"/api/{SANDBOX}/replies/zanzibar", json={"result": "zanzibar"})
    server.http.get("/zanzibar/zanzibar/zanzibar")

    metrics = server.http.get("/metrics").text
    lines = [json.loads(JsonLines().format(r)) for r in caplog.records if r.name == "confiqure"]
    everything = metrics + str(lines) + "".join(span.to_json() for span in spans.get_finished_spans())
    assert "zanzibar" not in everything.lower()
    assert token not in everything
    assert 'confiqure_work_seconds_count{kind="model",outcome="failed"} 1.0' in metrics
    posted = "POST /api/{ws}/conversations/{id}/messages"
    assert {posted, "turn", "model"} <= {span.name for span in spans.get_finished_spans()}
    assert {"request", "model_failed"} <= {line["event"] for line in lines}


def test_metrics_are_for_loopback_or_the_token(serve):
    plain, guarded = serve(), serve(metrics_token="let me see")
    assert plain.http.get("/metrics", headers={"forwarded": "proto=https"}).status_code == 401
    assert guarded.http.get("/metrics").status_code == 401
    assert guarded.http.get("/metrics", headers={"authorization": "Bearer let me see"}).status_code == 200


def test_a_replica_without_its_database_is_alive_but_not_ready(serve, monkeypatch):
    def refuse():
        raise sa.exc.OperationalError("", None, Exception("It is down."))

    server = serve()
    with monkeypatch.context() as patch:
        patch.setattr(server.store.database.engine, "connect", refuse)
        assert [server.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    assert server.http.get("/readyz").status_code == 200
