from contextlib import AsyncExitStack, ExitStack

import pytest

import confiqure as cq
from tests.server.running import KEY, Replica


@pytest.fixture
async def deploy(confiqure_database, monkeypatch):
    """Stops the mounted app, and starts one with another version of the class on the same database."""
    monkeypatch.delenv("CONFIQURE_MODEL", raising=False)
    async with AsyncExitStack() as running:

        async def start(config, tools=()):
            await running.aclose()
            app = cq.App([config], tools, database=confiqure_database, secret_key=KEY)
            return await running.enter_async_context(app)

        yield start


@pytest.fixture
def serve(confiqure_database):
    """Starts one more replica on the test's database."""
    with ExitStack() as running:
        first = []

        def start(**settings):
            first.append(Replica(running, confiqure_database, first[0].made if first else None, **settings))
            return first[-1]

        yield start
