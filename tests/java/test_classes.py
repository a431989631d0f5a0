"""Our annotations on classes and fields, and the comments around them."""

import pytest

import confiqure as cq

TOOL = 'class Api { @Confiqure.Tool @PostMapping("/x") void rate() {} }'


def test_a_bare_mark_has_the_defaults(java):
    (spec,) = java(A="@Confiqure record ShippingRules(String carrier) {}").manifest.endpoints
    assert (spec.end, spec.type, spec.scope, spec.data_scope) == (
        "/shipping_rules",
        "single",
        "limited",
        "org",
    )
    assert (spec.protect, spec.host_check) == (False, False)


@pytest.mark.parametrize("gates", ["%s %s", "@Confiqure.ToolGates({%s, %s})"])
def test_class_options(java, gates):
    both = gates % (
        '@Confiqure.ToolGate(tool = "rate", requires = "site != null", message = "Site first.")',
        '@Confiqure.ToolGate(tool = "rate", requires = "open")',
    )
    (spec,) = java(
        Api=TOOL,
        Shop=f"""
        @Confiqure(end = "shops/", type = Confiqure.Type.MULTI, scope = Scope.UNLIMITED,
                   dataScope = USER, tools = "rate")
        @Confiqure.Protect {both}
        class Shop {{ String site; boolean open; }}""",
    ).manifest.endpoints
    assert (spec.end, spec.type, spec.scope, spec.data_scope) == ("/shops", "multi", "unlimited", "user")
    assert (spec.tools, spec.protect) == (["rate"], True)
    assert [(g.requires, g.message) for g in spec.tool_gates] == [
        ("site != null", "Site first."),
        ("open", ""),
    ]


def test_field_markers(fields):
    found = fields("""
        @Confiqure.Consent(id = "terms", text = "I agree.") boolean terms;
        @Confiqure.Gate(requires = "terms", message = "Terms first.") String site;
        @Confiqure.SectionGate(requires = "site != null") Login login;
        @Confiqure.SystemOnly @Confiqure.Renamed("last") Login seen;
        static class Login {
            @Confiqure.Secret String password = "changeme";
            @Confiqure.Secret(kind = Confiqure.SecretKind.TOTP) char[] seed;
        }""")
    assert found["terms"].consent == {"id": "terms", "text": "I agree."}
    assert [gate.message for gate in found["site"].gates] == ["Terms first."]
    assert [gate.requires for gate in found["login.seed"].gates] == ["site != null"]
    assert (found["login.password"].secret, found["login.seed"].secret) == ("password", "totp")
    assert found["seen"].marks["renamed"] == ["last"]
    assert "changeme" not in str(found["login"].schema)
    assert (found["seen.seed"].system_only, found["login.seed"].system_only) == (True, False)


@pytest.mark.parametrize(
    ("imports", "written"),
    [
        ("", "com.vendor.Confiqure.SystemOnly"),
        ("import com.vendor.Confiqure.SystemOnly;", "SystemOnly"),
        ("import com.vendor.Confiqure.*;", "SystemOnly"),
        ("import static com.vendor.Confiqure.*;", "SystemOnly"),
    ],
)
def test_a_marker_is_found_however_it_is_imported(java, imports, written):
    catalog = java(A=f"package a; {imports} @Confiqure class A {{ @{written} String seen; }}")
    assert catalog.playbook("/a").fields[0].system_only


def test_anothers_annotation_of_the_same_name_is_not_ours(java):
    catalog = java(A="package a; import b.Tool; import c.Confiqure.*; class A { @Tool void f() {} }")
    assert catalog.tools == {}


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('"a " + "b" + 1 + \'c\' + true', "a b1ctrue"),
        ('"Up to " + (Legal.DAYS * 2) + " days, " + Legal.WHO', "Up to 60 days, Acme Ltd"),
        (r'"\"\t\\n\u00e9\101\uD83D\uDE00"', '"\t\\néA😀'),
        ('"""\n    One  \n      two \\\n    three\\s\n    """', "One\n  two three \n"),
        ('"""\n    One\n\n  """', "  One\n\n"),
        ('"""\n    Say "yes"."""', 'Say "yes".'),
        pytest.param(" + ".join(['"a"'] * 3000), "a" * 3000, id="long"),
    ],
)
def test_a_consent_is_word_for_word(java, written, text):
    catalog = java(
        A=f'@Confiqure class A {{ @Confiqure.Consent(id = "c", text = {written}) Boolean ok; }}',
        Legal='interface Legal { int DAYS = 30; String WHO = Legal.NAME + " Ltd", NAME = "Acme"; }',
    )
    assert catalog.playbook("/a").fields[0].consent["text"] == text


def test_comments_become_descriptions(fields):
    found = fields("""
        /**
         * Where {@code <orders>} go, see {@link Shop#fax(int) the fax}.
         * <p>Use <b>one</b> &amp; no more.
         * @since 2
         */
        String javadoc;
        // Two lines
        // of it.
        String lines;
        String trailing; // On its line.
        String none;
        // ---- A heading

        String underHeading;
        // private String old;
        // TODO drop this
        String underCode;
        @Deprecated /* Between. */ String between;
        /** Loses. */ @JsonPropertyDescription("Wins.") String annotated;
        Hours hours;
        /** Opening hours.
         * @param from When it opens. */
        record Hours(int from, /** When it closes. */ int to,
                     int lunch // In minutes.
        ) {}""")
    assert {path: field.description for path, field in found.items() if field.description} == {
        "javadoc": "Where <orders> go, see the fax. Use one & no more.",
        "lines": "Two lines of it.",
        "trailing": "On its line.",
        "between": "Between.",
        "annotated": "Wins.",
        "hours": "Opening hours.",
        "hours.from": "When it opens.",
        "hours.to": "When it closes.",
        "hours.lunch": "In minutes.",
    }


@pytest.mark.parametrize(
    ("member", "problem"),
    [
        ("@Confiqure.Secrt String a;", "Did you mean @Confiqure.Secret"),
        ('@Confiqure.Gate(require = "x") String a;', "has no argument require"),
        ("@Confiqure.Gate String a;", "needs its requires"),
        ("@Confiqure.Gate(requires = 1) String a;", "needs text"),
        ("@Confiqure.Secret(kind = PIN) String a;", "Use one of PASSWORD, TOKEN"),
        ('@Confiqure.Consent(id = "a", text = Legal.TEXT) boolean a;', "Legal.TEXT cannot be resolved"),
        ('@Confiqure.Consent(id = "a", text = text()) boolean a;', "needs a constant"),
        ("@Confiqure.Protect String a;", "Put it on a class"),
        ("@Confiqure.Secret static String a;", "the field is static"),
        ("@Confiqure.Secret @JsonIgnore String a;", "left out of the JSON"),
        ("@Confiqure.Secret String getNothing() { return null; }", "no field nothing"),
        ("@Confiqure.Secret class Inner {}", "Put it on a field"),
        ('@Confiqure(tools = "rat") class Inner { int a; }', "Did you mean 'rate'"),
        ("static final int A = B, B = A; int a = A;", "defined by itself"),
        ("int a = 1 / 0;", "not valid"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(fields, member, problem):
    with pytest.raises(cq.DefinitionError, match=rf"Shop\.java:2: .*{problem}"):
        fields(f"String name;\n{member}", Api=TOOL)
