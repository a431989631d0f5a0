"""Helpers that tests of several areas share."""

import asyncio
import os
import socket
import threading
import time
from contextlib import contextmanager

import pytest
import uvicorn

both_databases = pytest.mark.parametrize("confiqure_database", ["sqlite", "postgresql"], indirect=True)


def need(found, what):
    """Skip where a program is missing, but never in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"This test needs {what}.")
    return found


@contextmanager
def serving(app, port=0):
    """Run an ASGI app on loopback in a thread. Gives its base URL."""
    with socket.create_server(("127.0.0.1", port)) as listening:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        while not server.started:
            assert thread.is_alive(), "The server did not start."
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(20)


async def eventually(condition, seconds=30):
    """Wait until a function, sync or async, gives something true."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := (await result if asyncio.iscoroutine(result) else result):
                return result
            await asyncio.sleep(0.02)


def card_of(turn, kind):
    found = [card for card in turn.cards if card.kind == kind]
    assert found, f"No {kind} card in: {turn.text}"
    return found[-1]


async def press(chat, turn, label):
    """Tap the button with this label on the turn's last card."""
    card = turn.cards[-1]
    values = [option["value"] for option in card.options if option["label"] == label]
    assert values, f"No {label!r} among {[option['label'] for option in card.options]}"
    return await chat.answer(card.id, values[0])
