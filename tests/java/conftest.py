import textwrap

import pytest

from confiqure.declare.java.scan import scan
from confiqure.playbook.catalog import Catalog

IMPORTS = "import java.util.*; import java.time.*; import java.math.*; import org.springframework.http.*;"


@pytest.fixture
def java(tmp_path):
    """Compiles sources, given by class name. One that names no package gets the usual imports."""

    def compiled(**sources):
        for name, source in sources.items():
            source = textwrap.dedent(source).lstrip("\n")
            path = tmp_path / f"{name.replace('_', '/')}.java"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source if source.startswith("package") else IMPORTS + source, encoding="utf-8")
        return Catalog(scan([tmp_path]))

    return compiled


@pytest.fixture
def fields(java):
    """The fields, by path, of a class `Shop` with this body."""

    def of(body, **others):
        catalog = java(Shop=f"@Confiqure class Shop {{ {textwrap.dedent(body).lstrip()}\n}}", **others)
        return {field.path: field for field in catalog.playbook("/shop").fields}

    return of
