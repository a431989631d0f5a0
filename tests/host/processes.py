"""Servers in processes of their own, and a user who chats with one over HTTP."""

import json
import os
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import httpx

from confiqure.host.outbound import ssl_context
from confiqure.server import workspaces
from confiqure.store.store import Store

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.02)
    return result


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CONFIQURE_")}
    return inherited | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "1"} | settings


class Process:
    """`python -m COMMAND`, where `{port}` stands for a free port. Its output goes to `log`."""

    def __init__(self, folder, command):
        self.port, self.folder, self._process = free_port(), folder, None
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / f"{self.port}.log"
        self.command = [sys.executable, "-m", *command.format(port=self.port).split()]

    def start(self, env=None):
        self.env = env or self.env
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.env, stdout=log, stderr=log
            )
        return self

    def wait(self):
        def listening():
            assert self._process.poll() is None, self.log.read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        until(listening, 120)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()


def run(folder, env, command):
    done = subprocess.run(
        [sys.executable, "-m", *command.split()], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


class Server(Process):
    def __init__(self, folder):
        self.database = f"sqlite:///{folder}/server.db"
        super().__init__(
            folder, f"confiqure serve --port {{port}} --database {self.database} --allow-private-hosts"
        )

    def workspace(self, name, **more):
        """Makes one, and gives the environment of its sandbox's host."""
        store = Store(self.database)
        vault = store.open()
        _, sandbox = store.database.write_now(lambda tx: workspaces.create(tx, vault, name))
        store.database.engine.dispose()
        return environment(
            CONFIQURE_URL=self.url,
            CONFIQURE_API_KEY=sandbox.api_key,
            CONFIQURE_SIGNING_SECRET=sandbox.signing_secret,
            **more,
        )


class Visitor:
    def __init__(self, api, token):
        self.http = httpx.Client(
            headers={"authorization": f"Bearer {token}"}, timeout=60, verify=ssl_context()
        )
        opened = self.http.post(f"{api}/conversations").raise_for_status().json()
        self.url, self.events, self._seen = f"{api}/conversations/{opened['id']}", [], 0

    def post(self, path, /, **body):
        return self.http.post(f"{self.url}/{path}", json=body).raise_for_status().json()

    def act(self, action, **more):
        return self.post("actions", id=uuid.uuid4().hex, action=action, **more)

    def next(self, wanted):
        """The next event that `wanted` is true of."""
        deadline, resume = time.monotonic() + 60, {"last-event-id": str(self._seen)}
        with self.http.stream("GET", f"{self.url}/events", headers=resume) as stream:
            for line in stream.iter_lines():
                assert time.monotonic() < deadline, self.events
                if line.startswith("id: "):
                    self._seen = int(line[4:])
                elif line.startswith("data: "):
                    self.events.append(json.loads(line[6:]))
                    if wanted(self.events[-1]):
                        return self.events[-1]

    def card(self, kind):
        return self.next(lambda event: event["type"] == "card" and event["card"]["kind"] == kind)["card"]

    def outcome(self):
        event = self.next(lambda event: event["type"] == "tool" and event["status"] != "running")
        return event["status"], event["text"]

    def start(self, tool):
        """If the record's values are offered as its arguments, it takes them."""
        cause = self.act("run_tool", name=tool)["id"]
        first = self.next(lambda event: event.get("cause") == cause and event["type"] in ("tool", "card"))
        if card := first.get("card"):
            self.post(f"cards/{card['id']}", value=card["options"][0]["value"])

    def run(self, tool):
        self.start(tool)
        return self.outcome()
