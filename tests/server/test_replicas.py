"""Real `confiqure serve` processes. The model is a stand-in on loopback."""

import json
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import httpx
import pytest

import confiqure as cq
from confiqure.testing.script import Script, calls, says, updates
from tests.host.processes import Visitor, environment, until
from tests.server.classes import WHO, WORDY, version
from tests.server.running import KEY, SANDBOX, manifest
from tests.standin import StandIn
from tests.support import serving

pytestmark = pytest.mark.timeout(600)

SHOP = version({"tools": ["look_up"]})


def settings(stack, database, model):
    return environment(
        CONFIQURE_DATABASE=database,
        CONFIQURE_SECRET_KEY=KEY,
        CONFIQURE_MODEL="openai-chat:stand-in",
        OPENAI_BASE_URL=f"{stack.enter_context(serving(model.api))}/v1",
        OPENAI_API_KEY="none",
    )


def start(stack, log, env):
    command = [sys.executable, "-m", "confiqure", "serve", "--port", "0", "--allow-private-hosts"]
    with log.open("w") as out:
        process = subprocess.Popen(command, env=env, stdout=out, stderr=out, cwd=log.parent)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return SimpleNamespace(process=process, log=log)


def address(replica):
    assert replica.process.poll() is None, replica.log.read_text()
    found = re.search(r"Serving at (http://[\d.:]+)", replica.log.read_text())
    return found and found[1]


@pytest.fixture
def pair(postgres_url, tmp_path):
    seen = SimpleNamespace(model=StandIn(), events=[], lookups=[])

    @cq.tool("Look the shop up.", skip_permission=True)
    def look_up() -> str:
        seen.lookups.append(1)
        return "Acme"

    with ExitStack() as stack:
        env = settings(stack, postgres_url, seen.model)
        seen.one, seen.two = replicas = [start(stack, tmp_path / f"{n}.log", env) for n in (1, 2)]
        for replica in replicas:
            replica.url = until(lambda replica=replica: address(replica), 200)
        shown = "".join(replica.log.read_text() for replica in replicas)
        ((key, secret),) = re.findall(rf"(cqk_{SANDBOX}_\S+)\s+signing secret\s+(\S+)", shown)  # by one only
        declared = {"tools": [look_up], "hook": lambda event: seen.events.append(event)}
        host = stack.enter_context(serving(cq.Receiver([SHOP], secret=secret, **declared)))
        body = {"manifest": manifest(SHOP, **declared), "hostUrl": host}
        headers = {"authorization": f"Bearer {key}"}
        httpx.post(f"{seen.two.url}/api/{SANDBOX}/versions", json=body, headers=headers).raise_for_status()
        seen.client = stack.enter_context(cq.Client(seen.two.url, key))
        seen.visitor = Visitor(f"{seen.one.url}/api/{SANDBOX}", seen.client.token(end="/shop", **WHO))
        yield seen


def test_a_turn_whose_replica_is_killed_finishes_on_the_other(pair):
    visitor = pair.visitor
    pair.two.process.send_signal(signal.SIGSTOP)  # so that all of the turn so far is the first replica's
    pair.model.steps += [updates({"plan": "premium"}, "") + calls("look_up"), "hang"]
    pair.model.steps += [updates({"name": "Acme"}, "It is Acme.")]
    visitor.post("messages", id="m1", text=WORDY)
    until(lambda: len(pair.model.requests) == 2, 200)
    visitor.post("messages", id="m2", text="finish")
    visitor.next(lambda event: event["type"] == "user" and event["id"] == "m2")
    pair.one.process.kill()
    pair.two.process.send_signal(signal.SIGCONT)

    visitor.url = visitor.url.replace(pair.one.url, pair.two.url)
    visitor.post("messages", id="m2", text="finish")  # as a page does when it is not sure
    visitor.next(lambda event: event["type"] == "turn" and event["id"] == "m2")

    shop = pair.client.get(SHOP, **WHO)
    assert (shop.name, shop.plan, pair.lookups) == ("Acme", "premium", [1])
    assert len(pair.client.history(SHOP, **WHO)) == 2
    streamed = [event for event in visitor.events if event["type"] != "delta"]
    (stored,) = pair.client.export(org="acme")["conversations"]
    assert streamed == [{k: v for k, v in event.items() if k != "at"} for event in stored["events"]]
    kinds = [event["type"] for event in streamed]
    assert (kinds.count("user"), kinds.count("receipt"), kinds.count("complete")) == (2, 2, 1)
    until(lambda: pair.events and pair.events[-1].type == "chat.completed")
    assert [event.type for event in pair.events] == ["chat.started", "config.saved", "chat.completed"]


def test_a_replica_that_is_asked_to_stop_hands_its_turn_over(serve, confiqure_database, tmp_path):
    other, model = serve(model=Script(says("Still here."))), StandIn("hang")
    other.push(version())
    with ExitStack() as stack:
        replica = start(stack, tmp_path / "log", settings(stack, confiqure_database, model))
        url = until(lambda: address(replica), 200)
        visitor = Visitor(f"{url}/api/{SANDBOX}", other.client.token(end="/shop", **WHO))
        with visitor.http.stream("GET", f"{visitor.url}/events") as stream:
            visitor.post("messages", id="m1", text=WORDY)
            until(lambda: model.requests, 200)
            replica.process.terminate()
            with suppress(httpx.RemoteProtocolError):  # it is cut off, and a page then reconnects
                stream.read()
        replica.process.wait(60)

    visitor.url = visitor.url.replace(url, other.url)
    visitor.next(lambda event: event.get("text") == "Still here.")
    logged = [json.loads(line) for line in replica.log.read_text().splitlines() if line.startswith("{")]
    assert logged[-1]["event"] == "stopped"
    assert not [line for line in logged if line["level"] == "error"]
