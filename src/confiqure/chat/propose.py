"""Reading a model's `update_config` call, and asking for one on its own, as `confiqure eval` does."""

from __future__ import annotations

import json
from typing import Any, Literal

from pydantic import BaseModel, Field, JsonValue, ValidationError, field_validator

from confiqure.chat.model import LanguageModel, Prompt
from confiqure.chat.prompt import OPENED, instructions, state_block, update_tool
from confiqure.playbook.values import UNSET, Place, UnknownPath, effective, locate, value_at
from confiqure.reader.reading import Situation
from confiqure.rules.scalars import Invalid
from confiqure.rules.writes import Write, written

Json = dict[str, Any]


class ProposedWrite(BaseModel):
    path: str
    value: JsonValue = None
    op: Literal["set", "add", "remove", "clear"] | None = None


class Update(BaseModel):
    """Every part may be null, which is how many models leave one out."""

    writes: list[ProposedWrite] | None = Field(None, max_length=200)
    reply: str | None = None
    ask: str | None = None
    new_record: bool | None = None
    lookup: str | None = None

    @field_validator("writes", mode="before")
    @classmethod
    def _unquoted(cls, writes: Any) -> Any:
        return json.loads(writes) if isinstance(writes, str) else writes

    def parted(self) -> tuple[list[Write], list[str]]:
        """The writes, and apart from them the paths that were given a bare null. That clears nothing."""
        given = self.writes or []
        nulls = [w.path for w in given if w.value is None and w.op != "clear"]
        writes = [
            Write(w.path, None if w.op == "clear" else _without_nulls(w.value), w.op or "set")
            for w in given
            if w.value is not None or w.op == "clear"
        ]
        return writes, nulls


def _without_nulls(value: Any) -> Any:
    return (
        {k: _without_nulls(v) for k, v in value.items() if v is not None}
        if isinstance(value, dict)
        else value
    )


async def propose(model: Any, text: str, situation: Situation) -> Json:
    """What a model would write for one message, by path. Writes of the wrong type are left out."""
    root = situation.root
    asker = model if isinstance(model, LanguageModel) else LanguageModel(model, timeout=60)
    before = [OPENED, {"role": "assistant", "text": situation.assistant}]
    history = [
        *(before if situation.assistant else []),
        {"role": "user", "text": f"{await state_block(text, situation, {})}\n{text}"},
    ]
    reply = await asker.ask(
        Prompt(instructions(root, root.schema.get("title", "settings")), [update_tool(root)], history)
    )
    values, proposed = situation.values, {}
    for arguments in (arguments for name, arguments in reply.calls if name == "update_config"):
        try:
            writes, _ = Update.model_validate_json(arguments).parted()
        except ValidationError:
            continue
        for write in writes:
            try:
                place = locate(root, write.path, values)
                values = written(Place((), root), values, place.steps, write, lambda *_: "")
            except (Invalid, UnknownPath):
                continue
            value = value_at(effective(root, values), place.steps)
            proposed[place.path] = None if value is UNSET else value
    return proposed
