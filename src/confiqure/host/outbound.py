"""One POST to an address that a workspace chose: guarded, never redirected, with a bounded answer."""

from __future__ import annotations

import asyncio
import functools
import ipaddress
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import httpx

from confiqure.errors import HostUnreachable
from confiqure.host.port import OutcomeUnknown

CONNECT_SECONDS = 5
NAT64 = ipaddress.ip_network("64:ff9b::/96")

ssl_context = functools.cache(httpx.create_ssl_context)
"""Made once, since loading the certificates is slow."""


@dataclass(frozen=True, repr=False)
class Answer:
    status: int
    media_type: str
    body: bytes


async def resolve(name: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(info[4][0]) for info in found))


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


@dataclass(frozen=True)
class Outbound:
    allow_private: bool
    resolver: Callable[[str], Awaitable[list[str]]] = resolve
    transport: httpx.AsyncBaseTransport | None = None

    async def post(self, url: httpx.URL, headers: dict[str, str], body: bytes, limit: int) -> Answer:
        """Raises `OutcomeUnknown` if it was sent and the answer lost. The caller sets the deadline."""
        named = {"host": url.netloc.decode(), "accept-encoding": "identity", **headers}
        # Each call has a connection of its own: a kept one that the host has just closed would look like
        # a lost answer. Proxies are not used, since they would look the name up again.
        async with httpx.AsyncClient(
            transport=self.transport,
            verify=ssl_context(),
            trust_env=False,
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        ) as client:
            why = "no address"
            for address in await self._addresses(url):
                try:
                    async with client.stream(
                        "POST",
                        url.copy_with(host=address),
                        headers=named,
                        content=body,
                        extensions={"sni_hostname": url.raw_host.decode()},
                    ) as response:
                        return await _read(response, limit)
                except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                    why = str(error) or "it timed out"
                except httpx.HTTPError as error:
                    lost = f"{url.host} gave no whole answer ({type(error).__name__})."
                    break
            else:
                raise HostUnreachable(f"Could not connect to {url.netloc.decode()}: {why}.")
        raise OutcomeUnknown(lost)  # out here, so that it is not chained to an error that quotes the answer

    async def _addresses(self, url: httpx.URL) -> list[str]:
        """Looked up once. These very addresses are checked, and then connected to."""
        try:
            addresses = await self.resolver(url.raw_host.decode())
        except (OSError, UnicodeError):
            raise HostUnreachable(f"The name {url.host} was not found.") from None
        if not self.allow_private and not all(map(is_public, addresses)):
            raise HostUnreachable(
                f"{url.host} is a private, loopback or link-local address, "
                "which the server's operator has not allowed."
            )
        return addresses


async def _read(response: httpx.Response, limit: int) -> Answer:
    if response.headers.get("content-encoding", "identity") != "identity":
        raise HostUnreachable("The host compressed its answer, though it was asked not to.")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > limit:
            raise HostUnreachable(f"The host's answer is over {limit:,} bytes.")
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    return Answer(response.status_code, media_type, bytes(body))
