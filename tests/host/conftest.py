import functools
import uuid
from contextlib import ExitStack

import pytest

import confiqure as cq
from tests.host import journal
from tests.host.processes import Process, Server, Visitor, environment, run, until
from tests.host.shop import Site

HOSTS = {
    "asgi": "uvicorn tests.host.shop:site --port {port}",
    "wsgi": "flask --app tests.host.wsgi run --port {port}",
}


class Rig:
    """The server, the shop and a plain host, each in its own process."""

    def __init__(self, server, kind, stack):
        self.server, self.folder = server, server.folder
        self.host = Process(self.folder, HOSTS[kind])
        self.plain = Process(self.folder, "tests.host.plain_host {port}")
        env = server.workspace(kind, PLAIN_HOST=self.plain.url)
        for process in (self.host, self.plain):
            stack.callback(process.kill)
            process.start(env)
        run(self.folder, env, f"confiqure push tests.host.shop --host-url {self.host.url}/confiqure")
        self.host.wait()
        self.plain.wait()
        self.key, self.api = env["CONFIQURE_API_KEY"], f"{server.url}/api/{kind}-sandbox"
        self.client = stack.enter_context(cq.Client(server.url, self.key))

    def visitor(self, user="u", **values):
        """A new user, who has a site and is in a chat about it."""
        user += uuid.uuid4().hex[:8]
        values = {"url": "a.example.com", "password": "hunter-22"} | values
        record = self.client.update(Site, values, user=user, org=f"{user}-org")
        token = self.client.token(user=user, org=f"{user}-org", end=Site, roles=["admin"])
        visitor = Visitor(self.api, token)
        visitor.user, visitor.key, visitor.who = user, record.key, {"user": user, "org": f"{user}-org"}
        return visitor

    def entries(self, what, user):
        return journal.entries(self.folder, what, user)

    def seen(self, what, user, count=1):
        """Waits until the host has noted this so many times."""
        return until(lambda: len(found := self.entries(what, user)) >= count and found)[-1]

    def logs(self):
        return "".join(process.log.read_text() for process in (self.server, self.host, self.plain))


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"))
    (server.folder / "journal").touch()
    try:
        server.start(environment()).wait()
        yield server
    finally:
        server.kill()


@pytest.fixture(scope="package")
def rigs(server):
    with ExitStack() as stack:
        yield functools.cache(lambda kind: Rig(server, kind, stack))


@pytest.fixture
def rig(rigs, request):
    return rigs(getattr(request, "param", "asgi"))
