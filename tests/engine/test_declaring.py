import enum
import json
import subprocess
import sys
from dataclasses import dataclass
from typing import Annotated, Literal

import pydantic
import pytest
from pydantic import BaseModel, Field, SecretStr, create_model
from pydantic_extra_types.country import CountryAlpha2
from pydantic_extra_types.currency_code import Currency
from pydantic_extra_types.phone_numbers import PhoneNumber
from pydantic_extra_types.timezone_name import TimeZoneName

import confiqure as cq
from confiqure.declare.declarations import Declarations
from confiqure.playbook.catalog import Catalog


def compiled(*classes, tools=()):
    return Catalog(Declarations(classes, tools).manifest)


def fields(cls):
    (playbook,) = compiled(cls).playbooks.values()
    return {field.path: field for field in playbook.fields}


def thing(options=None, **declared):
    return cq.config(**options or {})(create_model("Thing", **declared))


def gated(requires):
    return (Annotated[int | None, cq.Gate(requires)], None)


PLAN = (Literal["basic", "pro"], "basic")
CONSENT = cq.Consent("c", "I agree.")


class Inner(BaseModel):
    size: int = 1
    """How big."""


class Agreed(BaseModel):
    yes: Annotated[bool, CONSENT] = False


class Node(BaseModel):
    children: list["Node"] = []


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"seats": (int, 1), "x": gated("seat > 1")}, r"Thing\.x.*Did you mean 'seats'"),
        ({"plan": PLAN, "x": gated("plan == 'Pro'")}, "never 'Pro'.*'basic', 'pro'"),
        ({"plan": PLAN, "x": gated("plan in {'pro', 'gold'}")}, "never 'gold'"),
        ({"plan": PLAN, "x": gated("plan = 'pro'")}, "column 6"),
        ({"x": gated("x != null")}, "can never open.*cycle"),
        ({"x": gated("y > 1"), "y": gated("x > 1")}, "can never open.*cycle"),
        ({"on": (bool, False), "x": gated("on && !on")}, "can never open"),
        ({"n": (int, Field(1, le=5)), "x": gated("n > 5")}, "can never open"),
        ({"n": (int, 1), "x": gated("n > 3 && n < 4")}, "can never open"),
        ({"key": (SecretStr | None, None), "x": gated("key == 'a'")}, "null only"),
        ({"x": (Annotated[bool, CONSENT], True)}, "cannot default to true"),
        ({"x": (Agreed, Agreed(yes=True))}, "cannot default to true"),
        ({"x": (Annotated[str, CONSENT], "")}, "goes on a bool"),
        ({"x": (list[Agreed], [])}, "cannot be in a list"),
        ({"x": (list[SecretStr], [])}, "one text field"),
        ({"x": (pydantic.Secret[int] | None, None)}, "Use SecretStr"),
        ({"x": (tuple[int, Annotated[int, cq.SystemOnly()]], (1, 2))}, "cannot be enforced"),
        ({"x": (Annotated[int, cq.SystemOnly()] | str, 1)}, "cannot be enforced"),
        ({"x": (SecretStr | int, 1)}, "cannot be enforced"),
        ({"x": (dict[Annotated[str, cq.SystemOnly()], int], {})}, "cannot be enforced"),
        ({"x": (Annotated[int, cq.SystemOnly], 1)}, "call the marker"),
        ({"x": (int, cq.SystemOnly())}, r"goes in Annotated"),
        ({"x": (Annotated[str, cq.Identity()], "")}, "multi"),
        ({"x": (Node, Node())}, "Node is recursive"),
        ({"x": (Annotated[str, cq.Choices("nope")], "")}, "not declared"),
    ],
)
def test_a_wrong_declaration_is_refused_with_its_remedy(declared, message):
    with pytest.raises(cq.DefinitionError, match=message):
        cq.App(configs=[thing(**declared)])


def test_gates_that_can_open_are_taken():
    cls = thing(
        rate=(float, 0),
        a=(Annotated[bool, cq.Gate("!b")], False),
        b=(Annotated[bool, cq.Gate("!a")], False),
        ready=(Annotated[bool, cq.SystemOnly()], False),
        x=gated("rate > 3 && rate < 4 && ready"),
    )
    assert fields(cls)["x"].gates[0].message == (
        "This is available only when rate is over 3 and rate is under 4 and ready is on."
    )


def test_two_classes_on_one_end():
    with pytest.raises(cq.DefinitionError, match="same address"):
        compiled(thing({"end": "/a/b"}, x=(int, 1)), thing({"end": "a-b"}, y=(int, 1)))


@pytest.mark.parametrize("options", [{"type": "many"}, {"roles": "admin"}, {"tools": "t"}, {"end": "/a b"}])
def test_wrong_options(options):
    with pytest.raises(cq.DefinitionError, match=next(iter(options))):
        thing(options, x=(int, 1))


def test_markers_hold_at_any_depth_and_only_where_they_stand():
    found = fields(
        thing(
            on=(bool, False),
            mine=(Inner, Inner()),
            locked=(Annotated[Inner, cq.SystemOnly()] | None, None),
            items=(list[Annotated[Inner, cq.Gate("on")]], []),
        )
    )
    assert [path for path, field in found.items() if field.system_only] == ["locked", "locked.size"]
    assert [path for path, field in found.items() if field.gates] == ["items", "items.*", "items.*.size"]
    assert found["mine.size"].description == "How big."


def test_markers_stay_out_of_the_hosts_own_schema():
    assert "x-cq" not in json.dumps(Agreed.model_json_schema())


def test_decorators_give_back_what_they_were_given():
    @dataclass
    class HTTPSettings:
        port: int = 80
        """Where it listens."""

    assert cq.config(HTTPSettings) is HTTPSettings
    assert list(compiled(HTTPSettings).playbooks) == ["/http_settings"]
    assert fields(HTTPSettings)["port"].description == "Where it listens."
    with pytest.raises(cq.DefinitionError, match="not marked"):
        compiled(type("Child", (HTTPSettings,), {}))


def test_two_enums_of_one_name_keep_their_own_members():
    first = enum.Enum("Mode", {"A": "a"}, module="one")
    second = enum.Enum("Mode", {"B": "b", "C": "c"}, module="two")
    found = fields(thing(x=(first, ...), y=(second, ...)))
    assert (found["x"].choices, found["y"].choices) == (["a"], ["b", "c"])


def test_extra_types_mean_their_formats():
    found = fields(
        thing(a=(PhoneNumber, ...), b=(TimeZoneName, ...), c=(CountryAlpha2, ...), d=(Currency, ...))
    )
    assert [field.format for field in found.values()] == ["phone", "timezone", "country", "currency"]


def test_editing_only_a_nested_class_changes_the_digest():
    def digest(size):
        inner = create_model("Inner", size=(int, size))
        return Declarations([thing(inner=(inner | None, None))]).manifest.digest

    assert digest(1) == digest(1) != digest(2)


def plain(x: int) -> int:
    return x


def later(reply: cq.Callback[int]) -> None: ...


def with_secret(key: SecretStr) -> None: ...


@pytest.mark.parametrize(
    ("handler", "options", "message"),
    [
        (plain, {"description": " "}, "no description"),
        (plain, {"name": "a.b"}, "letters, digits"),
        (plain, {"name": "undo"}, "overrides_built_in_tool"),
        (plain, {"defer": "always"}, "'auto', 'never'"),
        (plain, {"timeout": -1}, "timeout"),
        (plain, {"async_reply": True}, "needs a cq.Callback"),
        (later, {}, "async_reply=True"),
        (plain, {"writes": "sizes"}, "Did you mean 'size'"),
        (plain, {"writes": "agreed"}, "only the user's click"),
        (plain, {"writes": "size", "server_side": False}, "only what the user could"),
        (with_secret, {"server_side": False}, "cannot take a secret"),
        (with_secret, {}, "exactly one secret field"),
    ],
)
def test_a_wrong_tool_is_refused(handler, options, message):
    options = {"name": "t", "description": "Does it.", **options}
    cls = thing(
        {"tools": [options["name"]]}, size=(Annotated[int, cq.SystemOnly()], 0), agreed=(Agreed, Agreed())
    )
    with pytest.raises(cq.DefinitionError, match=message):
        compiled(cls, tools=[cq.Tool(handler=handler, **options)])


def test_declaring_loads_no_engine():
    code = "import sys, confiqure; print([m for m in ('sqlalchemy', 'fastapi', 'numpy') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
