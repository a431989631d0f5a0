"""Source trees as people keep them."""

import codecs
import sys

import pytest

import confiqure as cq
from confiqure.declare.java.scan import scan

SHOP = '''\
// (c) Müller GmbH
package shop;

@Confiqure
class Shop {
    // Whether we may call.
    @Confiqure.Consent(id = "calls", text = """
        You may call me, \\
        now
        and then.""")
    boolean calls;
    int limit = 3; // A day.
}
'''


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [folder]


@pytest.mark.parametrize(
    "saved",
    [
        SHOP.replace("\n", "\r\n"),
        SHOP.replace("\n", "\r"),
        SHOP.replace("    ", "\t"),
        SHOP.replace(";\n", ";  \n").rstrip(),
        codecs.BOM_UTF8 + SHOP.encode(),
        SHOP.encode("cp1252"),
        SHOP.replace("    int", "    void f() { newer syntax ?? here }\n    int"),
    ],
    ids=["crlf", "cr", "tabs", "spaces", "bom", "cp1252", "newer-java"],
)
def test_how_a_file_was_saved_changes_nothing(tmp_path, saved):
    clean = scan(write(tmp_path / "clean", {"Shop.java": SHOP}))
    assert clean.endpoints[0].json_schema["properties"]["limit"]["description"] == "A day."
    assert scan(write(tmp_path / "saved", {"Shop.java": saved})) == clean


@pytest.mark.parametrize(
    ("saved", "problem"),
    [
        (SHOP.replace("call me", "call Zoë").encode("cp1252"), ":7: .* UTF-8"),
        (SHOP.replace("A day", "À jour").encode("cp1252"), ":12: .* UTF-8"),
        (SHOP.encode("utf-16"), ":1: .* UTF-8"),
        (SHOP.replace("3;", "3"), ":12: this is not valid Java"),
        (SHOP.replace("    int", "    void f() { if (calls) { }\n    int"), r":\d+: this is not valid Java"),
        (SHOP[:120], r":\d+: this is not valid Java"),
    ],
    ids=["consent", "description", "utf-16", "semicolon", "brace", "cut-short"],
)
def test_a_file_that_cannot_be_read_right_is_refused(tmp_path, saved, problem):
    with pytest.raises(cq.DefinitionError, match=rf"Shop\.java{problem}"):
        scan(write(tmp_path, {"Shop.java": saved}))


def test_a_broken_file_matters_only_if_it_is_needed(tmp_path):
    files = {
        "Shop.java": SHOP,
        "Hours.java": "package shop;\nclass Hours { int from int to; }",
        "Empty.java": "",
    }
    assert len(scan(write(tmp_path, files)).endpoints) == 1
    with pytest.raises(cq.DefinitionError, match=r"Hours\.java:2: this is not valid Java"):
        scan(write(tmp_path, {"Shop.java": SHOP.replace("int limit = 3", "Hours hours")}))


def test_tests_and_build_output_are_skipped_but_packages_of_those_names_are_not(tmp_path):
    kept = ["app/src/main/java/acme/build", "app/src/main/java/acme/test", "app/src/main/java/target"]
    skipped = ["app/src/test/java", "app/src/integrationTest/java", "app/target/classes", "build/gen", ".git"]
    files = {
        f"{folder}/C{n}.java": f"@Confiqure record C{n}(int a) {{}}"
        for n, folder in enumerate(kept + skipped)
    }
    paths = write(tmp_path, {"pom.xml": "", **files})
    assert [e.name for e in scan([*paths, tmp_path / "app"]).endpoints] == ["C0", "C1", "C2"]
    assert [e.name for e in scan([tmp_path / "app/src/test"]).endpoints] == ["C3"]


def test_a_needed_class_that_two_modules_declare_is_refused(tmp_path):
    files = {"Shop.java": "@Confiqure record Shop(Mode a) {}"}
    files |= {f"{module}/Mode.java": "enum Mode { A }" for module in "ab"}
    with pytest.raises(cq.DefinitionError, match="Mode is also declared in"):
        scan(write(tmp_path, files))


def test_a_missing_path_or_extra_is_named(tmp_path, monkeypatch):
    with pytest.raises(cq.DefinitionError, match="There is no file or folder"):
        scan([tmp_path / "nowhere"])
    monkeypatch.setitem(sys.modules, "tree_sitter_java", None)
    with pytest.raises(cq.DefinitionError, match="needs the `java` extra"):
        scan([tmp_path])
