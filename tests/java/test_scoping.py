"""Names mean what they mean to javac."""

import pytest

import confiqure as cq


def mode(package, member):
    return f"package {package}; public enum Mode {{ {member} }}"


@pytest.mark.parametrize(
    ("imports", "rest", "member"),
    [
        ("", "{ Mode a; }", "NEIGHBOUR"),
        ("import b.*;", "{ Mode a; }", "NEIGHBOUR"),
        ("import b.Mode;", "{ Mode a; }", "IMPORTED"),
        ("", "{ b.Mode a; }", "IMPORTED"),
        ("import static b.Base.Mode;", "{ Mode a; }", "INHERITED"),
        ("import b.*;", "{ Base.Mode a; }", "INHERITED"),
        ("import b.Mode;", "extends b.Base { Mode a; }", "INHERITED"),
        ("import b.Mode;", "extends b.Base { Mode a; enum Mode { NESTED } }", "NESTED"),
        ("", "extends b.Hides { Mode a; }", "NEIGHBOUR"),
        ("import java.util.*;", "{ Currency a; }", "OURS"),
    ],
)
def test_the_nearest_declaration_wins(java, imports, rest, member):
    catalog = java(
        a_Shop=f"package a; {imports} @Confiqure class Shop {rest}",
        a_Mode=mode("a", "NEIGHBOUR"),
        a_Money="package a; enum Currency { OURS }",
        b_Mode=mode("b", "IMPORTED"),
        b_Base="package b; public class Base { public enum Mode { INHERITED } }",
        b_Hides="package b; public class Hides { private enum Mode { PRIVATE } }",
    )
    assert catalog.playbook("/shop").fields[0].choices == [member]


def test_inherited_fields_come_first_with_their_own_imports_and_type_arguments(java):
    catalog = java(
        a_Shop="""package a; import static b.Limits.*;
            @Confiqure class Shop extends b.Base<Mode> implements java.io.Serializable {
                int most = MOST + LEAST; Tags tags;
                static class Tags extends java.util.ArrayList<String> {}
            }""",
        a_Mode=mode("a", "OURS"),
        b_Mode=mode("b", "THEIRS"),
        b_Limits="package b; public final class Limits { public static final int MOST = 9; }",
        b_Base="""package b; import java.util.List;
            public abstract class Base<T> {
                protected static final int LEAST = 1;
                @Confiqure.SystemOnly private Mode own; List<T> given;
            }""",
    )
    own, given, most, tags = catalog.playbook("/shop").root.children.values()
    assert (own.choices, own.system_only, given.item.choices) == (["THEIRS"], True, ["OURS"])
    assert (most.default, tags.item.kind) == (10, "text")


def test_a_generic_class_may_hold_itself_with_other_arguments(fields):
    assert fields("Box<Box<Integer>> a; record Box<T>(T held) {}")["a.held.held"].kind == "int"


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("@Confiqure class Shop { Mode a; }", "Mode cannot be resolved"),
        ("@Confiqure class Shop { List<String> a; }", r"Import java\.util\.List"),
        ("import b.*; import c.*; @Confiqure class Shop { Mode a; }", r"may be b\.Mode or c\.Mode"),
        ("import lib.Entity; @Confiqure class Shop extends Entity { int a; }", r"lib\.Entity is not in the"),
        ("@Confiqure class Shop extends Other { int a; } class Other extends Shop {}", "extends itself"),
        ("@Confiqure class Shop { G<String> a; record G<T>(G<G<T>> g) {} }", "too deeply"),
    ],
)
def test_what_javac_or_we_cannot_resolve_is_an_error(java, source, problem):
    with pytest.raises(cq.DefinitionError, match=rf"Shop\.java:2: .*{problem}"):
        java(a_Shop=f"package a;\n{source}", b_Mode=mode("b", "B"), c_Mode=mode("c", "C"))


def test_a_class_that_doubles_at_each_level_is_refused(fields):
    levels = " ".join(f"record L{n}(L{n + 1} a, L{n + 1} b) {{}}" for n in range(40))
    with pytest.raises(cq.DefinitionError, match="10,000 fields"):
        fields(f"L0 a; {levels} record L40(int a) {{}}")
