"""Put `pytest_plugins = ["confiqure.testing.fixtures"]` in conftest.py. It needs pytest-asyncio."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import pytest
import pytest_asyncio

from confiqure.app import App


@pytest.fixture
def confiqure_database(tmp_path: Path) -> str:
    """Override it to test on another database."""
    return f"sqlite:///{tmp_path / 'confiqure.db'}"


@pytest_asyncio.fixture
async def make_app(
    confiqure_database: str, monkeypatch: pytest.MonkeyPatch
) -> AsyncIterator[Callable[..., Awaitable[App]]]:
    """`await make_app(configs=[...])` gives a started app on the test's own database, with no real model."""
    monkeypatch.delenv("CONFIQURE_MODEL", raising=False)
    async with AsyncExitStack() as stack:

        async def make(*args: Any, **options: Any) -> App:
            if hasattr(script := options.get("model"), "assert_done"):
                stack.callback(script.assert_done)  # type: ignore[union-attr]
            defaults: dict[str, Any] = {
                "database": confiqure_database,
                "secret_key": "a key that is for tests only",
            }
            return await stack.enter_async_context(App(*args, **defaults | options))

        yield make
