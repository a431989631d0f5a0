"""A mounted app's host: its own code in process, and the tools that have a URL over HTTP."""

from __future__ import annotations

from typing import Any

import httpx

from confiqure.declare.context import Context
from confiqure.declare.declarations import Declarations
from confiqure.errors import DefinitionError
from confiqure.host.callback import Callback
from confiqure.host.local import LocalHost
from confiqure.host.remote import RemoteHost


class SplitHost(LocalHost):
    def __init__(self, declarations: Declarations, secret: str | None, public_url: str | None) -> None:
        super().__init__(declarations)
        self.remote: RemoteHost | None = None
        self._elsewhere: set[str] = set()
        for name, signature in declarations.tools.items():
            spec = signature.spec
            whole = bool(spec.url and httpx.URL(spec.url).host)
            if spec.url and spec.server_side and (whole or signature.is_route or not signature.tool.handler):
                self._elsewhere.add(name)
                if not secret:
                    raise DefinitionError(f"Tool {name} has a URL. Pass the app a signing_secret= for it.")
                if not public_url and (spec.replies_later or spec.takes_context or not whole):
                    raise DefinitionError(f"Tool {name} needs the app's own address. Pass it as public_url=.")
        if secret:
            # Private addresses are allowed: these URLs are the host's own code, not a tenant's input.
            self.remote = RemoteHost(
                declarations.manifest, public_url, secret, allow_private=True, reply_base_url=public_url or ""
            )

    async def call(
        self, name: str, arguments: dict[str, Any], context: Context, reply: Callback[Any] | None
    ) -> Any:
        call = self.remote.call if self.remote and name in self._elsewhere else super().call
        return await call(name, arguments, context, reply)

    def claims(self, signed: str) -> dict[str, Any]:
        return self.remote.claims(signed) if self.remote else super().claims(signed)
