"""The example's sources are pushed to a real server, whose chats then call the running Java host."""

import json
import os
import re
import shutil
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

import confiqure as cq
from tests.support import eventually, need

EXAMPLE = Path(__file__).parents[2] / "examples" / "java"
CONFIQURE = Path(sys.executable).with_name("confiqure")
WORKSPACE = "default-sandbox"
WHO = {"user": "u1", "org": "acme"}


@contextmanager
def running(command, log, env):
    """Gives the URL that the program says it listens on."""
    with (
        log.open("w") as out,
        subprocess.Popen(command, stdout=out, stderr=out, env=env, cwd=log.parent) as child,
    ):
        try:
            while not (found := re.search(r"(?:is at|Listening on) (http\S+)\s", log.read_text())):
                with pytest.raises(subprocess.TimeoutExpired):
                    print(child.wait(0.05), log.read_text())
            yield found[1]
        finally:
            child.kill()


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    javac = need(shutil.which("javac"), "a JDK, version 17 or later")
    folder = tmp_path_factory.mktemp("java")
    subprocess.run([javac, "-Xlint:all", "-Werror", "-d", folder, *EXAMPLE.rglob("*.java")], check=True)
    env = {name: value for name, value in os.environ.items() if not name.startswith("CONFIQURE_")}
    server_log, host_log = folder / "server.log", folder / "host.log"
    with running([CONFIQURE, "serve", "--port", "0", "--allow-private-hosts"], server_log, env) as url:
        printed = rf"{WORKSPACE}\s+API key\s+(\S+)\s+signing secret\s+(\S+)"
        key, secret = re.search(printed, server_log.read_text()).groups()
        env |= {"CONFIQURE_URL": url, "CONFIQURE_API_KEY": key, "CONFIQURE_SIGNING_SECRET": secret}
        with running([Path(javac).with_name("java"), "-cp", folder, "shop.Host", "0"], host_log, env) as host:
            subprocess.run([CONFIQURE, "push", EXAMPLE, "--host-url", host], env=env, cwd=folder, check=True)
            with cq.Client(url, key) as client:
                yield SimpleNamespace(url=url, host=host, client=client, log=host_log, server_log=server_log)


class Chat:
    """A conversation over the HTTP API, as the widget has it."""

    def __init__(self, http, stream, path):
        self.http, self.path = http, path
        self.events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))

    def post(self, route, **body):
        self.http.post(f"{self.path}/{route}", json={"id": uuid.uuid4().hex, **body}).raise_for_status()

    def until(self, type, **wanted):
        found = (event.get("card", event) for event in self.events if event["type"] == type)
        return next(event for event in found if wanted.items() <= event.items())

    def answer(self, value, **wanted):
        card = self.until("card", **wanted)
        self.http.post(f"{self.path}/cards/{card['id']}", json={"value": value}).raise_for_status()

    def reply(self, path, text):
        self.until("card", path=path)
        self.post("messages", text=text)


@contextmanager
def chatting(shop, end):
    token = shop.client.token(**WHO, end=end, roles=["owner"])
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"{shop.url}/api/{WORKSPACE}", headers=headers, timeout=60) as http:
        path = f"conversations/{http.post('conversations').json()['id']}"
        with http.stream("GET", f"{path}/events") as stream:
            yield Chat(http, stream, path)


def test_a_chat_completes_with_sync_tools(shop):
    with chatting(shop, "/notifications") as chat:
        chat.reply("email", "alerts@example.com")
        chat.reply("digest", "weekly")
        chat.reply("sms", "no")
        key = chat.until("receipt", status="saved")["key"]
        choices = chat.http.get(
            f"{chat.path}/choices", params={"path": "team_channel", "query": "ware"}
        ).json()
        assert choices == {"choices": [{"value": "C101", "label": "#warehouse"}]}
        chat.post("actions", action="edit", path="team_channel", value="C101")
        chat.post("messages", text="send test alert")
        chat.answer(True, kind="permission")
        assert f"would follow record {key}" in chat.until("tool", status="done")["text"]
        chat.post("messages", text="finish")
        assert chat.until("complete")["confiqureKeys"] == [key]
    saved = shop.client.get("/notifications", **WHO)
    assert (saved["digest"], saved["sms"], saved["team_channel"]) == ("weekly", False, "C101")


async def test_a_chat_completes_with_an_async_tool_and_the_hook_hears_of_it(shop):
    password = 'pä"ss\\word-1'
    with chatting(shop, "/suppliers") as chat:
        chat.reply("name", "Acme Tools")
        chat.reply("orders_email", "po@example.com")
        chat.post("actions", action="ask", path="terms")
        chat.answer(
            True, kind="consent", text="I am allowed to give this shop access to my account on this site."
        )
        chat.reply("site_url", "https://example.com/trade")
        chat.answer(password, kind="secret")
        chat.post("actions", action="run_tool", name="rate_site")
        chat.answer(True, kind="permission")
        chat.until("tool", status="done")
        chat.post("actions", action="finish")
        chat.until("complete")
    (supplier,) = shop.client.list("/suppliers", **WHO)
    assert (supplier.value["password"], supplier.value["rating"]["stars"] in (3, 4, 5)) == (password, True)
    await eventually(lambda: re.search(f'"chat.completed".*{supplier.key}', shop.log.read_text()))
    assert "word-1" not in shop.log.read_text() + shop.server_log.read_text()


def test_the_host_takes_only_signed_calls(shop):
    assert httpx.post(f"{shop.host}/shop/channels", json={"query": ""}).status_code == 401
