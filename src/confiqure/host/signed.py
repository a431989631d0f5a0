"""`Signed`: the FastAPI dependencies for an ordinary route that carries `@cq.tool`."""

# No `from __future__ import annotations`: FastAPI cannot resolve those on a callable object.

import asyncio
import functools
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import replace
from typing import Any

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError, ResponseValidationError
from starlette.exceptions import HTTPException as AnyHTTPException

from confiqure.declare.context import Context
from confiqure.declare.declarations import Declarations
from confiqure.declare.manifest import ToolSpec
from confiqure.declare.routes import route_signature
from confiqure.errors import DefinitionError, ToolError, Unauthorized
from confiqure.host.callback import Callback
from confiqure.host.inbound import Inbound, drop_undeclared_key, log, log_tool_failure
from confiqure.host.typed import without_secrets

Json = dict[str, Any]


class Signed:
    """`Depends(signed)` admits only the server's calls to that very tool.

    `Depends(signed.context)` and `Depends(signed.callback)` then give its `Context` and `Callback`.
    """

    checks_signature = True

    def __init__(
        self, secret: str | None = None, *, server: str | None = None, configs: Iterable[type] = ()
    ) -> None:
        """`configs` are the classes that `context.record` is made of. The rest is as for `Receiver`."""
        self._inbound, self._classes = Inbound(secret, server), Declarations(configs).classes

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        spec = _spec_of(request.scope["endpoint"])
        try:
            claims = self._inbound.verify(dict(request.headers), await request.body())
            if claims.get("tool") != spec.name or ("reply" in claims) != spec.replies_later:
                raise Unauthorized("It was signed for another tool.")
        except (Unauthorized, DefinitionError) as error:
            log.warning("A call to %s was refused. %s", spec.name, error, extra={"event": "message_refused"})
            raise HTTPException(401, str(error)) from None
        request.state.confiqure_claims = claims
        arguments = await request.json()  # the very dict that FastAPI goes on to validate
        drop_undeclared_key(arguments, spec.parameters)
        # Left to FastAPI, an error would reach the log or the answer with the secrets in it.
        try:
            yield
        except AnyHTTPException:
            raise
        except ToolError as error:
            raise HTTPException(422, str(error).strip() or "It failed.") from None
        except RequestValidationError as error:
            raise HTTPException(422, f"Its arguments were refused: {_faults(error)}") from None
        except ResponseValidationError as error:
            log.error("The result of %s does not fit its type: %s", spec.name, _faults(error))
            raise HTTPException(500, "The tool failed.") from None
        except Exception as error:
            log_tool_failure(claims, spec.parameters, arguments, error)
            raise HTTPException(500, "The tool failed.") from None

    async def context(self, request: Request) -> Context:
        context = await asyncio.to_thread(self._inbound.context, _claims(request))
        if not context.key or context.end not in self._classes:
            return context
        return replace(context, record=without_secrets(self._classes[context.end], context.values))

    async def callback(self, request: Request) -> Callback[Any] | None:
        return self._inbound.callback(_claims(request))


@functools.cache
def _spec_of(endpoint: Callable[..., Any]) -> ToolSpec:
    return route_signature(endpoint, "/").spec


def _claims(request: Request) -> Json:
    if not hasattr(request.state, "confiqure_claims"):
        raise DefinitionError("Give this route dependencies=[Depends(signed)], which checks the signature.")
    return dict(request.state.confiqure_claims)


def _faults(error: RequestValidationError | ResponseValidationError) -> str:
    faults = [(".".join(map(str, fault["loc"][1:])), fault["msg"]) for fault in error.errors()]
    return "; ".join(f"{path}: {reason}".removeprefix(": ") for path, reason in faults)
