"""A tool's signature: its schemas, and how JSON arguments become a call."""

from __future__ import annotations

import inspect
import json
import typing
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, create_model

from confiqure.declare.manifest import ToolSpec
from confiqure.declare.schema import inline_refs, schema_of
from confiqure.declare.tools import Tool
from confiqure.errors import DefinitionError

Json = dict[str, Any]


def filled_by_framework(hint: Any, notes: list[Any]) -> bool:
    """Whether FastAPI gives a route this, as with `Depends` or `Request`. Told without importing it."""
    bases = hint.__mro__ if isinstance(hint, type) else ()
    return any(base.__module__.startswith(("starlette.", "fastapi.")) for base in bases) or any(
        type(note).__module__ == "fastapi.params" and type(note).__name__ != "Body" for note in notes
    )


class Signature:
    def __init__(self, tool: Tool) -> None:
        self.tool, self.label = tool, f"Tool {tool.name}"
        self.injected: dict[str, str] = {}
        """Parameters that the engine fills, to "context" or "callback"."""
        self.plain: dict[str, tuple[Any, inspect.Parameter]] = {}
        self.returns: Any = Any
        self.is_route = False
        """Whether it has parameters that only a web framework can fill."""
        if tool.handler is not None:
            self._read(tool.handler)
        elif tool.options.get("server_side", True) and not tool.options.get("url"):
            raise DefinitionError(f"{self.label} has no handler. Pass one, or set server_side=False.")
        if self.is_route and not tool.options.get("url"):
            raise DefinitionError(
                f"{self.label} takes FastAPI's parameters, so it is called at its route. Leave it out of "
                "tools=[...], and give `confiqure push` the module that has the FastAPI app; or set url=."
            )
        self.whole = self._whole_parameter()
        self.input = None if tool.parameters is not None else self._input_type()
        self.spec = self._spec()
        self._adapter = self.input and TypeAdapter(self.input)
        self._result = TypeAdapter(self.returns)
        if self.spec.replies_later != ("callback" in self.injected.values()) and self.spec.server_side:
            if not self.spec.replies_later:
                raise DefinitionError(f"{self.label} takes a cq.Callback. Set async_reply=True.")
            if not self.spec.url:
                raise DefinitionError(f"{self.label} replies later, so it needs a cq.Callback parameter.")

    def _read(self, handler: Callable[..., Any]) -> None:
        try:
            signature = inspect.signature(handler, eval_str=True)
        except NameError as error:
            raise DefinitionError(f"{self.label}: {error}. Define its types at module level.") from None
        returned = signature.return_annotation
        if returned not in (signature.empty, None) and not filled_by_framework(returned, []):
            self.returns = returned
        for name, parameter in signature.parameters.items():
            hint = Any if parameter.annotation is parameter.empty else parameter.annotation
            bare, *notes = typing.get_args(hint) if typing.get_origin(hint) is Annotated else (hint,)
            role = getattr(typing.get_origin(bare) or bare, "injected_as", None)
            framework = filled_by_framework(bare, [*notes, parameter.default])
            self.is_route |= framework
            if role:
                self.injected[name] = role
                if role == "callback":
                    self.returns = next(iter(typing.get_args(bare)), Any)
            elif not framework and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
                self.plain[name] = (hint, parameter)

    def _whole_parameter(self) -> str | None:
        """The one parameter that takes all the arguments, if the tool is written that way."""
        if len(self.plain) != 1:
            return None
        ((name, (hint, _)),) = self.plain.items()
        if self.tool.parameters is not None:
            return None if name in self.tool.parameters.get("properties", {}) else name
        is_model = isinstance(hint, type) and (issubclass(hint, BaseModel) or is_dataclass(hint))
        return name if is_model else None

    def _input_type(self) -> Any:
        if self.whole:
            return self.plain[self.whole][0]
        fields: Json = {}
        for number, (name, (hint, parameter)) in enumerate(self.plain.items()):
            notes = [Field(description=n) for n in getattr(hint, "__metadata__", ()) if isinstance(n, str)]
            default = ... if parameter.default is parameter.empty else parameter.default
            # Aliased, so that a parameter may be called `schema`, `json` or `model_name`.
            fields[f"p{number}"] = (Annotated[hint, *notes, Field(alias=name)], default)
        return create_model(self.tool.name, **fields)

    def _spec(self) -> ToolSpec:
        if self.tool.parameters is not None:
            parameters = inline_refs({"type": "object", **self.tool.parameters}, self.label)
        else:
            parameters = schema_of(self.input, self.label, by_alias=True)
            if not self.whole:
                for schema in parameters["properties"].values():
                    schema.get("x-cq", {}).pop("names", None)
        returns = schema_of(self.returns, f"The result of {self.tool.name}", by_alias=True)
        tool = self.tool
        named = {"name": tool.name, "description": tool.description, **tool.options}
        named["takes_context"] = "context" in self.injected.values()
        return ToolSpec.of(self.label, parameters=parameters, returns=returns or None, **named)

    def keywords(self, arguments: Json, **injected: Any) -> Json:
        """The handler's keyword arguments. Raises `pydantic.ValidationError`."""
        extra = {name: injected[role] for name, role in self.injected.items()}
        value = self._adapter.validate_json(json.dumps(arguments)) if self._adapter else arguments
        if self.whole:
            return {self.whole: value, **extra}
        if self._adapter:
            value = {name: getattr(value, f"p{number}") for number, name in enumerate(self.plain)}
        return {**value, **extra}

    def result(self, value: Any) -> Any:
        """The handler's result, checked against its annotation. Raises `pydantic.ValidationError`."""
        return self._result.validate_python(value, by_name=True)
