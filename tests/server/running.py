"""A replica in a thread of the test's own process."""

import httpx

import confiqure as cq
from confiqure.declare.declarations import Declarations
from confiqure.server import workspaces
from confiqure.server.app import create_server
from confiqure.server.settings import Settings, open_store
from tests.host.processes import Visitor, free_port
from tests.server.classes import WHO
from tests.support import serving

KEY = "a key that is long enough, for tests only"
SANDBOX = "default-sandbox"


def manifest(*configs, **more):
    return Declarations(configs, **more).manifest.model_dump(mode="json")


class Replica:
    def __init__(self, stack, database, made=None, telemetry=None, **settings):
        port, self.store = free_port(), open_store(database, KEY)
        self.made = made or self.write(lambda tx: workspaces.create_first(tx, self.store.vault))
        self.production, self.sandbox = self.made
        self.app = create_server(self.store, Settings(f"http://127.0.0.1:{port}", **settings), telemetry)
        self.url = stack.enter_context(serving(self.app, port))
        self.client = stack.enter_context(cq.Client(self.url, self.sandbox.api_key))
        self.http = stack.enter_context(httpx.Client(base_url=self.url, timeout=60))

    def write(self, work):
        return self.store.database.write_now(work)

    def ask(self, route, body=None, workspace=SANDBOX, key=None):
        headers = {"authorization": f"Bearer {key or self.production.api_key}"}
        method = "GET" if body is None else "POST"
        return self.http.request(method, f"/api/{workspace}/{route}", json=body, headers=headers)

    def push(self, *configs, tools=(), hook=None, **more):
        response = self.ask("versions", {"manifest": manifest(*configs, tools=tools, hook=hook), **more})
        assert response.status_code == 200, response.text
        return response.json()

    def visitor(self, **who):
        return Visitor(f"{self.url}/api/{SANDBOX}", self.client.token(end="/shop", **WHO | who))
