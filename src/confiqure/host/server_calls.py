"""A host's requests to the server: what their answers mean, and the way back for a `Callback`."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from confiqure import errors
from confiqure.errors import ConfiqureError, DefinitionError, NotFound, ServerUnreachable, TooMany
from confiqure.host.outbound import ssl_context

Json = dict[str, Any]

TIMEOUT = httpx.Timeout(60, connect=5)
RETRY_WAITS = (0.5, 1, 2, 4, 8, 16, 32)
"""Long enough for a server to restart, since the result of a job may be dear."""
ERRORS = {name: cls for name, cls in vars(errors).items() if hasattr(cls, "from_details")}


def server_url(url: str) -> str:
    url = url.strip().rstrip("/")
    if not url.lower().startswith(("http://", "https://")):
        raise DefinitionError(
            f"{url!r} is not the server's URL. Write it like https://confiqure.example.com."
        )
    return url


@contextmanager
def reaching(url: str) -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        host = httpx.URL(url).netloc.decode()
        raise ServerUnreachable(f"No answer from {host}: {str(error) or type(error).__name__}") from error


def checked(response: httpx.Response) -> httpx.Response:
    """Raises the very error that the engine raised."""
    media_type = response.headers.get("content-type", "").partition(";")[0]
    if response.status_code == 204 or (
        response.is_success and media_type in ("application/json", "text/csv")
    ):
        return response
    problem = response.json() if media_type == "application/problem+json" else {}
    if problem.get("code") in ERRORS:
        raise ERRORS[problem["code"]].from_details(problem["detail"], problem)
    if response.status_code == TooMany.status:
        raise TooMany(problem.get("detail", "Too many requests."))
    said = f"{response.url.netloc.decode()} answered {response.status_code}"
    if response.is_server_error:
        raise ServerUnreachable(f"{said}. {problem.get('detail', '')}".strip())
    raise ConfiqureError(f"{said}, and not as Confiqure does. Check the server's URL.")


def ask_server(method: str, url: str, bearer: str, body: Json | None = None) -> Json:
    """Only what plainly did not arrive is sent again. An event loop is never kept waiting for that."""
    waits = [] if _on_event_loop() else list(RETRY_WAITS)
    headers = {"authorization": f"Bearer {bearer}"}
    while True:
        try:
            with reaching(url):
                sent = httpx.request(
                    method, url, json=body, headers=headers, timeout=TIMEOUT, verify=ssl_context()
                )
            if sent.status_code not in (429, 503) or not waits:
                return dict(checked(sent).json())
        except ServerUnreachable as error:
            if not waits or not isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout):
                raise
        time.sleep(waits.pop(0))


def _on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@dataclass(frozen=True)
class HttpReplies:
    """A token holds no address, so it cannot send a reply elsewhere. It goes in a header, not in logs."""

    api: str
    """The server's URL, up to the workspace."""

    def send(self, token: str, body: Json) -> None:
        ask_server("POST", f"{self.api}/replies", _bearer(token), body)

    def input(self, token: str) -> Json:
        return ask_server("GET", f"{self.api}/replies/input", _bearer(token))


def _bearer(token: str) -> str:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise NotFound("There is no such call.")
    return token
