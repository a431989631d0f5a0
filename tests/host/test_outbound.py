"""Where a workspace's URLs may lead. The resolver and the transport are fakes, so nothing is connected to."""

import httpx
import pytest

import confiqure as cq
from confiqure.declare.manifest import Manifest, ToolSpec
from confiqure.host.outbound import Outbound
from confiqure.host.remote import RemoteHost
from confiqure.host.signing import new_secret

PUBLIC, OTHER = "93.184.216.34", "2606:2800:220:1::1"
EVENT = cq.Event("evt_1", "config.saved", "/site", "u1", None)


def remote(*lookups, host_url="https://host.example/cq/", url=None, hook_url=None, allow=False, refusing=()):
    sent, lookups = [], list(lookups)

    async def resolver(name):
        return lookups.pop(0)

    def answer(request):
        sent.append(request)
        if request.url.host in refusing:
            raise httpx.ConnectError("refused")
        return httpx.Response(200, json="pong")

    tool = ToolSpec(name="ping", description="Ping.", parameters={}, url=url)
    manifest = Manifest(tools=[tool], hook=True, hook_url=hook_url)
    host = RemoteHost(
        manifest, host_url, new_secret(), allow_private=allow, reply_base_url="https://cq.example"
    )
    host.outbound = Outbound(host.outbound.allow_private, resolver, httpx.MockTransport(answer))
    return host, sent


def ping(host):
    return host.call("ping", {}, cq.Context("u1"), None)


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::",
        "::1",
        "fe80::1%1",
        "fd00::1",
        "fec0::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::10.0.0.1",
        "2002:a00:1::1",
    ],
)
async def test_a_name_with_any_private_address_gets_no_tool_call_or_event(address):
    host, sent = remote([PUBLIC, address], [address])
    for work in (ping(host), host.deliver(EVENT)):
        with pytest.raises(cq.HostUnreachable, match="has not allowed"):
            await work
    assert sent == []


async def test_the_operator_can_allow_them():
    host, sent = remote(["10.1.2.3"], allow=True)
    assert (await ping(host), sent[0].url.host) == ("pong", "10.1.2.3")


async def test_the_address_that_was_checked_is_the_one_connected_to():
    host, sent = remote(
        [PUBLIC, OTHER], ["10.0.0.1"], host_url="https://host.example:8443", refusing=[PUBLIC]
    )
    assert await ping(host) == "pong"
    assert [request.url.host for request in sent] == [PUBLIC, OTHER]
    assert (sent[1].headers["host"], sent[1].extensions["sni_hostname"]) == (
        "host.example:8443",
        "host.example",
    )
    with pytest.raises(cq.HostUnreachable, match="has not allowed"):
        await ping(host)


@pytest.mark.parametrize(
    ("own", "tool_at", "hook_at"),
    [
        (None, "host.example/cq/tools/ping", "host.example/cq/events"),
        ("/api/x?v=1", "host.example/api/x?v=1", "host.example/api/x?v=1"),
        ("https://other.example/x", "other.example/x", "other.example/x"),
    ],
)
async def test_a_tool_or_hook_is_at_its_own_url_or_at_the_receiver(own, tool_at, hook_at):
    host, sent = remote([PUBLIC], [PUBLIC], url=own, hook_url=own)
    await ping(host)
    await host.deliver(EVENT)
    assert [request.headers["host"] + request.url.raw_path.decode() for request in sent] == [tool_at, hook_at]
    assert sent[1].headers["webhook-id"] == EVENT.id


@pytest.mark.parametrize(
    ("host_url", "url"), [(None, None), ("", "/x"), ("https://a.example", "ftp://b.example/")]
)
async def test_a_url_that_is_missing_or_not_http_is_named(host_url, url):
    with pytest.raises(cq.HostUnreachable, match="--host-url"):
        await ping(remote(host_url=host_url, url=url)[0])
