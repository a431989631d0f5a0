"""The Java twin in examples/java against the demo's Python classes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from confiqure.declare.declarations import Declarations
from confiqure.declare.java.scan import scan
from confiqure.demo import settings, tools
from confiqure.playbook.catalog import Catalog

EXAMPLE = Path(__file__).parents[2] / "examples" / "java"
SPELLING = {
    "title",
    "description",
    "default",
    "writeOnly",
    "x-cq",
    "properties",
    "required",
    "items",
    "format",
}
"""Keywords that `outline` covers in the form that the engine reads them."""
JAVA_ONLY = {"names", "int32", "not"}
"""A field's Java name, an `int`'s width, and that a `LocalTime` has no offset."""


@pytest.fixture(scope="module")
def python():
    functions = [tools.list_channels, tools.send_test_alert, tools.rate_site, tools.pick_products]
    link = tools.MarketplaceLink("").connect_marketplace
    classes = [settings.Notifications, settings.Supplier, settings.Repricing]
    return Catalog(Declarations(classes, [*functions, link]).manifest)


@pytest.fixture(scope="module")
def twin():
    return Catalog(scan([EXAMPLE]))


def outline(field):
    marks = {name: value for name, value in field.marks.items() if name not in {*JAVA_ONLY, "secret"}}
    limits = {name: value for name, value in field.schema.items() if name not in SPELLING | JAVA_ONLY}
    form = field.secret or ("" if field.format in JAVA_ONLY else field.format)
    about = (field.path, field.title, field.description, field.kind, form)
    return *about, field.required, field.nullable, field.default, field.gates, marks, limits


@pytest.mark.parametrize("end", ["/notifications", "/suppliers", "/repricing"])
def test_the_same_playbook(python, twin, end):
    ours, theirs = python.playbook(end), twin.playbook(end)
    assert list(map(outline, theirs.fields)) == list(map(outline, ours.fields))
    assert (theirs.title, theirs.root.description) == (ours.title, ours.root.description)
    assert list(theirs.depth.values()) == list(ours.depth.values())
    apart = {"json_schema", "host_check"}
    assert theirs.spec.model_dump(exclude=apart) == ours.spec.model_dump(exclude=apart)


def test_the_same_tools(python, twin):
    def outlines(catalog):
        return {
            name: (
                tool.spec.model_dump(exclude={"parameters", "returns", "url", "takes_context"}),
                [outline(field) for field in (*tool.asked.values(), *tool.secrets)],
                (tool.output.kind, [outline(field) for field in tool.output.walk()]),
            )
            for name, tool in catalog.tools.items()
        }

    assert outlines(twin) == outlines(python)


def test_check_prints_the_manifest_and_keeps_its_warnings_apart(twin):
    command = [Path(sys.executable).with_name("confiqure"), "check", EXAMPLE, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == twin.manifest.model_dump(mode="json")
    assert "@AssertTrue on a method is not enforced" in done.stderr
